"""CAVIA, second order. Zintgraf et al., "Fast Context Adaptation via Meta-Learning", ICML 2019."""

from pydantic import Field
from torch import Tensor

from baselines.blocks.adaptation import AdaptationSettings, adapt
from baselines.blocks.likelihoods import squared_error
from baselines.blocks.networks import ConditionedMLP
from benchmark.contracts import Batch, Method, Points, Shapes


class CAVIASettings(AdaptationSettings):
    inner_lr: float = Field(1.0, gt=0)
    """The rate of gradient descent on the context's mean squared error."""
    latent_size: int = Field(16, ge=1, le=8192)
    """The number of context parameters, the only ones that adapt."""


class CAVIA(Method):
    settings: CAVIASettings
    label = "CAVIA"
    capturable = True

    def __init__(self, settings: CAVIASettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.network = ConditionedMLP(
            shapes.x, settings.latent_size, *[settings.width] * settings.depth, shapes.y
        )

    def loss(self, batch: Batch) -> Tensor:
        query = batch.held_out
        return query.mean(squared_error(self.predict(batch.context, query.x), query.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Tensor:
        zeros = x.new_zeros(len(x), self.settings.latent_size, requires_grad=True)
        (z,) = adapt(lambda x, values: self.network(x, *values), [zeros], context, self.settings)
        return self.network(x, z)
