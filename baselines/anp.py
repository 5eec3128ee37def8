"""Attentive neural process. Kim et al., "Attentive Neural Processes", ICLR 2019.

NP's latent path, and a deterministic path on which each target attends to the context.
"""

from functools import partial
from typing import Self

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from baselines.blocks.attention import Attention
from baselines.blocks.encoders import SetEncoder
from baselines.blocks.likelihoods import likelihood
from baselines.blocks.networks import MLP, ConditionedMLP
from baselines.blocks.variational import BoundSettings, VariationalProcess
from benchmark.contracts import Batch, Points, Shapes


class ANPSettings(BoundSettings):
    heads: int = Field(8, ge=1, le=256)
    """Attention heads, which share `encoder_width` equally."""
    self_attention: bool = False
    """Whether the points of a set attend to each other, on both paths."""

    @model_validator(mode="after")
    def check_heads(self) -> Self:
        if self.encoder_width % self.heads:
            raise ValueError("encoder_width must be a multiple of heads")
        return self


class SelfAttentiveEncoder(SetEncoder):
    def __init__(self, settings: ANPSettings, shapes: Shapes, outputs: int) -> None:
        super().__init__(settings, shapes, outputs)
        self.attention = Attention(settings.encoder_width, settings.heads, fused=True)

    def embed(self, points: Points) -> Tensor:
        return self.attend(super().embed(points), points)

    def attend(self, alone: Tensor, points: Points) -> Tensor:
        return self.attention(alone, alone, alone, points.mask)

    def context_and_target(self, batch: Batch) -> tuple[Tensor, Tensor]:
        alone = super().embed(batch.target)
        of_context = self.attend(alone[:, : batch.context.slots].contiguous(), batch.context)
        of_target = self.attend(alone, batch.target)
        return self.pool(of_context, batch.context), self.pool(of_target, batch.target)


class DeterministicPath(nn.Module):
    """r*(x_C, y_C, x), as (tasks, points, width)."""

    def __init__(self, settings: ANPSettings, shapes: Shapes) -> None:
        super().__init__()
        width = settings.encoder_width
        self.value = MLP(shapes.x + shapes.y, *[width] * settings.encoder_depth)
        self.place = MLP(shapes.x, width, width)  # makes both keys and queries
        attention = partial(Attention, width, settings.heads, fused=True)
        self.self_attention = attention() if settings.self_attention else None
        self.cross_attention = attention()

    def forward(self, context: Points, x: Tensor) -> Tensor:
        values = self.value(context.pairs).relu()
        if self.self_attention:
            values = self.self_attention(values, values, values, context.mask)
        return self.cross_attention(self.place(x), self.place(context.x), values, context.mask)


class ANP(VariationalProcess):
    settings: ANPSettings
    label = "ANP"
    capturable = True

    def __init__(self, settings: ANPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.likelihood = likelihood(settings, shapes)
        encoder = SelfAttentiveEncoder if settings.self_attention else SetEncoder
        self.encoder = encoder(settings, shapes, 2 * settings.latent_size)
        self.deterministic_path = DeterministicPath(settings, shapes)
        self.decoder = ConditionedMLP(
            shapes.x + settings.encoder_width,
            settings.latent_size,
            *[settings.width] * settings.depth,
            self.likelihood.size,
        )

    def decode(self, context: Points, x: Tensor, z: Tensor) -> Tensor:
        return self.decoder(torch.cat([x, self.deterministic_path(context, x)], dim=-1), z)
