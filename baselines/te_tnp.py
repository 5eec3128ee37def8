"""Translation equivariant transformer neural process. Ashman et al., ICML 2024.

No token sees an input. The attention of a query at x to a key at x' sees only x − x'.
"""

from functools import partial

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.distributions import Distribution, Independent, Normal
from torch.nn.functional import pad, softplus
from torch.optim import Optimizer
from torch.utils.checkpoint import checkpoint

from baselines.blocks.networks import MLP
from benchmark.contracts import Batch, Method, MethodSettings, Points, Shapes

MAX_GRADIENT_NORM = 0.5
# Every pair of points has activations of its own. These bound the pairs in memory at once.
PAIRS_IN_TRAINING, PAIRS_IN_TESTING = 1 << 17, 1 << 14


class TETNPSettings(MethodSettings):
    layers: int = Field(5, ge=1, le=64)
    """Transformer layers."""
    token_size: int = Field(128, ge=1, le=8192)
    """Dimensions of a point's token, and hidden units of the networks that act on one."""
    heads: int = Field(8, ge=1, le=256)
    """Attention heads."""
    head_size: int = Field(16, ge=1, le=1024)
    """Dimensions of each."""
    pair_width: int = Field(128, ge=1, le=8192)
    """Hidden units of the network that gives each pair of points its attention."""
    min_sd: float = Field(0.0, ge=0)
    """The floor of the likelihood's standard deviation. The original has none."""


class Layer(nn.Module):
    """αₕ = softmax ρₕ(q·k of every head, x − x'), then a feed-forward network. Norms come first."""

    def __init__(self, settings: TETNPSettings, shapes: Shapes) -> None:
        super().__init__()
        size, heads, inner = (
            settings.token_size,
            settings.heads,
            settings.heads * settings.head_size,
        )
        self.query, self.key, self.value = (nn.Linear(size, inner, bias=False) for _ in range(3))
        self.rho = MLP(heads + shapes.x, *[settings.pair_width] * 2, heads, last_bias=False)
        self.output, self.norm, self.heads = nn.Linear(inner, size), nn.LayerNorm(size), heads
        self.feed_forward = nn.Sequential(nn.LayerNorm(size), MLP(size, size, size))

    def forward(self, tokens: Tensor, x: Tensor, seen: Tensor, context: Points) -> Tensor:
        query, seen = self.by_head(self.query(self.norm(tokens))), self.norm(seen)
        key, value = self.by_head(self.key(seen)), self.by_head(self.value(seen))
        pairs = PAIRS_IN_TRAINING if self.training else PAIRS_IN_TESTING
        count, attend = max(1, pairs // context.mask.numel()), self.attend
        if self.training and count < x.shape[1]:  # the backward pass computes each part again
            attend = partial(checkpoint, attend, use_reentrant=False, preserve_rng_state=False)
        parts = zip(query.split(count, dim=2), x.split(count, dim=1), strict=True)
        found = torch.cat([attend(*part, key, value, context) for part in parts], dim=2)
        tokens = tokens + self.output(found.transpose(1, 2).flatten(2))
        return tokens + self.feed_forward(tokens)

    def attend(
        self, query: Tensor, x: Tensor, key: Tensor, value: Tensor, context: Points
    ) -> Tensor:
        """Σ α · value, as (tasks, heads, queries, head size)."""
        products = (query * query.shape[-1] ** -0.5) @ key.mT
        offsets = x.unsqueeze(2) - context.x.unsqueeze(1)
        logits = self.rho(torch.cat([products.movedim(1, -1), offsets], dim=-1)).movedim(-1, 1)
        return (logits + context.mask.log()[:, None, None]).softmax(dim=-1) @ value

    def by_head(self, projected: Tensor) -> Tensor:
        return projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)


class TETNP(Method):
    settings: TETNPSettings
    label = "TE-TNP"
    capturable = True

    def __init__(self, settings: TETNPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        size = settings.token_size
        self.embedding = MLP(shapes.y + 1, size, size, size)
        self.layers = nn.ModuleList(Layer(settings, shapes) for _ in range(settings.layers))
        self.head = MLP(size, size, size, 2 * shapes.y)

    def update(self, batch: Batch, optimizer: Optimizer) -> Tensor:
        optimizer.zero_grad()
        (loss := self.loss(batch)).backward()
        nn.utils.clip_grad_norm_(self.parameters(), MAX_GRADIENT_NORM)
        optimizer.step()
        return loss.detach()

    def loss(self, batch: Batch) -> Tensor:
        query = batch.held_out
        return -query.mean(self.predict(batch.context, query.x).log_prob(query.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Distribution:
        seen = self.embedding(pad(context.y, (0, 1)))  # (y, 0)
        blank = pad(x.new_ones(*x.shape[:2], 1), (context.y.shape[-1], 0))  # (0, 1)
        tokens = self.embedding(blank)
        for layer in self.layers:
            seen = layer(seen, context.x, seen, context)
            tokens = layer(tokens, x, seen, context)
        mean, raw_variance = self.head(tokens).chunk(2, dim=-1)
        sd = (self.settings.min_sd**2 + softplus(raw_variance)).sqrt()
        return Independent(Normal(mean, sd, validate_args=False), 1, validate_args=False)
