"""Transformer neural process, diagonal form (TNP-D). Nguyen and Grover, ICML 2022."""

from typing import Self

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn
from torch.distributions import Distribution, Independent, Normal

from baselines.blocks.attention import Attention
from baselines.blocks.networks import MLP
from benchmark.contracts import Batch, Method, MethodSettings, Points, Shapes

EMBEDDING_LAYERS = 4


class TNPSettings(MethodSettings):
    layers: int = Field(6, ge=1, le=64)
    """Transformer layers."""
    token_size: int = Field(64, ge=1, le=8192)
    """Dimensions of a point's token."""
    heads: int = Field(4, ge=1, le=256)
    """Attention heads, which share `token_size` equally."""
    feed_forward: int = Field(128, ge=1, le=8192)
    """Hidden units of each feed-forward network."""
    min_sd: float = Field(0.0, ge=0)
    """The floor of the likelihood's standard deviation. The original has none."""

    @model_validator(mode="after")
    def check_heads(self) -> Self:
        if self.token_size % self.heads:
            raise ValueError("token_size must be a multiple of heads")
        return self


class Layer(nn.Module):
    """Tokens attend to those that are `seen`, where the mask allows it."""

    def __init__(self, settings: TNPSettings) -> None:
        super().__init__()
        self.attention = Attention(settings.token_size, settings.heads, fused=True)
        self.feed_forward = MLP(settings.token_size, settings.feed_forward, settings.token_size)
        self.norm = nn.LayerNorm(settings.token_size)

    def forward(self, tokens: Tensor, seen: Tensor, mask: Tensor) -> Tensor:
        tokens = self.attention(tokens, seen, seen, mask)
        return self.norm(tokens + self.feed_forward(tokens))


class TNP(Method):
    settings: TNPSettings
    label = "TNP"
    capturable = True

    def __init__(self, settings: TNPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.embedding = MLP(shapes.x + shapes.y, *[settings.token_size] * EMBEDDING_LAYERS)
        self.layers = nn.ModuleList(Layer(settings) for _ in range(settings.layers))
        self.head = MLP(settings.token_size, settings.feed_forward, 2 * shapes.y)

    def loss(self, batch: Batch) -> Tensor:
        query = batch.held_out
        return -query.mean(self.predict(batch.context, query.x).log_prob(query.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Distribution:
        return self.density(self.encode(context.pairs, x, context.mask.unsqueeze(1)))

    def encode(self, labelled: Tensor, x: Tensor, sees: Tensor) -> Tensor:
        """The last tokens of x. `sees` (tasks, 1 or tokens, labelled) masks their attention."""
        count = labelled.shape[1]
        blank = nn.functional.pad(x, (0, labelled.shape[-1] - x.shape[-1]))  # y = 0
        tokens = self.embedding(torch.cat([labelled, blank], dim=1))
        for layer in self.layers:
            seen = tokens[:, :count].contiguous()
            if layer is self.layers[-1]:  # nothing reads what it would make of the labelled
                tokens, sees = tokens[:, count:].contiguous(), sees[:, -x.shape[1] :]
            tokens = layer(tokens, seen, sees)
        return tokens

    def density(self, tokens: Tensor) -> Distribution:
        mean, log_sd = self.head(tokens).chunk(2, dim=-1)
        normal = Normal(mean, self.settings.min_sd + log_sd.exp(), validate_args=False)
        return Independent(normal, 1, validate_args=False)
