"""What the cheetah and the humanoid share: an episode in segments, each with its own aim."""

from dataclasses import replace

import torch
from torch import Generator, Tensor

from benchmark.rl_contracts import RLTask, RLTaskSettings, Spaces

SEGMENTS = 3  # at most
JITTER = 0.05  # of the horizon, to either side of a switch


class LocomotionSettings(RLTaskSettings):
    final_only: bool = False
    """Whether the last aim holds throughout, which is what MoE-NP's released code scores."""
    shows_aim: bool = False
    """Whether a state ends with the current aim. It is for the control `told_aim`."""


class LocomotionTask(RLTask):
    settings: LocomotionSettings
    requires = ("gymnasium", "mujoco")

    @property
    def spaces(self) -> Spaces:
        aim = (len(self.fields) - 1) * self.settings.shows_aim
        return replace(super().spaces, state=self.state_size + aim)

    def schedule(self, aims: Tensor, generator: Generator) -> Tensor:
        """Rows of a switch time and an aim, from aims (segments, size). Spare rows never begin."""
        segment = torch.arange(SEGMENTS)
        jitter = JITTER * (2 * torch.rand(SEGMENTS, generator=generator) - 1)
        shares = segment / len(aims) + jitter * ((segment > 0) & (segment < len(aims)))
        used = torch.full_like(segment, SEGMENTS) if self.settings.final_only else segment
        starts = self.settings.horizon * shares.clamp(max=1)
        return torch.column_stack([starts, aims[used.clamp(max=len(aims) - 1)]])
