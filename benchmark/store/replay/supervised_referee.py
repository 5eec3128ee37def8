"""Probes of the supervised referee, on tiny tasks and methods of their own."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.distributions import Normal

from benchmark.config.cells import Cell
from benchmark.contracts import (
    Batch,
    Evaluation,
    Method,
    MethodSettings,
    Objectives,
    Points,
    Shapes,
    Task,
)
from benchmark.running.building import task_of
from benchmark.running.referee import Referee
from benchmark.running.training import Trainer
from benchmark.store.replay.generated import Functions
from benchmark.store.replay.readings import Readings, columns, exactly, sketch


def referee_readings(cell: Cell) -> Readings:
    """The whole record of a tiny run, of a diverging one, and the real run's learning rates."""
    task = task_of(cell)
    steps, per_decade = task.settings.steps, task.settings.scores_per_decade

    def referee(steps: int, method: type[Method] = Line, kind: type[Uneven] = Uneven) -> Referee:
        tiny = kind(Shapes(2, 2), steps, per_decade)
        tiny.split = cell.split
        return Referee(tiny, method, MethodSettings(lr=0.05, init_gain=1.5), cell.task, seed=7)

    found = record_readings("sound", referee(24)) | record_readings("diverging", referee(24, Lost))
    for hook, kind in (("stopping_evaluations", Stopped), ("objectives", Searched)):
        if getattr(type(task), hook) is not getattr(Task, hook):
            rows = record_readings(hook, referee(60, Line, kind))
            found |= {k: v for k, v in rows.items() if kind is Stopped or "regret" in k}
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


class Stopped(Uneven):
    """With units, and with stopping tasks that training soon makes worse."""

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        yield Evaluation(self.draw(generator), 6, output_units={"a": 2.0, "b": 0.1})

    def stopping_evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        points = self.draw(generator)
        yield Evaluation(Points.of(points.x, points.y + points.x), 6)


class Searched(Uneven):
    def objectives(self, generator: Generator) -> Iterator[Objectives]:
        yield Objectives(self.draw(generator, 64), steps=5)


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
