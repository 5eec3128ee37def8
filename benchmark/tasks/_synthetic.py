"""The synthetic suite of Bruinsma et al., "Autoregressive Conditional Neural Processes", ICLR 2023.

Functions are seen on [−2, 2]ᵈ in training. Tests move their targets, or all points, to [2, 6]ᵈ.
"""

from collections.abc import Callable, Iterator
from typing import Self

import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Generator, Tensor

from benchmark.contracts import Batch, Evaluation, Points, Task, TaskSettings

INPUTS = (-2.0, 2.0)
SHIFTS = {"in range": (0, 0), "shifted": (4, 4), "extrapolation": (0, 4)}  # of context and targets
TEST_BATCH = 16


class SyntheticSettings(TaskSettings):
    training_context: tuple[PositiveInt, PositiveInt] = (1, 30)
    """The range from which a batch's context size is drawn, in training and in the tests."""
    targets: int = Field(100, ge=1, le=1024)
    """Points beyond the context."""
    test_tasks: int = Field(4096, ge=1, le=1_000_000)
    """Held-out functions in each test."""

    @model_validator(mode="after")
    def check_range(self) -> Self:
        if not self.training_context[0] <= self.training_context[1] <= 1024:
            raise ValueError("training_context must be [low, high] with low <= high <= 1024")
        return self


class Synthetic(Task):
    """A subclass has `shapes`, and defines `values`."""

    settings: SyntheticSettings
    scoring_settings = (*Task.scoring_settings, "test_tasks")
    scores_context = False

    def values(self, x: Tensor, generator: Generator) -> Tensor:
        """A new function for each task, at its x. Both are in float64."""
        raise NotImplementedError

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        settings, (fewest, most) = self.settings, self.settings.training_context
        slot = torch.arange(most + settings.targets, device=generator.device)

        def draw() -> Batch:
            x, size = self.inputs(settings.batch_size, len(slot), generator), self.size(generator)
            points = Points.of(x.float(), self.values(x, generator).float())
            target = points.masked(slot < size + settings.targets)
            context, held_out = target.masked(slot < size), target.masked(slot >= size)
            return Batch(context[:, :most], target, held_out[:, fewest:])

        return draw

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        """The tests share their inputs, and the first two their values, so they pair up."""
        for tasks in torch.arange(self.settings.test_tasks).split(TEST_BATCH):
            size = int(self.size(generator))
            x = self.inputs(len(tasks), size + self.settings.targets, generator)
            usual, is_context = self.values(x, generator), torch.arange(x.shape[1]) < size
            for test, (of_context, of_targets) in SHIFTS.items():
                moved = x + torch.where(is_context, of_context, of_targets).unsqueeze(-1)
                # The processes are stationary, so a shifted draw is as likely as the draw itself.
                y = usual if of_context == of_targets else self.values(moved, generator)
                yield Evaluation(Points.of(moved.float(), y.float()), size, {"test": test})

    def size(self, generator: Generator) -> Tensor:
        fewest, most = self.settings.training_context
        return torch.randint(fewest, most + 1, (), generator=generator, device=generator.device)

    def inputs(self, tasks: int, count: int, generator: Generator) -> Tensor:
        x = torch.empty(tasks, count, self.shapes.x, dtype=torch.float64, device=generator.device)
        return x.uniform_(*INPUTS, generator=generator)
