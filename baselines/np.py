"""Neural process. Garnelo et al., "Neural Processes", 2018.

Equation numbers are those of Wang and van Hoof, NeurIPS 2022.
"""

from pydantic import Field
from torch import Tensor
from torch.distributions import kl_divergence

from baselines.blocks.encoders import EncoderSettings, SetEncoder
from baselines.blocks.gaussians import latent, sample, sample_for_prediction
from baselines.blocks.likelihoods import LikelihoodSettings, likelihood
from baselines.blocks.networks import ConditionedMLP
from benchmark.contracts import Batch, Method, Points, Prediction, Shapes


class NPSettings(LikelihoodSettings, EncoderSettings):
    test_samples: int = Field(4, ge=1, le=1000)
    """Draws of z that a prediction mixes."""


class NP(Method):
    settings: NPSettings
    label = "NP"
    capturable = True

    def __init__(self, settings: NPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.likelihood = likelihood(settings, shapes)
        self.encoder = SetEncoder(settings, shapes, 2 * settings.latent_size)
        self.decoder = ConditionedMLP(
            shapes.x, settings.latent_size, *[settings.width] * settings.depth, self.likelihood.size
        )

    def loss(self, batch: Batch) -> Tensor:
        """The negative ELBO of Eq. 4, per target point."""
        target = batch.target
        prior, posterior = map(latent, self.encoder.context_and_target(batch))
        outputs = self.decoder(target.x, sample(posterior, self.noise))
        misfit = target.mean(self.likelihood.loss(outputs, target.y))
        kl = kl_divergence(posterior, prior).sum(dim=-1)
        return (misfit + kl / target.mask.sum(dim=1)).mean()

    def predict(self, context: Points, x: Tensor) -> Prediction:
        """Eq. 1, as an equal mixture over draws of z."""
        prior = latent(self.encoder(context))
        z = sample_for_prediction(prior, self.settings.test_samples, self.noise)
        outputs = self.decoder(x, z)
        return self.likelihood.mixture(outputs, outputs.new_zeros(outputs.shape[:-1]))
