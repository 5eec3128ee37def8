"""The GP curves, on which a method's time, memory and arithmetic are measured."""

from collections.abc import Iterator
from typing import Annotated

import torch
from pydantic import Field
from torch import Generator

from benchmark.contracts import Evaluation, Points
from benchmark.tasks.gp_curves import INPUTS, NOISE_SD, GPCurves, GPCurvesSettings

TARGETS = 100
MOST_CURVES, POINTS_TOGETHER = 16, 1000  # of one call, so that small ones do not time only Python


class TimedCurvesSettings(GPCurvesSettings):
    timed_contexts: tuple[Annotated[int, Field(ge=1, le=100_000)], ...] = Field(
        (10, 30, 100, 300, 1000, 3000, 10_000), min_length=1
    )
    """The context sizes at which a prediction of 100 targets is measured."""
    timed_seconds: float = Field(0.5, ge=0, le=60)
    """For how long each is repeated."""


class TimedCurves(GPCurves):
    settings: TimedCurvesSettings
    task_kind = GPCurves.task_kind._replace(scorer="benchmark.score.costs:CostScorer")

    def timed_evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        """From the smallest context up. Sines stand in, as a GP draw of this size is slow."""
        for size in sorted(set(self.settings.timed_contexts)):
            curves = min(MOST_CURVES, max(1, POINTS_TOGETHER // size))
            x = torch.empty(curves, size + TARGETS, 1).uniform_(*INPUTS, generator=generator)
            y = 0.5 * (3 * x).sin() + NOISE_SD * torch.randn(x.shape, generator=generator)
            yield Evaluation(Points.of(x, y), size, {"context": size})
