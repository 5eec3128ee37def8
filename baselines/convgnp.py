"""Convolutional Gaussian neural process: ConvCNP's network, with a joint Gaussian over the targets.

Markou et al., "Practical Conditional Neural Processes Via Tractable Dependent Predictions", ICLR
2022. For each output, y ~ N(μ, FFᵀ + diag(σ²)), and the network gives a target's row of F.
"""

import torch
from pydantic import Field
from torch import Tensor
from torch.distributions import Distribution
from torch.nn.functional import softplus

from baselines.blocks.chains import by_point, gaussian_chain
from baselines.blocks.grids import GridProcess, GridSettings
from benchmark.contracts import Batch, Points, Shapes


class ConvGNPSettings(GridSettings):
    rank: int = Field(64, ge=1, le=4096)
    """Columns of F."""
    min_sd: float = Field(0.01, gt=0)
    """The floor of the noise's standard deviation."""


class ConvGNP(GridProcess):
    settings: ConvGNPSettings
    label = "ConvGNP"

    def __init__(self, settings: ConvGNPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes, shapes.y * (2 + settings.rank))

    def loss(self, batch: Batch) -> Tensor:
        """The negative joint log-density, per target."""
        query = batch.held_out
        return -query.mean(self.predict_in_turn(batch.context, query).log_prob(query.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Distribution:
        mean, noise, basis = self.gaussian(context, x)
        return by_point(mean, (noise + basis.square().sum(dim=-1)).sqrt(), like=x)

    def predict_in_turn(self, context: Points, target: Points) -> Distribution:
        mean, noise, basis = (each.double() for each in self.gaussian(context, target.x))
        return gaussian_chain(mean, basis @ basis.mT, noise, target)

    def gaussian(self, context: Points, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """μ and σ² (y, tasks, points), and F (y, tasks, points, rank)."""
        rank = self.settings.rank
        outputs = self.outputs(context, x).unflatten(-1, (-1, 2 + rank)).movedim(2, 0)
        mean, raw_noise, basis = torch.split(outputs, [1, 1, rank], dim=-1)
        # The authors' code divides F by its rank, and not by the root of it.
        return mean[..., 0], self.settings.min_sd**2 + softplus(raw_noise[..., 0]), basis / rank
