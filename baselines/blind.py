"""The control: a network that never sees a context. A method that beats it has used one."""

from torch import Tensor

from baselines.blocks.likelihoods import LikelihoodSettings, likelihood
from baselines.blocks.networks import MLP, NetworkSettings
from benchmark.contracts import Batch, Method, Points, Prediction, Shapes


class BlindSettings(LikelihoodSettings, NetworkSettings):
    pass


class Blind(Method):
    settings: BlindSettings
    label = "Blind"
    capturable = True

    def __init__(self, settings: BlindSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.likelihood = likelihood(settings, shapes)
        self.network = MLP(shapes.x, *[settings.width] * settings.depth, self.likelihood.size)

    def loss(self, batch: Batch) -> Tensor:
        target = batch.target
        return target.mean(self.likelihood.loss(self.network(target.x), target.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Prediction:
        return self.likelihood.predict(self.network(x))
