"""Conditional neural process. Garnelo et al., "Conditional Neural Processes", ICML 2018."""

from torch import Tensor

from baselines.blocks.encoders import SecondEncoder, SecondEncoderSettings, SetEncoder
from baselines.blocks.likelihoods import LikelihoodSettings, ObjectiveSettings, likelihood
from baselines.blocks.networks import ConditionedMLP
from benchmark.contracts import Batch, Method, Points, Prediction, Shapes


class CNPSettings(ObjectiveSettings, LikelihoodSettings, SecondEncoderSettings):
    pass


class CNP(Method):
    settings: CNPSettings
    label = "CNP"
    capturable = True

    def __init__(self, settings: CNPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.likelihood = likelihood(settings, shapes)
        self.encoder = SetEncoder(settings, shapes, settings.latent_size)
        self.second = SecondEncoder(settings, shapes)
        self.decoder = ConditionedMLP(
            shapes.x, self.second.size, *[settings.width] * settings.depth, self.likelihood.size
        )

    def loss(self, batch: Batch) -> Tensor:
        target = batch.scored(self.settings.loss_on_context)
        return self.prediction_loss(self.encode(batch.context), target)

    def encode(self, context: Points) -> Tensor:
        return self.second.append_to(self.encoder(context), context)

    def prediction_loss(self, z: Tensor, target: Points) -> Tensor:
        return target.mean(self.likelihood.loss(self.decoder(target.x, z), target.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Prediction:
        return self.likelihood.predict(self.decoder(x, self.encode(context)))
