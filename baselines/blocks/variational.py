"""Training and prediction with one Gaussian latent variable per task, as in NP and ANP.

Equation numbers are those of Wang and van Hoof, NeurIPS 2022.
"""

import math

from pydantic import Field
from torch import Tensor
from torch.distributions import Normal, kl_divergence

from baselines.blocks.encoders import EncoderSettings, SetEncoder
from baselines.blocks.gaussians import bounded_latent, latent, sample, sample_for_prediction
from baselines.blocks.likelihoods import (
    GaussianLikelihood,
    LikelihoodSettings,
    ObjectiveSettings,
    SquaredError,
)
from benchmark.contracts import Batch, Method, Points, Prediction


class LatentSettings(ObjectiveSettings, LikelihoodSettings, EncoderSettings):
    test_samples: int = Field(4, ge=1, le=1000)
    """Draws of z that a prediction mixes."""


class BoundSettings(LatentSettings):
    importance_samples: int = Field(1, ge=1, le=1000)
    """Draws of z in training. One gives the ELBO, and more the importance-weighted bound."""
    bounded_latent_sd: bool = False
    """If true, the sd of z lies in [0.1, 1], as in DeepMind's code. If not, it starts near 0.05."""


class VariationalProcess(Method):
    """A subclass makes `encoder` and `likelihood`, and defines `decode`."""

    settings: BoundSettings
    encoder: SetEncoder
    likelihood: GaussianLikelihood | SquaredError

    def decode(self, context: Points, x: Tensor, z: Tensor) -> Tensor:
        """The likelihood's inputs (..., tasks, points, size) for draws of z (..., tasks, z)."""
        raise NotImplementedError

    def latent(self, code: Tensor) -> Normal:
        return bounded_latent(code) if self.settings.bounded_latent_sd else latent(code)

    def loss(self, batch: Batch) -> Tensor:
        """The negative of a lower bound on ln p(target | context), per target point."""
        target, draws = (
            batch.scored(self.settings.loss_on_context),
            self.settings.importance_samples,
        )
        prior, posterior = map(self.latent, self.encoder.context_and_target(batch))
        z = sample(posterior.expand((draws, *posterior.batch_shape)), self.noise)
        outputs = self.decode(batch.context, target.x, z)
        misfit = target.mean(self.likelihood.loss(outputs, target.y))
        points = target.mask.sum(dim=1)
        if draws == 1:  # Eq. 4
            return (misfit + kl_divergence(posterior, prior).sum(dim=-1) / points).mean()
        # The importance-weighted bound of Burda, Grosse and Salakhutdinov, ICLR 2016.
        log_weights = (prior.log_prob(z) - posterior.log_prob(z)).sum(dim=-1) - points * misfit
        return ((math.log(draws) - log_weights.logsumexp(dim=0)) / points).mean()

    def predict(self, context: Points, x: Tensor) -> Prediction:
        """Eq. 1, as an equal mixture over draws of z."""
        prior = self.latent(self.encoder(context))
        z = sample_for_prediction(prior, self.settings.test_samples, self.noise)
        outputs = self.decode(context, x, z)
        return self.likelihood.mixture(outputs, outputs.new_zeros(outputs.shape[:-1]))
