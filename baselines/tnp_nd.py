"""Transformer neural process, non-diagonal form (TNP-ND). Nguyen and Grover, ICML 2022."""

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.distributions import Distribution

from baselines.blocks.chains import by_point, chain
from baselines.blocks.networks import MLP
from baselines.tnp import TNP, Layer, TNPSettings
from benchmark.contracts import Batch, Points, Shapes

PROJECTION_LAYERS = 4


class TNPNDSettings(TNPSettings):
    covariance_layers: int = Field(2, ge=1, le=64)
    """Further transformer layers, in which the targets attend to each other."""
    projection_size: int = Field(20, ge=1, le=8192)
    """Columns of H. The covariance's Cholesky factor is the lower triangle of HHᵀ."""


class TNPND(TNP):
    """A joint Gaussian over the targets, for each output."""

    settings: TNPNDSettings
    label = "TNP-ND"

    def __init__(self, settings: TNPNDSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.head = MLP(settings.token_size, settings.feed_forward, shapes.y)
        self.among_targets = nn.ModuleList(
            Layer(settings) for _ in range(settings.covariance_layers)
        )
        hidden = [settings.feed_forward] * (PROJECTION_LAYERS - 1)
        self.projection = MLP(settings.token_size, *hidden, shapes.y * settings.projection_size)

    def loss(self, batch: Batch) -> Tensor:
        query = batch.held_out
        return -query.mean(self.predict_in_turn(batch.context, query).log_prob(query.y)).mean()

    def predict_in_turn(self, context: Points, target: Points) -> Distribution:
        tokens = self.encode(context.pairs, target.x, context.mask.unsqueeze(1))
        # Padding sees itself, as a task may have no target at all.
        itself = torch.eye(target.slots, dtype=tokens.dtype, device=tokens.device)
        factor = self.factor(tokens, torch.maximum(target.mask.unsqueeze(1), itself))
        return chain(self.head(tokens).movedim(-1, 0).to(factor.dtype), factor, target)

    def predict(self, context: Points, x: Tensor) -> Distribution:
        """Each target as a set of one. In a larger set, its variance would depend on the others."""
        tokens = self.encode(context.pairs, x, context.mask.unsqueeze(1))
        alone = tokens.flatten(end_dim=1).unsqueeze(1)
        sd = self.factor(alone, alone.new_ones(len(alone), 1, 1)).view(-1, *x.shape[:2])
        return by_point(self.head(tokens).movedim(-1, 0), sd, like=x)

    def factor(self, tokens: Tensor, sees: Tensor) -> Tensor:
        """The Cholesky factor (y, tasks, targets, targets)."""
        for layer in self.among_targets:
            tokens = layer(tokens, tokens, sees)
        h = self.projection(tokens).unflatten(-1, (-1, self.settings.projection_size)).movedim(2, 0)
        floor = self.settings.min_sd * torch.eye(h.shape[2], dtype=sees.dtype, device=h.device)
        return (h @ h.mT).tril() + floor
