"""Probes of an agent, of its task's episodes, and of the referee."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.nn.utils import parameters_to_vector

from baselines.rl.oracle import Oracle
from benchmark.config.cells import Cell
from benchmark.contracts import Settings
from benchmark.rl_contracts import Agent, Array, Policy, RLTask, Simulator, Spaces, Transitions
from benchmark.running.building import build, task_of
from benchmark.running.referee import Referee
from benchmark.running.rl.episodes import Episodes
from benchmark.running.rl.scoring import RLScorer
from benchmark.running.rl.training import RLTrainer, training_tasks
from benchmark.running.seeding import generator
from benchmark.store.replay.generated import Drift, Drifting
from benchmark.store.replay.readings import Readings, exactly, sketch
from benchmark.store.replay.supervised import STREAM, shake
from benchmark.store.replay.supervised_referee import record_readings

UPDATES = 3
AMOUNTS = {  # at most; with these the buffers wrap around
    **dict.fromkeys(["initial_steps", "prior_steps", "posterior_steps", "extra_steps"], 12),
    **{"collected_tasks": 4, "episodes": 3, "prior_episodes": 2, "capacity": 60},
}
CHEAP_STEPS = 40_000  # where many episodes step at once, so that some reach a sparse reward
COSTLY_STEPS = 800
SHORT = 12


@contextmanager
def default_dtype(dtype: torch.dtype) -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(before)


def method_readings(cell: Cell) -> Readings:
    """A few iterations, at the cell's settings but for the amounts of experience."""
    task, method, settings = build(cell)
    amounts = {k: min(v, most) for k, most in AMOUNTS.items() if (v := cell.method_settings.get(k))}
    if method is not Oracle:  # which is a part of its task
        task = Drifting(task.spaces, test_episodes=6)
        task.edge = 0.4
    settings = settings.model_copy(update=amounts)
    with default_dtype(torch.float64):  # TRPO's linear solve magnifies rounding errors
        trainer = RLTrainer(task, method, settings, STREAM)
        shake(trainer.method)
        found = first_iteration(trainer, task)
        for number in () if trainer.finished else (1, 2):
            trainer.collect()
            found[f"later_loss_{number}"] = trainer.update().item()
            found[f"effort_{number}"] = exactly([trainer.simulator.steps, trainer.updates_due])
        # Updates at a high rate can saturate a policy, whose scores then ignore its context.
        untrained = RLTrainer(task, method, settings, STREAM).method
        shake(untrained)
        for row in RLScorer(task, untrained, STREAM).scores():
            found[f"untrained_{row['metric']}"] = row["value"]
    return found


def first_iteration(trainer: RLTrainer, task: RLTask) -> Readings:
    """The losses of a few updates after one collection, and the scores that follow."""
    found: Readings = {}
    if not trainer.finished:
        trainer.collect()
        before = parameters_to_vector(trainer.method.parameters())
        losses = [trainer.update().item() for _ in range(UPDATES)]
        if not np.isfinite(losses).all():
            raise ValueError("it diverges at once")
        found |= {f"loss_{number}": loss for number, loss in enumerate(losses, 1)}
        moved = parameters_to_vector(trainer.method.parameters()) - before
        found["weights_moved"] = moved.sum().item()  # a loss can hide a small term
    scorer = RLScorer(task, trainer.method, STREAM)
    scores = scorer.scores() + (scorer.last_scores() if trainer.method.is_gated else [])
    return found | {row["metric"]: row["value"] for row in scores}


def data_readings(cell: Cell) -> Readings:
    """The tasks of seed 0 and the held-out ones, and whole episodes on some of each."""
    task = task_of(cell)
    # A body that falls early meets the later parts of a schedule only in a short episode.
    short = task_of(cell.but(task_settings=cell.task_settings | {"horizon": SHORT}))
    unfamiliar = task.out_of_distribution(generator(cell.task, cell.split, "ood"))
    training, held_out = tasks_of(task, cell)
    found: Readings = {
        "training": sketch(training),
        "held_out": sketch(held_out),
        "unfamiliar": sketch(*unfamiliar or ()),
        **episode_readings("episodes", task, cell, lambda step: 1),
        **episode_readings("short", short, cell, lambda step: 0.5),
    }
    if found["episodes.terminal"] == sketch():  # a body that never falls soon comes to rest
        found |= episode_readings("swaying", task, cell, lambda step: 0.1 * math.sin(step / 3))
    return found


def tasks_of(task: RLTask, cell: Cell) -> tuple[Tensor, Tensor]:
    held_out = task.tasks(cell.split, task.settings.test_tasks, generator(cell.task, cell.split))
    return training_tasks(task, (cell.task, 0)), held_out


def episode_readings(
    name: str, task: RLTask, cell: Cell, strength: Callable[[int], float]
) -> Readings:
    """Whole episodes in which each walker repeats one random action, scaled by `strength`.

    A new action at each step would make a body's motion chaotic, and versions of MuJoCo disagree.
    """
    tasks, spaces = torch.cat([each[:2] for each in tasks_of(task, cell)]), task.spaces
    most = CHEAP_STEPS if task.environments() else COSTLY_STEPS
    walkers = max(1, min(most // (len(tasks) * spaces.horizon), most // 200))
    lots = np.random.RandomState(0).uniform(-1.1, 1.1, (len(tasks), walkers, spaces.action))
    actions = (torch.tensor(strength(step) * lots).float() for step in count())
    simulator = Episodes(task, tasks, generator("walks"), torch.device("cpu"))
    episodes = simulator.run(torch.arange(len(tasks)), lambda _: next(actions), walkers)
    lengths = episodes.mask.sum(dim=-1)
    cut_short = (lengths < spaces.horizon) & (episodes.terminal.sum(dim=-1) == 0)
    parts = ("state", "next_state", "reward", "dense_reward", "terminal")
    return {
        **{f"{name}.{part}": sketch(getattr(episodes, part)) for part in parts},
        f"{name}.lengths": exactly(lengths.long().tolist()),
        f"{name}.truncated": float(cut_short.sum()),
    }


def referee_readings(cell: Cell) -> Readings:
    """The whole record of a tiny run, of a diverging one, and the real run's scored steps."""
    settings = task_of(cell).settings

    def referee(steps: int, scores: int, agent: type[Agent] = Walker) -> Referee:
        tiny = Unfamiliar(Spaces(2, 2, 0, 3), steps, 4, scores=scores, test_repeats=2)
        tiny.split = cell.split
        return Referee(tiny, agent, Settings(), cell.task, seed=7)

    with default_dtype(torch.float64):
        found = record_readings("sound", referee(300, 4))
        found |= record_readings("every_step", referee(40, 40))
        found |= record_readings("diverging", referee(300, 4, Lost))
    scored = referee(settings.steps, settings.scores).trainer.scored_steps
    return found | {"scored_steps": exactly(sorted(scored))}


class Scattered(Drift):
    def reset(self, tasks: Array, seeds: list[int]) -> Array:
        self.states = super().reset(tasks, seeds) + np.array(seeds)[:, None] % 7 / 20
        return self.states


class Unfamiliar(Drifting):
    """A task whose starts depend on their seeds, and whose goals depend on their split."""

    fields = ("x", "y")

    def tasks(self, split: str, count: int, generator: Generator) -> Tensor:
        return super().tasks(split, count, generator) * len(split) / 8

    def out_of_distribution(self, generator: Generator) -> tuple[Tensor, int]:
        return self.tasks("out of distribution", 2, generator), 3

    def environments(self) -> Scattered:
        return Scattered(self.edge)


class Walker(Agent):
    """An agent that depends on all that the referee gives: transitions, noise and mode."""

    updates = 2

    def __init__(self, settings: Any, spaces: Spaces) -> None:
        super().__init__(settings, spaces)
        self.aim = nn.Parameter(torch.rand(spaces.action))

    def walk(self, state: Tensor) -> Tensor:
        return self.aim.data - state + torch.randn(state.shape, generator=self.noise)

    def collect(self, simulator: Simulator) -> None:
        self.seen = gist(simulator.run(torch.tensor([2, 0]), self.walk, 2)).mean()

    def update(self) -> Tensor:
        self.aim.data = 0.8 * self.aim.data + 0.1 * self.seen
        return self.aim.data.sum()

    def policy(self, context: Transitions, exploring: bool) -> Policy:
        shift = gist(context)[:, None, None] + 0.3 * exploring + 0.2 * self.training
        return lambda state: self.walk(state) + shift


def gist(episodes: Transitions) -> Tensor:
    """A number for each task that changes with any value of its episodes, and with their order."""
    values = episodes.rows.flatten(1)
    return (values @ torch.arange(values.shape[1]).to(values).cos()).tanh()


class Lost(Walker):
    def update(self) -> Tensor:
        return super().update() + torch.inf
