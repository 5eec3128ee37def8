"""A mixture of a noisy sine and a noisy cosine (Wang and van Hoof, 2022, section 5.2).

The paper's wording has two readings. In `piecewise`, the sine holds on [−π, π) and the cosine on
[π, 3π]. In `overlapping`, each point picks one at random.
"""

import math
from collections.abc import Callable, Iterator
from typing import Literal, TypeAlias

import torch
from pydantic import Field
from torch import Generator, Tensor
from torch.distributions import Categorical, Independent, MixtureSameFamily, Normal

from benchmark.contracts import Batch, Evaluation, Points, Prediction, Shapes, Task, TaskSettings

Reading: TypeAlias = Literal["piecewise", "overlapping"]

LEFT, MIDDLE, RIGHT = -math.pi, math.pi, 3 * math.pi
SINE_NOISE, COSINE_NOISE = 0.03, 0.01
POINTS = 100
TRAINING_CONTEXT = (3, 50)
TEST_CONTEXT = 15
EXAMPLE_GRID = 150


class MixtureCurveSettings(TaskSettings):
    reading: Reading = "piecewise"
    """Whether the components lie side by side or on top of each other."""
    test_tasks: int = Field(200, ge=1, le=100_000)
    """Held-out draws of 100 points."""


def component(x: Tensor, is_cosine: Tensor) -> Normal:
    noise = torch.where(is_cosine, COSINE_NOISE, SINE_NOISE)
    return Normal(torch.where(is_cosine, x.cos(), x.sin()), noise, validate_args=False)


class MixtureCurve(Task):
    settings: MixtureCurveSettings
    scoring_settings = (*Task.scoring_settings, "test_tasks")
    shapes = Shapes(x=1, y=1)
    scores_context = False

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        def draw() -> Batch:
            points, _ = self.draw(self.settings.batch_size, POINTS, generator)
            return Batch.split(points, TRAINING_CONTEXT, generator)

        return draw

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        points, groups = self.draw(self.settings.test_tasks, POINTS, generator)
        yield Evaluation(points, TEST_CONTEXT, {"context": TEST_CONTEXT}, groups)

    def example(self, generator: Generator) -> Evaluation:
        """A context, then the noise-free curves on a grid."""
        context, context_groups = self.draw(1, TEST_CONTEXT, generator)
        grid = torch.linspace(LEFT, RIGHT, EXAMPLE_GRID).view(1, -1, 1)
        if self.settings.reading == "piecewise":
            is_cosine = grid >= MIDDLE
        else:
            grid = grid.repeat(1, 2, 1)
            is_cosine = torch.arange(2 * EXAMPLE_GRID).view_as(grid) >= EXAMPLE_GRID
        x = torch.cat([context.x, grid], dim=1)
        y = torch.cat([context.y, component(grid, is_cosine).mean], dim=1)
        groups = torch.cat([context_groups, is_cosine.squeeze(-1).long()], dim=1)
        return Evaluation(Points.of(x, y), TEST_CONTEXT, groups=groups)

    def draw(self, tasks: int, count: int, generator: Generator) -> tuple[Points, Tensor]:
        """Points, and their groups (tasks, points): 0 for the sine, 1 for the cosine."""
        place, lot = torch.rand(2, tasks, count, 1, generator=generator, device=generator.device)
        x = LEFT + (RIGHT - LEFT) * place
        is_cosine = lot < self.chance_of_cosine(x)
        truth = component(x, is_cosine)
        y = truth.loc + truth.scale * torch.randn(x.shape, generator=generator, device=x.device)
        return Points.of(x, y), is_cosine.squeeze(-1).long()

    def chance_of_cosine(self, x: Tensor) -> Tensor:
        if self.settings.reading == "piecewise":
            return (x >= MIDDLE).to(x.dtype)
        return torch.full_like(x, 0.5)

    def oracle(self, evaluation: Evaluation) -> Prediction:
        """The density that the data are drawn from."""
        x = evaluation.points.x
        chance = self.chance_of_cosine(x)
        is_cosine = torch.tensor([[False], [True]], device=x.device)
        return MixtureSameFamily(
            Categorical(probs=torch.cat([1 - chance, chance], dim=-1)),
            Independent(component(x.unsqueeze(-2), is_cosine), 1),
        )
