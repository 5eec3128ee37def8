"""Acrobot system identification (Wang and van Hoof, 2022, section 5.3).

A task is a pair of link masses. From an observation and a random action, predict the next
observation. The dynamics are Sutton and Barto's, with gymnasium's constants: links of length 1
and inertia 1, with the centre of mass halfway along.
"""

import math
from collections.abc import Callable, Iterator
from typing import Self

import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Generator, Tensor

from benchmark.contracts import Batch, Evaluation, Points, Shapes, Task, TaskSettings

GRAVITY = 9.8
SECONDS_PER_STEP = 0.2
EPISODE_STEPS = 200
TRAINING_EPISODES = 4
TEST_EPISODES = 15


class AcrobotSettings(TaskSettings):
    masses: tuple[float, float] = (0.8, 1.2)
    """The range from which each link's mass is drawn."""
    training_tasks: int = Field(2048, ge=1, le=65536)
    """Tasks simulated before training, from which batches are drawn."""
    points: int = Field(128, le=TRAINING_EPISODES * EPISODE_STEPS)
    """Transitions of each task in an update, the context among them."""
    training_context: tuple[PositiveInt, PositiveInt] = (10, 100)
    """The range from which an update's context size is drawn."""
    test_tasks: int = Field(33, ge=2, le=1000)
    """Held-out tasks."""
    test_contexts: tuple[PositiveInt, ...] = Field((15, 25, 50, 100), min_length=1)
    """The context sizes at which they are scored."""

    @model_validator(mode="after")
    def check_ranges(self) -> Self:
        if not 0 < self.masses[0] <= self.masses[1]:
            raise ValueError("masses must be [low, high] with 0 < low <= high")
        if not self.training_context[0] <= self.training_context[1] < self.points:
            raise ValueError("training_context must be [low, high] with low <= high < points")
        if max(self.test_contexts) > TEST_EPISODES * EPISODE_STEPS:
            raise ValueError("test_contexts cannot exceed a task's 3000 transitions")
        return self


class Acrobot(Task):
    settings: AcrobotSettings
    scoring_settings = (*Task.scoring_settings, "test_tasks", "test_contexts")
    shapes = Shapes(x=7, y=6)
    scores_context = True  # the paper scores "all transitions"

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        settings = self.settings
        pool = self.transitions(settings.training_tasks, TRAINING_EPISODES, generator)

        def draw() -> Batch:
            tasks = torch.randint(
                len(pool), (settings.batch_size, 1), generator=generator, device=pool.device
            )
            target = self.pick(pool, tasks, settings.points, generator)
            return Batch.split(target, settings.training_context, generator)

        return draw

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        pool = self.transitions(self.settings.test_tasks, TEST_EPISODES, generator)
        points = self.pick(pool, torch.arange(len(pool)).unsqueeze(1), pool.shape[1], generator)
        for size in self.settings.test_contexts:
            yield Evaluation(points, size, {"context": size}, swap_contexts=size == 50)

    def pick(self, pool: Tensor, tasks: Tensor, count: int, generator: Generator) -> Points:
        """Distinct transitions, in random order, of each of the tasks (tasks, 1)."""
        lots = torch.rand(len(tasks), pool.shape[1], generator=generator, device=pool.device)
        picked = pool[tasks, lots.topk(count).indices]
        return Points.of(picked[..., : self.shapes.x], picked[..., self.shapes.x :])

    def transitions(self, tasks: int, episodes: int, generator: Generator) -> Tensor:
        """Rows of [observation, action, next observation]: (tasks, episodes × steps, 13)."""

        def uniform(low: float, high: float, *shape: int) -> Tensor:
            empty = torch.empty(shape, dtype=torch.float64, device=generator.device)
            return empty.uniform_(low, high, generator=generator)

        masses = uniform(*self.settings.masses, 2, tasks, 1)
        state = uniform(-0.1, 0.1, 4, tasks, episodes)
        before = observe(state)
        rows = before.new_empty(tasks, EPISODE_STEPS, episodes, self.shapes.x + self.shapes.y)
        for time in range(EPISODE_STEPS):  # reaching the goal does not end an episode
            action = torch.randint(3, (tasks, episodes), generator=generator, device=rows.device)
            state = step(state, action - 1, masses)
            after = observe(state)
            rows[:, time] = torch.cat([before, action.unsqueeze(-1), after], dim=-1)
            before = after
        return rows.flatten(1, 2)


def observe(state: Tensor) -> Tensor:
    """States (4, ...) as observations (..., 6)."""
    angle1, angle2, speed1, speed2 = state
    parts = [angle1.cos(), angle1.sin(), angle2.cos(), angle2.sin(), speed1, speed2]
    return torch.stack(parts, dim=-1).float()


def step(state: Tensor, torque: Tensor, masses: Tensor) -> Tensor:
    """One Runge–Kutta step of states [θ₁, θ₂, ω₁, ω₂] (4, ...), with masses (2, ...)."""
    dt = SECONDS_PER_STEP
    k1 = derivative(state, torque, masses)
    k2 = derivative(state + dt / 2 * k1, torque, masses)
    k3 = derivative(state + dt / 2 * k2, torque, masses)
    k4 = derivative(state + dt * k3, torque, masses)
    state = state + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    state[:2] = (state[:2] + math.pi) % math.tau - math.pi
    state[2].clamp_(-4 * math.pi, 4 * math.pi)
    state[3].clamp_(-9 * math.pi, 9 * math.pi)
    return state


def derivative(state: Tensor, torque: Tensor, masses: Tensor) -> Tensor:
    angle1, angle2, speed1, speed2 = state
    m1, m2 = masses
    cos2, coupling = angle2.cos(), 0.5 * m2 * angle2.sin()
    d1 = 0.25 * m1 + m2 * (1.25 + cos2) + 2
    d2 = m2 * (0.25 + 0.5 * cos2) + 1
    phi2 = 0.5 * GRAVITY * m2 * (angle1 + angle2).sin()
    phi1 = (
        GRAVITY * (0.5 * m1 + m2) * angle1.sin() - coupling * speed2 * (speed2 + 2 * speed1) + phi2
    )
    accel2 = (torque + d2 / d1 * phi1 - coupling * speed1**2 - phi2) / (0.25 * m2 + 1 - d2**2 / d1)
    accel1 = -(d2 * accel2 + phi1) / d1
    return torch.stack([speed1, speed2, accel1, accel2])
