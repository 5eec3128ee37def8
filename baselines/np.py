"""Neural process. Garnelo et al., "Neural Processes", 2018."""

from torch import Tensor

from baselines.blocks.encoders import SecondEncoder, SecondEncoderSettings, SetEncoder
from baselines.blocks.likelihoods import likelihood
from baselines.blocks.networks import ConditionedMLP
from baselines.blocks.variational import BoundSettings, VariationalProcess
from benchmark.contracts import Points, Shapes


class NPSettings(BoundSettings, SecondEncoderSettings):
    pass


class NP(VariationalProcess):
    settings: NPSettings
    label = "NP"
    capturable = True

    def __init__(self, settings: NPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.likelihood = likelihood(settings, shapes)
        self.encoder = SetEncoder(settings, shapes, 2 * settings.latent_size)
        self.second = SecondEncoder(settings, shapes)
        self.decoder = ConditionedMLP(
            shapes.x, self.second.size, *[settings.width] * settings.depth, self.likelihood.size
        )

    def decode(self, context: Points, x: Tensor, z: Tensor) -> Tensor:
        return self.decoder(x, self.second.append_to(z, context))
