"""A point in the plane, which is rewarded only near a goal that it cannot see."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from benchmark.rl_contracts import Array

SPEED = 0.1  # along each axis
GOAL_RADIUS = 0.2


def move(position: Array, action: Array, goal: Array) -> tuple[Array, Array, Array]:
    """The next position, its sparse reward and its dense reward, over any leading axes."""
    position = position + SPEED * action.clip(-1, 1)
    distance = np.linalg.norm(position - goal, axis=-1)
    return position, (1 - distance) * (distance <= GOAL_RADIUS), -distance


class PointRobotEnv(gym.Env[Array, Array]):
    def __init__(self, horizon: int = 20) -> None:
        self.action_space = gym.spaces.Box(-1, 1, (2,))
        self.observation_space = gym.spaces.Box(-SPEED * horizon, SPEED * horizon, (2,), np.float64)
        self.horizon = horizon
        self.goal: Array = np.array([0.0, 1.0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self.goal = np.asarray((options or {}).get("task", self.goal))
        self.position: Array = np.zeros(2)
        self.steps = 0
        return self.position, {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self.position, reward, dense = move(self.position, action, self.goal)
        self.steps += 1
        info = {"dense_reward": float(dense)}
        return self.position, float(reward), False, self.steps >= self.horizon, info


class PointRobots:
    """The same robot, for many goals at once."""

    def reset(self, tasks: Array, seeds: list[int]) -> Array:
        self.goals = tasks
        self.positions: Array = np.zeros(tasks.shape)
        return self.positions

    def step(self, actions: Array, running: NDArray[np.bool_]) -> tuple[Array, Array]:
        self.positions, reward, dense = move(self.positions, actions, self.goals)
        return self.positions, np.stack([reward, dense, np.zeros_like(reward)], axis=-1)
