"""Function contrastive representation learning. Gondal et al., ICML 2021.

This is the form that Wang and van Hoof (2022, section 5.1) compare with: a CNP whose objective
includes SimCLR's term (Chen et al., ICML 2020). The original trains its encoder separately.
"""

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from baselines.cnp import CNP, CNPSettings
from benchmark.contracts import Batch, Points, Shapes


class FCRLSettings(CNPSettings):
    contrastive_weight: float = Field(1.0, ge=0)
    """The weight of the contrastive term."""
    temperature: float = Field(0.5, gt=0)
    """Divides the cosine similarities."""
    projection_size: int = Field(128, ge=1, le=8192)
    """Dimensions of the space in which halves are compared."""


class FCRL(CNP):
    settings: FCRLSettings
    label = "FCRL"

    def __init__(self, settings: FCRLSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        # Only training projects, so these batch statistics never reach a prediction.
        self.projection = nn.Sequential(
            nn.Linear(settings.latent_size, settings.encoder_width, bias=False),
            nn.BatchNorm1d(settings.encoder_width, track_running_stats=False),
            nn.ReLU(),
            nn.Linear(settings.encoder_width, settings.projection_size, bias=False),
            nn.BatchNorm1d(settings.projection_size, track_running_stats=False),
        )

    def loss(self, batch: Batch) -> Tensor:
        embeddings = self.encoder.embed(batch.context)
        z = self.second.append_to(self.encoder.pool(embeddings, batch.context), batch.context)
        misfit = self.prediction_loss(z, batch.scored(self.settings.loss_on_context))
        contrast = self.contrastive_loss(embeddings, batch.context)
        return misfit + self.settings.contrastive_weight * contrast

    def contrastive_loss(self, embeddings: Tensor, context: Points) -> Tensor:
        # Points arrive in random order, so even and odd slots are random halves.
        halves = [self.encoder.pool(embeddings[:, i::2], context[:, i::2]) for i in (0, 1)]
        losses = simclr_losses(self.projection(torch.cat(halves)), self.settings.temperature)
        has_two_halves = context.mask.sum(dim=1) >= 2
        return (losses.view(2, -1) * has_two_halves).mean()


def simclr_losses(views: Tensor, temperature: float) -> Tensor:
    """The loss of each view (2 × tasks, size) at finding the other half of its task."""
    unit = normalize(views, dim=-1)
    index = torch.arange(len(views), device=views.device)
    similarity = (unit @ unit.T / temperature).masked_fill(index == index[:, None], -torch.inf)
    return cross_entropy(similarity, index.roll(len(views) // 2), reduction="none")
