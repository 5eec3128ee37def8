"""Permutation-invariant encoders of a set of points (Wang and van Hoof, 2022, Eq. 10)."""

import torch
from pydantic import Field
from torch import Tensor, nn

from baselines.blocks.networks import MLP, NetworkSettings
from benchmark.contracts import Batch, Points, Shapes


class EncoderSettings(NetworkSettings):
    encoder_width: int = Field(32, ge=1, le=8192)
    """Units per hidden layer of the set encoder."""
    encoder_depth: int = Field(3, ge=1, le=64)
    """Hidden layers of the set encoder, before pooling."""
    pooled_depth: int = Field(0, ge=0, le=64)
    """Hidden layers of the set encoder, after pooling."""
    latent_size: int = Field(16, ge=1, le=8192)
    """Dimensions of z."""


class SetEncoder(nn.Module):
    """g(mean of h([x, y])), where h is an MLP, and g is linear unless `pooled_depth` is set."""

    def __init__(self, settings: EncoderSettings, shapes: Shapes, outputs: int) -> None:
        super().__init__()
        self.h = MLP(shapes.x + shapes.y, *[settings.encoder_width] * settings.encoder_depth)
        self.g_hidden = nn.ModuleList(
            nn.Linear(settings.encoder_width, settings.encoder_width)
            for _ in range(settings.pooled_depth)
        )
        self.g = nn.Linear(settings.encoder_width, outputs)

    def embed(self, points: Points) -> Tensor:
        """One embedding per point: (tasks, points, width)."""
        return self.h(points.pairs).relu()

    def pool(self, embeddings: Tensor, points: Points) -> Tensor:
        """One code per task, (tasks, outputs), from the embeddings of these points."""
        pooled = (points.weights.unsqueeze(1) @ embeddings).squeeze(1)
        for layer in self.g_hidden:
            pooled = layer(pooled).relu_()
        return self.g(pooled)

    def forward(self, points: Points) -> Tensor:
        return self.pool(self.embed(points), points)

    def context_and_target(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The codes of both sets, embedding their shared points once."""
        embeddings = self.embed(batch.target)
        of_context = self.pool(embeddings[:, : batch.context.slots], batch.context)
        return of_context, self.pool(embeddings, batch.target)


class SecondEncoderSettings(EncoderSettings):
    second_encoder: bool = False
    """Whether the decoder also gets a deterministic code of the context from another encoder."""


class SecondEncoder(nn.Module):
    """The optional deterministic path of Lee et al. (2020). `size` is that of z with its code."""

    def __init__(self, settings: SecondEncoderSettings, shapes: Shapes) -> None:
        super().__init__()
        wanted = settings.second_encoder
        self.encoder = SetEncoder(settings, shapes, settings.latent_size) if wanted else None
        self.size = settings.latent_size * (2 if wanted else 1)

    def append_to(self, z: Tensor, context: Points) -> Tensor:
        return torch.cat([z, self.encoder(context).expand_as(z)], dim=-1) if self.encoder else z
