"""Running many episodes together, with one call of the policy for each step."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Generator, Tensor

from benchmark.rl_contracts import Array, Environments, Policy, RLTask, Transitions


class Lockstep:
    """Gymnasium environments as `Environments`. Those whose episodes have ended cost nothing."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.make = make
        self.pool: list[Any] = []

    def reset(self, tasks: Array, seeds: list[int]) -> Array:
        self.pool += [self.make() for _ in tasks[len(self.pool) :]]
        starts = zip(self.pool, tasks, seeds, strict=False)
        self.states = np.stack([e.reset(seed=s, options={"task": t})[0] for e, t, s in starts])
        return self.states

    def step(self, actions: Array, running: NDArray[np.bool_]) -> tuple[Array, Array]:
        self.states, outcomes = self.states.copy(), np.zeros((len(actions), 4))
        for index in np.flatnonzero(running):
            self.states[index], reward, *ends, info = self.pool[index].step(actions[index])
            outcomes[index] = reward, info.get("dense_reward", reward), *ends
        return self.states, outcomes


def environments_of(task: RLTask) -> Environments:
    return task.environments() or Lockstep(task.environment)


class Episodes:
    """The `Simulator` of some tasks. Nothing carries over between calls but `resets`."""

    def __init__(
        self, task: RLTask, tasks: Tensor, resets: Generator, device: torch.device
    ) -> None:
        self.spaces, self.environments = task.spaces, environments_of(task)
        self.tasks, self.resets, self.device = tasks, resets, device
        self.dtype = torch.get_default_dtype()
        self.steps = 0

    def run(self, tasks: Tensor, policy: Policy, episodes: int = 1) -> Transitions:
        definitions = self.tasks[tasks.cpu()].repeat_interleave(episodes, dim=0).numpy()
        seeds = torch.randint(2**31, (len(definitions),), generator=self.resets).tolist()
        state = self.environments.reset(definitions, seeds)
        running = np.ones(len(state), bool)
        steps: list[Array] = []
        while running.any() and len(steps) < self.spaces.horizon:
            action = self.act(policy, state, episodes)
            # A diverged policy must not upset the simulator. Its loss reports it.
            control = np.where(np.isnan(action), 0, action.clip(-1, 1))
            next_state, outcomes = self.environments.step(control, running)
            row = [state, action, next_state, outcomes[:, :3], running[:, None]]
            steps.append(np.concatenate(row, axis=1))
            state, running = next_state, running & ~outcomes[:, 2:].any(axis=1)
        rows = torch.from_numpy(np.stack(steps, axis=1)).unflatten(0, (len(tasks), episodes))
        real = rows[..., -1:] == 1
        self.steps += int(real.sum())
        return Transitions(rows.where(real, 0).to(self.device, self.dtype), self.spaces)

    def act(self, policy: Policy, state: Array, episodes: int) -> Array:
        states = torch.from_numpy(state.reshape(-1, episodes, self.spaces.state))
        action = policy(states.to(self.device, self.dtype)).cpu().numpy()
        if action.shape != (wanted := (*states.shape[:2], self.spaces.action)):
            raise ValueError(f"The policy gave shape {action.shape}; actions have {wanted}.")
        return action.reshape(len(state), -1)
