"""Curves drawn from Gaussian processes, the standard 1-D problem for neural processes.

The generator is that of Kim et al., "Attentive Neural Processes", ICLR 2019. The tests by kernel
are those of Lee et al., "Bootstrapping Neural Processes", NeurIPS 2020.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, Self

import torch
from pydantic import Field, PositiveFloat, PositiveInt, model_validator
from torch import Generator, Tensor
from torch.distributions import Independent, Normal

from baselines.blocks.posteriors import cholesky, exact_posterior
from benchmark.contracts import (
    Batch,
    Evaluation,
    Objectives,
    Points,
    Prediction,
    Shapes,
    Task,
    TaskSettings,
)

KERNELS = ("rbf", "matern", "periodic")
INPUTS = (-2.0, 2.0)
PERIODS = (0.1, 0.5)
NOISE_SD = 0.02
ROUNDING_SD = 1e-5  # enough noise for a Cholesky factor
TEST_CONTEXTS = {"3 to 49": (3, 49), "10 only": (10, 10)}
TEST_TARGETS = 50
TEST_BATCH = 16
DRAWN_TOGETHER = 256  # bounds the memory of the kernel matrices
GRID, GRIDS_TOGETHER, GRID_NOISE_SD = 1000, 4, 1e-3  # that noise is for the Cholesky factor


class GPCurvesSettings(TaskSettings):
    length_scales: tuple[PositiveFloat, PositiveFloat] = (0.1, 0.6)
    """The range of a curve's length scale. Equal ends fix it."""
    scales: tuple[PositiveFloat, PositiveFloat] = (0.1, 1.0)
    """The range of a curve's standard deviation. Equal ends fix it."""
    stepped: bool = False
    """Whether each curve becomes a step function: its sign, times its scale, with new noise."""
    points: int = Field(49, ge=2, le=512)
    """The most points of a curve in an update, the context among them."""
    training_context: tuple[PositiveInt, PositiveInt] = (3, 49)
    """The range from which an update's context size is drawn."""
    fewest_targets: int = Field(0, ge=0)
    """The fewest points beyond the context. Their number is drawn between this and the most."""
    training_tasks: int | None = Field(None, ge=1, le=100_000)
    """Curves drawn before training, from which batches are taken. If none, every batch is new."""
    tests: Literal["by_context", "by_kernel"] = "by_context"
    """RBF curves at two ranges of context size, or three kernels at the sizes of training."""
    test_tasks: int = Field(256, ge=1, le=1_000_000)
    """Held-out curves in each test."""
    searches: int = Field(0, ge=0, le=10_000)
    """Curves of each kernel that the trained method minimises, by Bayesian optimisation."""
    search_steps: int = Field(50, ge=1, lt=GRID)
    """Points that a search tries, after a random one."""

    @model_validator(mode="after")
    def check_ranges(self) -> Self:
        for name in ("length_scales", "scales", "training_context"):
            low, high = getattr(self, name)
            if low > high:
                raise ValueError(f"{name} must be [low, high] with low <= high")
        if self.training_context[1] + self.fewest_targets > self.points:
            raise ValueError("points must hold the largest context and fewest_targets")
        if self.tests == "by_kernel" and not self.fewest_targets:
            raise ValueError("tests by_kernel need fewest_targets of 1 or more")
        return self


@dataclass(frozen=True)
class Prior:
    """A GP for each curve. Its values are (tasks, 1, 1)."""

    kernel: str
    length_scale: Tensor
    scale: Tensor
    period: Tensor

    def covariance(self, left: Tensor, right: Tensor) -> Tensor:
        distance = (left - right.mT).abs()
        if self.kernel == "rbf":
            correlation = (-0.5 * (distance / self.length_scale) ** 2).exp()
        elif self.kernel == "matern":
            r = math.sqrt(5) * distance / self.length_scale
            correlation = (1 + r + r**2 / 3) * (-r).exp()
        else:
            phase = (math.pi * distance / self.period).sin()
            correlation = (-2 * (phase / self.length_scale) ** 2).exp()
        return self.scale**2 * correlation


@dataclass(frozen=True)
class Curves(Evaluation):
    """Held-out curves, with the secret that the oracle knows."""

    prior: Prior = field(kw_only=True)


class GPCurves(Task):
    settings: GPCurvesSettings
    scoring_settings = (*Task.scoring_settings, "tests", "test_tasks", "searches", "search_steps")
    shapes = Shapes(x=1, y=1)
    scores_context = False

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        settings, curves = self.settings, self.training_curves(generator)
        slot = torch.arange(settings.points, device=generator.device)
        fewest, most = settings.training_context

        def draw() -> Batch:
            points, (context, total) = curves(), self.sizes(generator)
            return Batch(
                context=points.masked(slot < context)[:, :most],
                target=points.masked(slot < total),
                held_out=points.masked((slot >= context) & (slot < total))[:, fewest:],
            )

        return draw

    def training_curves(self, generator: Generator) -> Callable[[], Points]:
        settings = self.settings
        if settings.training_tasks is None:
            return lambda: self.draw("rbf", settings.batch_size, settings.points, generator)[0]
        # Filled in place: a list of parts would pin all the memory freed between them.
        pool = torch.empty(settings.training_tasks, settings.points, 2, device=generator.device)
        for part in pool.split(DRAWN_TOGETHER):
            part.copy_(self.draw("rbf", len(part), settings.points, generator)[0].pairs)

        def pick() -> Points:
            size = (settings.batch_size,)
            chosen = torch.randint(len(pool), size, generator=generator, device=pool.device)
            return Points.of(*pool[chosen].chunk(2, dim=-1))

        return pick

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        return (self.by_context if self.settings.tests == "by_context" else self.by_kernel)(
            generator
        )

    def by_context(self, generator: Generator) -> Iterator[Curves]:
        for tasks in in_parts(self.settings.test_tasks, DRAWN_TOGETHER):
            for name, (fewest, most) in TEST_CONTEXTS.items():
                points, prior = self.draw("rbf", tasks, most + TEST_TARGETS, generator)
                sizes = torch.randint(fewest, most + 1, (tasks, 1), generator=generator)
                slot = torch.arange(points.slots)
                real = (slot < sizes) | (slot >= most)
                points = Points(points.x, points.y * real.unsqueeze(-1), points.mask * real)
                yield Curves(points, most, {"contexts": name}, diagnostics=True, prior=prior)

    def by_kernel(self, generator: Generator) -> Iterator[Curves]:
        for tasks in in_parts(self.settings.test_tasks, TEST_BATCH):
            for kernel in KERNELS:
                context, total = map(int, self.sizes(generator))
                points, prior = self.draw(kernel, tasks, total, generator)
                yield Curves(points, context, {"kernel": kernel}, prior=prior)

    def objectives(self, generator: Generator) -> Iterator[Objectives]:
        for tasks in in_parts(self.settings.searches, GRIDS_TOGETHER):
            for kernel in KERNELS:
                order = torch.rand(tasks, GRID, 1, generator=generator).argsort(dim=1)
                x = torch.linspace(*INPUTS, GRID, dtype=torch.float64)[order]
                prior = self.prior(kernel, tasks, generator)
                factor = cholesky(prior.covariance(x, x), plus=x.new_full((1,), GRID_NOISE_SD**2))
                y = factor @ torch.empty_like(x).normal_(generator=generator)
                yield Objectives(
                    Points.of(x.float(), y.float()), self.settings.search_steps, {"kernel": kernel}
                )

    def prior(self, kernel: str, tasks: int, generator: Generator) -> Prior:
        values = torch.empty(3, tasks, 1, 1, dtype=torch.float64, device=generator.device)
        ranges = zip(
            values, (self.settings.length_scales, self.settings.scales, PERIODS), strict=True
        )
        return Prior(kernel, *(each.uniform_(*ends, generator=generator) for each, ends in ranges))

    def sizes(self, generator: Generator) -> tuple[Tensor, Tensor]:
        """A batch's number of context points, and of all its points."""
        settings = self.settings
        lots = torch.rand(2, generator=generator, device=generator.device, dtype=torch.float64)
        fewest, most = settings.training_context
        context = fewest + (lots[0] * (most - fewest + 1)).floor()
        least = context + settings.fewest_targets
        return context, least + (lots[1] * (settings.points - least + 1)).floor()

    def draw(
        self, kernel: str, tasks: int, count: int, generator: Generator
    ) -> tuple[Points, Prior]:
        def empty(rows: int) -> Tensor:
            return torch.empty(tasks, rows, 1, dtype=torch.float64, device=generator.device)

        prior = self.prior(kernel, tasks, generator)
        x = empty(count).uniform_(*INPUTS, generator=generator)
        noise_sd = ROUNDING_SD if self.settings.stepped else NOISE_SD
        factor = cholesky(prior.covariance(x, x), plus=x.new_full((1,), noise_sd**2))
        y = factor @ empty(count).normal_(generator=generator)
        if self.settings.stepped:
            y = prior.scale * y.sign() + empty(count).normal_(0, NOISE_SD, generator=generator)
        return Points.of(x.float(), y.float()), prior

    @property
    def has_oracle(self) -> bool:
        return not self.settings.stepped

    def oracle(self, evaluation: Evaluation) -> Prediction:
        """The posterior of the GP that each curve was drawn from."""
        assert isinstance(evaluation, Curves)
        prior, context, x = evaluation.prior, evaluation.context, evaluation.points.x.double()
        k_ct = prior.covariance(context.x.double(), x)
        mean, variance = exact_posterior(
            k_cc=k_ct[..., : context.slots],
            k_ct=k_ct,
            k_tt=prior.scale[..., 0] ** 2,
            noise=x.new_full((1,), NOISE_SD**2),
            y=context.y[..., 0].double(),
            mask=context.mask.double(),
        )
        return Independent(Normal(mean.unsqueeze(-1), variance.sqrt().unsqueeze(-1)), 1)


def in_parts(total: int, size: int) -> list[int]:
    return [min(size, total - start) for start in range(0, total, size)]
