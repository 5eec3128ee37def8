"""Navigation with a sparse reward, to goals on three arcs of the unit circle."""

from typing import TYPE_CHECKING, Any

import torch
from pydantic import Field
from torch import Generator, Tensor

from benchmark.rl_contracts import Environments, Policy, RLTask, RLTaskSettings

if TYPE_CHECKING:
    from gymnasium import Env

ARCS = [(0.0, 30.0), (75.0, 105.0), (150.0, 180.0)]  # degrees
GAPS = [(30.0, 75.0), (105.0, 150.0)]


class PointRobotSettings(RLTaskSettings):
    horizon: int = Field(20, ge=1, le=10_000)
    """Steps of an episode."""
    ood_tasks: int = Field(5, ge=1, le=1000)
    """Held-out goals in the gaps between the arcs."""
    ood_episodes: int = Field(50, ge=1, le=1000)
    """Episodes for which these are followed, after training."""


class PointRobot(RLTask):
    settings: PointRobotSettings
    requires = ("gymnasium",)
    state_size = action_size = 2
    fields = ("x", "y")

    def tasks(self, split: str, count: int, generator: Generator) -> Tensor:
        return goals_on(ARCS, count, generator)

    def out_of_distribution(self, generator: Generator) -> tuple[Tensor, int]:
        return goals_on(GAPS, self.settings.ood_tasks, generator), self.settings.ood_episodes

    def environment(self) -> "Env[Any, Any]":
        from benchmark.tasks.environments.point_robot import PointRobotEnv

        return PointRobotEnv(self.settings.horizon)

    def environments(self) -> Environments:
        from benchmark.tasks.environments.point_robot import PointRobots

        return PointRobots()

    def oracle(self, tasks: Tensor) -> Policy:
        """Full speed along each axis is as near to the goal as can be, at every step."""
        from benchmark.tasks.environments.point_robot import SPEED

        return lambda state: (tasks.unsqueeze(1).to(state) - state) / SPEED


def goals_on(arcs: list[tuple[float, float]], count: int, generator: Generator) -> Tensor:
    first, last = torch.tensor(arcs)[torch.randint(len(arcs), (count,), generator=generator)].T
    angle = first.lerp(last, torch.rand(count, generator=generator)).deg2rad()
    return torch.stack([angle.cos(), angle.sin()], dim=-1)
