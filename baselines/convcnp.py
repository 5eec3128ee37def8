"""Convolutional conditional neural process. Gordon et al., ICLR 2020."""

from torch import Tensor

from baselines.blocks.grids import GridProcess, GridSettings
from baselines.blocks.likelihoods import LikelihoodSettings, likelihood
from benchmark.contracts import Batch, Points, Prediction, Shapes


class ConvCNPSettings(GridSettings, LikelihoodSettings):
    pass


class ConvCNP(GridProcess):
    settings: ConvCNPSettings
    label = "ConvCNP"
    capturable = True

    def __init__(self, settings: ConvCNPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes, likelihood(settings, shapes).size)
        self.likelihood = likelihood(settings, shapes)

    def loss(self, batch: Batch) -> Tensor:
        """Without the context: a grid can copy it, and that would swamp the other points."""
        target = batch.held_out
        outputs = self.outputs(batch.context, target.x)
        return target.mean(self.likelihood.loss(outputs, target.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Prediction:
        return self.likelihood.predict(self.outputs(context, x))
