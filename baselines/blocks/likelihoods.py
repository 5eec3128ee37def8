"""How a network's outputs become a prediction of y, and what a wrong one costs."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor
from torch.distributions import Categorical, Distribution, Independent, MixtureSameFamily

from baselines.blocks.gaussians import gaussian
from benchmark.contracts import MethodSettings, Prediction, Shapes


class ObjectiveSettings(MethodSettings):
    loss_on_context: bool = True
    """Whether the loss covers the context points too, as in the method's own paper."""


class LikelihoodSettings(MethodSettings):
    loss: Literal["gaussian", "squared_error"] = "gaussian"
    """The Gaussian likelihood, or the squared error of the mean, as in MoE-NP's released code."""
    min_sd: float = Field(0.01, gt=0)
    """The floor of the Gaussian likelihood's standard deviation."""


def squared_error(mean: Tensor, y: Tensor) -> Tensor:
    """Per point, averaged over outputs."""
    return (mean - y).square().mean(dim=-1)


class GaussianLikelihood:
    """Reads network outputs (..., tasks, points, size) as a mean and an sd for each y."""

    def __init__(self, shapes: Shapes, min_sd: float) -> None:
        self.size = 2 * shapes.y
        self.min_sd = min_sd

    def predict(self, outputs: Tensor) -> Distribution:
        return Independent(gaussian(outputs, self.min_sd), 1, validate_args=False)

    def loss(self, outputs: Tensor, y: Tensor) -> Tensor:
        """−ln p(y), per point."""
        return -self.predict(outputs).log_prob(y)

    def mixture_loss(self, outputs: Tensor, weights: Tensor, y: Tensor) -> Tensor:
        """−Σₖ αₖ ln pₖ(y), with components on the first axis of outputs and weights."""
        return (weights * self.loss(outputs, y)).sum(dim=0)

    def mixture(self, outputs: Tensor, log_weights: Tensor) -> Prediction:
        """Σₖ αₖ pₖ(y). The weights need not be normalised."""
        choice = Categorical(logits=log_weights.movedim(0, -1), validate_args=False)
        return MixtureSameFamily(choice, self.predict(outputs.movedim(0, -2)), validate_args=False)


class SquaredError:
    """The same operations for a network that outputs only a mean."""

    def __init__(self, shapes: Shapes) -> None:
        self.size = shapes.y

    def predict(self, outputs: Tensor) -> Tensor:
        return outputs

    def loss(self, outputs: Tensor, y: Tensor) -> Tensor:
        return squared_error(outputs, y)

    def mixture_loss(self, outputs: Tensor, weights: Tensor, y: Tensor) -> Tensor:
        """The error of the blended mean, not the blend of the errors."""
        return squared_error(torch.einsum("k...,k...y->...y", weights, outputs), y)

    def mixture(self, outputs: Tensor, log_weights: Tensor) -> Prediction:
        return torch.einsum("k...,k...y->...y", log_weights.softmax(dim=0), outputs)


def likelihood(settings: LikelihoodSettings, shapes: Shapes) -> GaussianLikelihood | SquaredError:
    if settings.loss == "gaussian":
        return GaussianLikelihood(shapes, settings.min_sd)
    return SquaredError(shapes)
