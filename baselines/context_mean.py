"""A control that predicts the mean of the context, wherever it is asked."""

import torch
from torch import Tensor, nn
from torch.distributions import Distribution, Independent, Normal
from torch.optim import Optimizer

from benchmark.contracts import Batch, Method, MethodSettings, Points, Shapes

MIN_VARIANCE = 1e-13  # for an output that is constant within tasks


class ContextMean(Method):
    """Its variance is that within the training tasks, widened for the error of a mean."""

    label = "Context mean"
    is_fitted_at_once = True

    def __init__(self, settings: MethodSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.variance = nn.Parameter(torch.ones(shapes.y), requires_grad=False)

    def update(self, batch: Batch, optimizer: Optimizer) -> Tensor:
        points = batch.target
        squares = (points.y - mean_of(points)).square() * points.mask.unsqueeze(-1)
        freedom = (points.mask.sum(dim=1) - 1).relu().sum()
        self.variance.copy_(squares.sum(dim=(0, 1)) / freedom + MIN_VARIANCE)
        return self.variance.mean()

    def predict(self, context: Points, x: Tensor) -> Distribution:
        variance = self.variance * (1 + 1 / context.mask.sum(dim=1))[:, None, None]
        mean = mean_of(context).expand(-1, x.shape[1], -1)
        return Independent(Normal(mean, variance.sqrt(), validate_args=False), 1)


def mean_of(points: Points) -> Tensor:
    return points.weights.unsqueeze(1) @ points.y
