"""Replay for agents. It is in float64, since TRPO's linear solve magnifies rounding errors."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Generator, Tensor
from torch.nn.utils import parameters_to_vector

from baselines.rl.oracle import Oracle
from benchmark.resolving import build, task_of
from benchmark.rl_contracts import Array, RLTask, RLTaskSettings, Spaces
from benchmark.running.rl.episodes import environments_of
from benchmark.running.rl.scoring import RLScorer
from benchmark.running.rl.training import RLTrainer, training_tasks
from benchmark.running.runs import Cell
from benchmark.running.seeding import generator

STREAM = ("replay", 0)
UPDATES = 3
HORIZON = 8
SIMULATED_STEPS = 3  # too few for contacts, on which versions of MuJoCo differ


class Drift:
    """States that follow the actions, and earn more the nearer they are to their task's."""

    def reset(self, tasks: Array, seeds: list[int]) -> Array:
        self.goals = tasks
        self.states: Array = np.zeros(tasks.shape)
        return self.states

    def step(self, actions: Array, running: NDArray[np.bool_]) -> tuple[Array, Array]:
        pushes = actions[:, np.arange(self.states.shape[1]) % actions.shape[1]]
        self.states = (self.states + pushes) / 2
        distance = np.square(self.states - self.goals).mean(axis=1)
        outcomes = [np.exp(-distance), -distance, self.states[:, 0] > 0.8]
        return self.states, np.stack(outcomes, axis=1)


class Generated(RLTask):
    """Short episodes of any shape, so that an agent needs no simulator."""

    fields = ()

    def __init__(self, spaces: Spaces, steps: int = 10**9, test_episodes: int = 3) -> None:
        sizes = {"horizon": HORIZON, "training_tasks": spaces.training_tasks}
        super().__init__(RLTaskSettings(steps=steps, test_episodes=test_episodes, **sizes))
        self.like = spaces

    @property
    def spaces(self) -> Spaces:
        return Spaces(self.like.state, self.like.action, HORIZON, self.like.training_tasks)

    def tasks(self, split: str, count: int, generator: Generator) -> Tensor:
        return torch.rand(count, self.like.state, generator=generator) - 0.5

    def environments(self) -> Drift:
        return Drift()


@contextmanager
def in_float64() -> Iterator[None]:
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


def method_trace(cell: Cell) -> dict[str, float]:
    """One collection and a few updates at the cell's own settings, and the scores that follow."""
    task, method, settings = build(cell)
    if method is not Oracle:  # which is a part of its task
        task = Generated(task.spaces, test_episodes=task.settings.test_episodes)
    with in_float64():
        trainer = RLTrainer(task, method, settings, STREAM)
        trace = {}
        if not trainer.finished:
            trainer.collect()
            before = parameters_to_vector(trainer.method.parameters())
            trace = {f"loss_{n}": trainer.update().item() for n in range(1, UPDATES + 1)}
            after = parameters_to_vector(trainer.method.parameters())
            trace["weights_moved"] = (after - before).sum().item()  # a loss can hide a small term
        scores = RLScorer(task, trainer.method, STREAM).scores()
    return trace | {row["metric"]: row["value"] for row in scores}


def data_trace(cell: Cell) -> dict[str, float]:
    """Moments of seed 0's tasks, of the held-out ones, and of their first steps."""
    task = task_of(cell)
    held_out = task.tasks(cell.split, task.settings.test_tasks, generator(cell.task, cell.split))
    environments, count = environments_of(task), len(held_out)
    environments.reset(held_out.numpy(), list(range(count)))
    for _ in range(SIMULATED_STEPS):
        actions = np.full((count, task.spaces.action), 0.1)
        states, outcomes = environments.step(actions, np.ones(count, bool))
    found = {
        "training_tasks": training_tasks(task, cell.run(0).stream).numpy(),
        "held_out_tasks": held_out.numpy(),
        "states": states,
        "rewards": outcomes,
    }
    return {name: float(np.abs(values).mean()) for name, values in found.items()}
