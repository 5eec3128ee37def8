"""Learned features under a ridge regression, which is fitted to each context in closed form.

After Bertinetto et al., "Meta-Learning with Differentiable Closed-Form Solvers", ICLR 2019.
"""

import torch
from pydantic import Field
from torch import Tensor, nn

from baselines.blocks.likelihoods import squared_error
from baselines.blocks.networks import MLP, NetworkSettings
from benchmark.contracts import Batch, Method, Points, Shapes


class RidgeSettings(NetworkSettings):
    features: int = Field(8, ge=1, le=1024)
    """Features that the regression may use."""


class Ridge(Method):
    settings: RidgeSettings
    label = "Ridge"

    def __init__(self, settings: RidgeSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.sizes = [shapes.y, settings.features]
        self.network = MLP(shapes.x, *[settings.width] * settings.depth, sum(self.sizes))
        self.log_penalty = nn.Parameter(torch.zeros(settings.features))

    def predict(self, context: Points, x: Tensor) -> Tensor:
        """The guess for the average task, corrected by a fit to its errors on the context."""
        guess, features = self.network(context.x).split(self.sizes, dim=-1)
        features = features * context.mask.unsqueeze(-1)  # padding must not count
        gram = features.mT @ features + self.log_penalty.exp().diag()
        weights = torch.linalg.solve(gram, features.mT @ (context.y - guess))
        guess, features = self.network(x).split(self.sizes, dim=-1)
        return guess + features @ weights

    def loss(self, batch: Batch) -> Tensor:
        query = batch.held_out
        return query.mean(squared_error(self.predict(batch.context, query.x), query.y)).mean()
