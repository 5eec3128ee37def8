"""MuJoCo's humanoid, staying upright near a goal that moves twice during an episode."""

from typing import TYPE_CHECKING, Any

import torch
from pydantic import Field
from torch import Generator, Tensor

from benchmark.tasks._locomotion import SEGMENTS, LocomotionSettings, LocomotionTask

if TYPE_CHECKING:
    from gymnasium import Env


class HumanoidSettings(LocomotionSettings):
    goal_radius: float = Field(0.2, ge=0)
    """Goals are uniform on a disc of this many metres around the start."""


class Humanoid(LocomotionTask):
    settings: HumanoidSettings
    state_size, action_size = 45, 17
    fields = ("start", "x", "y")

    def tasks(self, split: str, count: int, generator: Generator) -> Tensor:
        turn, area = torch.rand(2, count, SEGMENTS, generator=generator)
        goals = torch.polar(self.settings.goal_radius * area.sqrt(), 2 * torch.pi * turn)
        return torch.stack([self.schedule(aims, generator) for aims in torch.view_as_real(goals)])

    def environment(self) -> "Env[Any, Any]":
        from benchmark.tasks.environments.locomotion import SlimHumanoidEnv

        return SlimHumanoidEnv(self.settings.horizon, self.settings.shows_aim)
