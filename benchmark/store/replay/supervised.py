"""Probes of a supervised method, of its task's data, and of the referee."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.distributions import Distribution, Normal

from baselines.oracle import Oracle
from benchmark.config.cells import Cell
from benchmark.contracts import (
    Batch,
    Evaluation,
    Learner,
    Method,
    MethodSettings,
    Points,
    Shapes,
    Task,
)
from benchmark.datasets.store import Dataset, Images
from benchmark.running.building import build, task_of
from benchmark.running.point_scores import mean_of
from benchmark.running.referee import Referee
from benchmark.running.scoring import Scorer, scored_points
from benchmark.running.seeding import generator, testing
from benchmark.running.training import Trainer, unpadded
from benchmark.store.replay.generated import Functions
from benchmark.store.replay.readings import Readings, columns, exactly, sketch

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


def referee_readings(cell: Cell) -> Readings:
    """The whole record of a tiny run, of a diverging one, and the real run's learning rates."""
    task = task_of(cell)
    steps, per_decade = task.settings.steps, task.settings.scores_per_decade

    def referee(steps: int, method: type[Method] = Line) -> Referee:
        tiny = Uneven(Shapes(2, 2), steps, per_decade)
        tiny.split = cell.split
        return Referee(tiny, method, MethodSettings(lr=0.05, init_gain=1.5), cell.task, seed=7)

    found = record_readings("sound", referee(24)) | record_readings("diverging", referee(24, Lost))
    trainer = referee(steps).trainer
    assert isinstance(trainer, Trainer)
    rates, shares = [], []
    for step in {*np.linspace(0, steps - 1, 20), *(np.geomspace(1, steps, 20) - 1)}:
        trainer.step = round(step)
        trainer.advance()
        rates.append((trainer.step, float(trainer.optimizer.param_groups[0]["lr"])))
        shares.append(float(trainer.method.share_trained))
    found["learning_rates"] = sketch([rate for _, rate in sorted(rates)])
    found["shares_trained"] = sketch(sorted(shares))
    return found | {"scored_steps": exactly(sorted(trainer.scored_steps))}


def record_readings(name: str, referee: Referee) -> Readings:
    """Readings of a whole run's record, apart for each metric so that one can be added."""
    while not referee.trainer.finished:
        referee.advance()
    rows = referee.metrics()
    referee.keep_example()
    found = columns(f"{name}.example", referee.examples) if name == "sound" else {}
    for metric in dict.fromkeys(row["metric"] for row in rows):
        own = [row for row in rows if row["metric"] == metric]
        found[f"{name}.{metric}"] = sketch([float(row["value"]) for row in own])
        places = [sorted((row | {"value": math.isnan(row["value"])}).items()) for row in own]
        found[f"{name}.{metric}.places"] = exactly(places)
    return found


class Uneven(Functions):
    """Evaluations of unequal sizes, some with the same conditions."""

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        for tasks, size, kind in ((4, 6, "a"), (1, 3, "a"), (3, 9, "b")):
            points = self.draw(generator)[:tasks]
            points = points.masked(torch.arange(16) < 16 - torch.arange(tasks).unsqueeze(1))
            groups = (points.x[..., 0] > 0.2).long()
            yield Evaluation(points, size, {"kind": kind}, groups, tasks > 1, diagnostics=True)


class Line(Method):
    """A method that depends on all that the referee gives: context, noise, mode and optimiser."""

    def __init__(self, settings: Any, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.layer = nn.Linear(shapes.x, shapes.y)

    def predict(self, context: Points, x: Tensor) -> Normal:
        ranks = context.mask.cumsum(dim=1) * context.weights / context.mask.sum(dim=1, keepdim=True)
        jitter = 0.1 * torch.randn(1, generator=self.noise) + 0.1 * self.training
        mean = self.layer(x) + ranks.unsqueeze(1) @ context.y + jitter
        return Normal(mean, 0.5 + mean.sigmoid(), validate_args=False)

    def loss(self, batch: Batch) -> Tensor:
        def error(points: Points) -> Tensor:
            density = self.predict(batch.context, points.x).log_prob(points.y)
            return -points.mean(density.sum(dim=-1)).mean()

        return error(batch.held_out) + error(batch.target) / 2

    def diagnose(self, context: Points, target: Points) -> dict[str, Tensor]:
        gate = torch.stack([target.x[..., 0], target.x[..., 1] / 2], dim=-1)
        return {"prior_gate": gate, "posterior_gate": -gate, "size": target.y.abs().sum(dim=-1)}


class Lost(Line):
    def loss(self, batch: Batch) -> Tensor:
        return super().loss(batch) + math.inf
