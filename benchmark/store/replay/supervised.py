"""Probes of a supervised method, and of its task's data."""

import math
from contextlib import suppress
from itertools import islice
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch.distributions import Distribution

from baselines.oracle import Oracle
from benchmark.config.cells import Cell
from benchmark.contracts import (
    Batch,
    Learner,
    Method,
    Points,
    Task,
)
from benchmark.datasets.store import Dataset, Images
from benchmark.running.building import build, task_of
from benchmark.running.point_scores import mean_of
from benchmark.running.scoring import Scorer, scored_points
from benchmark.running.seeding import generator, testing
from benchmark.running.training import Trainer, unpadded
from benchmark.store.replay.generated import Functions
from benchmark.store.replay.readings import Readings, columns, exactly, sketch
from benchmark.store.replay.supervised_referee import referee_readings

__all__ = ["data_readings", "method_readings", "referee_readings"]

STREAM = ("replay", 0)
SCORED = 6  # of a task's evaluations, which can be thousands
SKETCHED = 24
BATCHES = 8
IN_ORDER = 4  # tasks of a batch or an evaluation whose every point is sketched

_real_data: dict[str, tuple[Task, list[Batch]]] = {}


def method_readings(cell: Cell) -> Readings:
    """A few updates on generated functions, and first steps with larger weights and real data."""
    task, method, settings = build(cell)
    if method is Oracle:  # which is a part of its task
        return training_readings(task, method, settings, cell.split)
    task = Functions(task.shapes)
    shaken, usual = (Trainer(task, method, settings, STREAM) for _ in range(2))
    shake(shaken.method)
    batch = real_data(cell)[1][0]
    real = unpadded(Batch(*(points[:IN_ORDER] for points in vars(batch).values())))
    size = sum(parameter.numel() for parameter in usual.method.parameters())
    return {
        "parameters": exactly(size),
        **training_readings(task, method, settings, cell.split),
        **step_readings("shaken", shaken, unusual_batch(task)),
        **step_readings("real", usual, real),
    }


def training_readings(task: Task, method: type[Method], settings: Any, split: str) -> Readings:
    """The losses of a few updates, and the scores that follow."""
    trainer = Trainer(task, method, settings, STREAM)
    while not trainer.finished:
        trainer.advance()
    if trainer.diverged:
        raise ValueError("it diverges at once")
    scorer = Scorer(task, trainer.method, STREAM, split)
    scores = scorer.scores(SCORED) + scorer.last_scores()
    means = {
        metric: fmean(row["value"] for row in scores if row["metric"] == metric)
        for metric in dict.fromkeys(row["metric"] for row in scores)
        # A young gate is near a tie everywhere, so rounding decides which expert it picks.
        if not metric.endswith("_gate_accuracy")
    }
    return {**{f"loss_{step}": loss for step, loss in trainer.losses.items()}, **means}


def shake(method: Learner) -> None:
    """Enlarge its weights at random. With the small initial ones, many terms count for nothing."""
    noise = generator("shake")
    for weights in (each.data for each in method.parameters() if each.ndim > 1):
        weights += torch.randn(weights.shape, generator=noise) / math.sqrt(weights[0].numel())


def unusual_batch(task: Functions) -> Batch:
    example = task.example(generator(*STREAM))
    return Batch(example.context, example.points, example.points[:, example.context_size :])


def step_readings(name: str, trainer: Trainer, batch: Batch) -> Readings:
    """An untrained method's prediction, diagnostics and loss on one batch."""
    with testing(trainer.method, STREAM):
        prediction = trainer.method.predict(batch.context, batch.target.x)
        found = trainer.method.diagnose(batch.context, batch.target) | {"mean": mean_of(prediction)}
        in_turn = trainer.method.predict_in_turn(batch.context, batch.held_out)
    if isinstance(prediction, Distribution):
        found["sd"] = prediction.stddev
    real = batch.target.mask > 0
    readings: Readings = {f"{name}.{part}": sketch(values[real]) for part, values in found.items()}
    if in_turn is not None:
        parts = (each[batch.held_out.mask > 0] for each in (in_turn.mean, in_turn.stddev))
        readings[f"{name}.in_turn"] = sketch(*parts)
    if not trainer.method.is_fitted_at_once:  # so few tasks would leave its fit to rounding
        with suppress(NotImplementedError):  # a method with nothing to train has no loss
            readings[f"{name}.loss"] = sketch(trainer.method.update(batch, trainer.optimizer))
    return readings | {"gives": "a density" if "sd" in found else "a point"}


def data_readings(cell: Cell) -> Readings:
    """Seed 0's first batches, the first held-out points, and the example."""
    task, batches = real_data(cell)
    held_out = list(islice(task.evaluations(generator(cell.task, cell.split)), SKETCHED))
    found: Readings = {
        "conditions": exactly([sorted(each.conditions.items()) for each in held_out]),
        "extras": exactly([(each.swap_contexts, each.diagnostics) for each in held_out]),
        "groups": sketch(*(each.groups for each in held_out if each.groups is not None)),
    }
    sets = {
        **{part: [getattr(batch, part) for batch in batches] for part in vars(batches[0])},
        "given": [each.context for each in held_out],
        "scored": [scored_points(task, each) for each in held_out],
    }
    if stopping := list(islice(task.stopping_evaluations(generator("stopping")), SKETCHED)):
        sets["stopping"] = [each.points for each in stopping]
    if whole := task.training_set(generator("training set")):
        sets["training_set"] = [whole]
    if objectives := next(task.objectives(generator("objectives")), None):
        sets["objectives"] = [objectives.points]
    if held_out and held_out[0].output_units:
        found["units"] = sketch(list(held_out[0].output_units.values()))
    for name, of_kind in sets.items():
        found |= point_readings(name, of_kind)
    if example := task.example(generator(cell.task, cell.split, "example")):
        points = example.points
        found |= point_readings("example", [example.context, points])
        shown = {"x": points.x, "y": points.y, "mean": points.y.flip(0)}
        found |= columns("example_rows", task.example_rows(example, shown))
    return found


def real_data(cell: Cell) -> tuple[Task, list[Batch]]:
    """A cell's task and its first batches. They are made once, as a task may simulate for long."""
    key = exactly([cell.task, cell.task_settings, cell.split, cell.data])
    if key not in _real_data:
        task = task_of(cell)
        if cell.data and isinstance(getattr(task, "dataset", None), Dataset):
            task.dataset = Noise(task.dataset.shape)  # so that replay needs no data set
        draw = task.sampler(generator(cell.task, 0, "data"))
        _real_data[key] = task, [draw() for _ in range(BATCHES)]
    return _real_data[key]


def point_readings(name: str, sets: list[Points]) -> Readings:
    """The real points of the first tasks in their order, and the means of every task."""
    found: Readings = {f"{name}.sizes": exactly([p.mask.sum(dim=1).long().tolist() for p in sets])}
    for axis in ("x", "y"):
        real = [getattr(p, axis).where(p.mask.unsqueeze(-1) > 0, 0) for p in sets]
        pairs = list(zip(real, sets, strict=True))
        found[f"{name}.{axis}"] = sketch(*(v[:IN_ORDER][p.mask[:IN_ORDER] > 0] for v, p in pairs))
        found[f"{name}.{axis}_by_task"] = sketch(*(p.mean(v.abs().sum(dim=-1)) for v, p in pairs))
    return found


class Noise(Dataset):
    """Any number of images, as overlapping windows on a short row of random bytes."""

    def __init__(self, shape: tuple[int, int, int]) -> None:
        self.size = shape

    def images(self, split: str, count: int) -> Images:
        pixels = math.prod(self.size)
        row = np.random.RandomState(len(split)).randint(256, size=count + pixels, dtype=np.uint8)
        windows = np.lib.stride_tricks.sliding_window_view(row, pixels, writeable=True)
        return windows[:count].reshape(count, *self.size)
