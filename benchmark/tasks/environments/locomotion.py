"""Gymnasium's cheetah and humanoid, with aims that change during an episode."""

from typing import Any

import gymnasium as gym
import mujoco
import numpy as np
from gymnasium.envs.mujoco import MujocoEnv
from gymnasium.envs.mujoco.half_cheetah_v5 import HalfCheetahEnv
from gymnasium.envs.mujoco.humanoid_v5 import HumanoidEnv

from benchmark.errors import warn
from benchmark.rl_contracts import Array

# Left alone, MuJoCo also writes its warnings to MUJOCO_LOG.TXT in the working folder.
mujoco.set_mju_user_warning(lambda text: warn(f"MuJoCo warns: {text}"))


class Locomotion(gym.Env[Array, Array]):
    """A task is a schedule, whose rows are a switch time and then the aim that holds after it."""

    def __init__(self, body: MujocoEnv, schedule: Array, horizon: int, shows_aim: bool) -> None:
        self.body, self.horizon, self.shows_aim = body, horizon, shows_aim
        self.begin(schedule)
        self.model, self.data = body.model, body.data
        self.most_control = self.model.actuator_ctrlrange[:, 1]
        self.action_space = gym.spaces.Box(-1, 1, self.most_control.shape)
        self.observation_space = gym.spaces.Box(-np.inf, np.inf, self.state().shape, np.float64)

    def begin(self, schedule: Array) -> None:
        self.schedule, self.steps = schedule, 0
        self.segment_at = np.searchsorted(schedule[1:, 0], np.arange(self.horizon + 1))

    @property
    def aim(self) -> Array:
        """That by which the next step is rewarded."""
        return self.schedule[self.segment_at[self.steps], 1:]

    def state(self) -> Array:
        return np.concatenate([self.observe(), self.aim]) if self.shows_aim else self.observe()

    def observe(self) -> Array:
        raise NotImplementedError

    def act(self, control: Array, aim: Array) -> tuple[float, bool]:
        """Simulate one step. Returns its reward, and whether it is terminal."""
        raise NotImplementedError

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self.body.np_random = self.np_random
        self.body.reset()
        self.begin(np.asarray((options or {}).get("task", self.schedule)))
        return self.state(), {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        reward, terminal = self.act(self.most_control * action.clip(-1, 1), self.aim)
        self.steps += 1
        return self.state(), reward, terminal, self.steps >= self.horizon, {}


class CheetahEnv(Locomotion):
    """The aim is a direction, 1 or −1."""

    def __init__(self, horizon: int = 500, shows_aim: bool = False) -> None:
        body = HalfCheetahEnv()
        self.torso, self.seconds_per_step = body.data.body("torso"), body.dt
        super().__init__(body, np.array([[0.0, 1.0]]), horizon, shows_aim)

    def observe(self) -> Array:
        return np.concatenate([self.data.qpos[1:], self.data.qvel, self.torso.xpos])

    def act(self, control: Array, aim: Array) -> tuple[float, bool]:
        start = self.data.qpos[0]
        self.data.ctrl = control
        # Unlike `do_simulation`, this skips the contact forces, which the cheetah never reads.
        mujoco.mj_step(self.model, self.data, self.body.frame_skip)
        speed = (self.data.qpos[0] - start) / self.seconds_per_step
        return float(aim[0] * speed - 0.05 * control.dot(control)), False


class SlimHumanoidEnv(Locomotion):
    """The aim is a place on the floor. It observes only its joints' positions and speeds."""

    def __init__(self, horizon: int = 500, shows_aim: bool = False) -> None:
        super().__init__(HumanoidEnv(), np.zeros((1, 3)), horizon, shows_aim)
        self.mass_shares = self.model.body_mass / self.model.body_mass.sum()

    def observe(self) -> Array:
        return np.concatenate([self.data.qpos[2:], self.data.qvel])

    def act(self, control: Array, aim: Array) -> tuple[float, bool]:
        self.body.do_simulation(control, self.body.frame_skip)
        distance = np.abs(self.mass_shares @ self.data.xipos[:, :2] - aim).sum()
        impact = min(5e-7 * np.square(self.data.cfrc_ext).sum(), 10)
        reward = 5 - distance - 0.1 * control @ control - impact
        return float(reward), not 1 <= self.data.qpos[2] <= 2
