"""PEARL with the contrastive term of FCRL (Gondal et al., ICML 2021).

Wang and van Hoof (2022) say only that it adds SimCLR's term to Eq. 5. The details are ours.
"""

from typing import Any

import torch
from pydantic import Field
from torch import Tensor

from baselines.blocks.networks import MLP
from baselines.fcrl import simclr_losses
from baselines.rl.pearl import PEARL, PEARLSettings
from benchmark.rl_contracts import Spaces, Transitions


class FCRLSettings(PEARLSettings):
    contrastive_weight: float = Field(1.0, ge=0)
    """The weight of the contrastive term."""
    temperature: float = Field(0.1, gt=0)
    """Divides the cosine similarities."""
    projection_size: int = Field(64, ge=1, le=8192)
    """Dimensions of the space in which halves of contexts are compared."""


class FCRL(PEARL):
    settings: FCRLSettings
    label = "FCRL"

    def __init__(self, settings: FCRLSettings, spaces: Spaces) -> None:
        super().__init__(settings, spaces)
        size = settings.projection_size
        self.projection = MLP(settings.encoder_width, 2 * size, size)

    def infer(self, context: Transitions) -> tuple[Tensor, Tensor]:
        embeddings = self.encoder.embed(context)
        z, penalty = self.draw(self.encoder.head(embeddings), context)
        if not torch.is_grad_enabled():  # it is only acting
            return z, penalty
        # A training context is a random draw, so its two halves are random too.
        halves = torch.cat([half.mean(dim=1) for half in embeddings.chunk(2, dim=1)])
        contrast = simclr_losses(self.projection(halves), self.settings.temperature).mean()
        return z, penalty + self.settings.contrastive_weight * contrast

    def inference_groups(self) -> list[dict[str, Any]]:
        return [*super().inference_groups(), {"params": self.projection.parameters()}]
