"""The probes of format 1, by which the replay files of the first release are still compared."""

from itertools import islice
from statistics import fmean

import numpy as np
import torch

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.running.building import build, task_of
from benchmark.running.rl.episodes import environments_of
from benchmark.running.rl.training import RLTrainer
from benchmark.running.scoring import scored_points
from benchmark.running.seeding import generator
from benchmark.store.replay import rl, supervised
from benchmark.store.replay.generated import Drifting, Functions
from benchmark.store.replay.readings import Readings


def method_readings(cell: Cell) -> Readings:
    task, method, settings = build(cell)
    is_oracle = cell.method == "oracle"  # which is a part of its task
    if not catalog.is_rl(cell.task):
        task = task if is_oracle else Functions(task.shapes)
        return supervised.training_readings(task, method, settings, cell.split)
    task = task if is_oracle else Drifting(task.spaces, test_episodes=task.settings.test_episodes)
    with rl.default_dtype(torch.float64):
        return rl.first_iteration(RLTrainer(task, method, settings, supervised.STREAM), task)


def data_readings(cell: Cell) -> Readings:
    return (episode_moments if catalog.is_rl(cell.task) else point_moments)(cell)


def point_moments(cell: Cell) -> Readings:
    stand_in = {"generated": True} if cell.data and "generated" in cell.settings else {}
    task = task_of(cell.but(task_settings=cell.task_settings | stand_in))
    batch = task.sampler(generator(cell.task, 0, "data"))()
    held_out = list(islice(task.evaluations(generator(cell.task, cell.split)), supervised.SCORED))
    sets = {
        "training_context": [batch.context],
        "training_target": [batch.target],
        "held_out_context": [each.context for each in held_out],
        "held_out_points": [scored_points(task, each) for each in held_out],
    }
    return {
        name: fmean(p.mean(p.pairs.double().abs().sum(dim=-1)).mean().item() for p in of_kind)
        for name, of_kind in sets.items()
    }


def episode_moments(cell: Cell) -> Readings:
    task = task_of(cell)
    training, held_out = rl.tasks_of(task, cell)
    environments, count = environments_of(task), len(held_out)
    environments.reset(held_out.numpy(), list(range(count)))
    for _ in range(3):
        actions = np.full((count, task.spaces.action), 0.1)
        states, outcomes = environments.step(actions, np.ones(count, bool))
    found = {
        "training_tasks": training.numpy(),
        "held_out_tasks": held_out.numpy(),
        "states": states,
        "rewards": outcomes[:, :3],
    }
    return {name: float(np.abs(values).mean()) for name, values in found.items()}
