"""Latent bottlenecked attentive neural process. Feng et al., ICLR 2023.

A few latent vectors read the context, and the targets read only those. So the cost is linear in
the context, and that of a target does not depend on it.
"""

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.distributions import Distribution, Independent, Normal
from torch.nn.functional import gelu

from baselines.blocks.attention import Attention
from baselines.blocks.networks import MLP
from baselines.tnp import EMBEDDING_LAYERS, TNPSettings
from benchmark.contracts import Batch, Method, Points, Shapes


class LBANPSettings(TNPSettings):
    latents: int = Field(8, ge=1, le=4096)
    """Vectors in the bottleneck."""


class Block(nn.Module):
    """Attention, then a GEGLU network. Each normalises its input, and adds to what that gives."""

    def __init__(self, settings: LBANPSettings, is_cross: bool) -> None:
        super().__init__()
        size = settings.token_size
        self.norm = nn.LayerNorm(size)
        self.norm_of_set = nn.LayerNorm(size) if is_cross else None
        self.attention = Attention(size, settings.heads, fused=True)  # it ends with the next norm
        self.expand = nn.Linear(size, 2 * settings.feed_forward)
        self.contract = nn.Linear(settings.feed_forward, size)

    def forward(self, tokens: Tensor, seen: Tensor, mask: Tensor) -> Tensor:
        tokens = self.norm(tokens)
        seen = self.norm_of_set(seen) if self.norm_of_set else tokens
        tokens = self.attention(tokens, seen, seen, mask)
        values, gates = self.expand(tokens).chunk(2, dim=-1)
        return tokens + self.contract(values * gelu(gates))


class LBANP(Method):
    settings: LBANPSettings
    label = "LBANP"
    capturable = True

    def __init__(self, settings: LBANPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        size = settings.token_size
        self.context_embedding = MLP(shapes.x + shapes.y, *[size] * EMBEDDING_LAYERS)
        self.target_embedding = MLP(shapes.x, *[size] * EMBEDDING_LAYERS)
        self.latents = nn.Parameter(torch.randn(settings.latents, size))
        self.reading, self.mixing, self.querying = (
            nn.ModuleList(Block(settings, is_cross) for _ in range(settings.layers))
            for is_cross in (True, False, True)
        )
        self.head = nn.Sequential(
            nn.LayerNorm(size), MLP(size, settings.feed_forward, 2 * shapes.y)
        )

    def loss(self, batch: Batch) -> Tensor:
        query = batch.held_out
        return -query.mean(self.predict(batch.context, query.x).log_prob(query.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Distribution:
        embedded, queries = self.context_embedding(context.pairs), self.target_embedding(x)
        latents = self.latents.repeat(len(x), 1, 1)
        everything = latents.new_ones(latents.shape[:2])
        for read, mix, query in zip(self.reading, self.mixing, self.querying, strict=True):
            latents = read(latents, embedded, context.mask)
            latents = mix(latents, latents, everything)
            queries = query(queries, latents, everything)
        mean, log_sd = self.head(queries).chunk(2, dim=-1)
        normal = Normal(mean, self.settings.min_sd + log_sd.exp(), validate_args=False)
        return Independent(normal, 1, validate_args=False)
