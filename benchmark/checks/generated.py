"""Small tasks of any shape, so that a method can be tried without a data set or a simulator."""

from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Generator, Tensor

from benchmark.contracts import Batch, Evaluation, Points, Shapes, Task, TaskSettings
from benchmark.rl_contracts import Array, RLTask, RLTaskSettings, Spaces

HORIZON = 8


class Functions(Task):
    """Random smooth functions."""

    scores_context = False

    def __init__(self, shapes: Shapes, steps: int = 5, scores_per_decade: int = 0) -> None:
        super().__init__(
            TaskSettings(steps=steps, batch_size=4, scores_per_decade=scores_per_decade)
        )
        self.shapes = shapes

    def draw(self, generator: Generator, points: int = 16) -> Points:
        tasks = self.settings.batch_size
        x = 2 * torch.rand(tasks, points, self.shapes.x, generator=generator) - 1
        slopes = torch.rand(tasks, self.shapes.x, self.shapes.y, generator=generator) - 0.3
        return Points.of(x, (x @ slopes).sin())

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        return lambda: Batch.split(self.draw(generator), (4, 10), generator)

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        points = self.draw(generator)
        groups = (points.x[..., 0] > 0).long()
        yield Evaluation(points, 6, groups=groups, swap_contexts=True, diagnostics=True)

    def example(self, generator: Generator) -> Evaluation:
        """Points unlike those of training: a large context, with padding, and large values."""
        points = self.draw(generator, 72)[:2]
        real = (torch.arange(points.slots) % 7 != torch.arange(2).unsqueeze(1)).to(points.mask)
        return Evaluation(Points(points.x, 5 * points.y, real), 60)


class Drift:
    """States that follow the actions, and earn more the nearer they are to their task's."""

    def __init__(self, edge: float) -> None:
        self.edge = edge  # past which an episode ends

    def reset(self, tasks: Array, seeds: list[int]) -> Array:
        self.goals = tasks
        self.states: Array = np.zeros(tasks.shape)
        return self.states

    def step(self, actions: Array, running: NDArray[np.bool_]) -> tuple[Array, Array]:
        pushes = actions[:, np.arange(self.states.shape[1]) % actions.shape[1]]
        self.states = (self.states + pushes) / 2
        distance = np.square(self.states - self.goals).mean(axis=1)
        outcomes = [np.exp(-distance), -distance, self.states[:, 0] > self.edge]
        return self.states, np.stack(outcomes, axis=1)


class Drifting(RLTask):
    """Short episodes of `Drift`."""

    fields: ClassVar[tuple[str, ...]] = ()
    edge = 0.8

    def __init__(
        self, like: Spaces, steps: int = 10**9, test_episodes: int = 3, **more: int
    ) -> None:
        sizes = {"horizon": HORIZON, "training_tasks": like.training_tasks}
        super().__init__(RLTaskSettings(steps=steps, test_episodes=test_episodes, **sizes | more))
        self.like = like

    @property
    def spaces(self) -> Spaces:
        return Spaces(self.like.state, self.like.action, HORIZON, self.like.training_tasks)

    def tasks(self, split: str, count: int, generator: Generator) -> Tensor:
        return torch.rand(count, self.like.state, generator=generator) - 0.5

    def environments(self) -> Drift:
        return Drift(self.edge)
