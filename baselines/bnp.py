"""Bootstrapping neural process. Lee et al., "Bootstrapping Neural Processes", NeurIPS 2020."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.distributions import Distribution

from baselines.blocks.gaussians import gaussian
from baselines.cnp import CNP, CNPSettings
from benchmark.contracts import Batch, Points, Shapes


class BNPSettings(CNPSettings):
    loss: Literal["gaussian"] = "gaussian"
    """The bootstrap needs a standard deviation."""
    training_samples: int = Field(4, ge=1, le=1000)
    """Bootstrapped contexts that an update mixes."""
    test_samples: int = Field(4, ge=1, le=1000)
    """Those that a prediction mixes."""


class BNP(CNP):
    settings: BNPSettings
    label = "BNP"

    def __init__(self, settings: BNPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.adaptation = nn.Linear(self.second.size, settings.width, bias=False)

    def loss(self, batch: Batch) -> Tensor:
        """The plain CNP's NLL, plus the mixture's."""
        context, z = batch.context, self.encode(batch.context)
        target = batch.scored(self.settings.loss_on_context)
        mixture = self.mixture(context, z, target.x, self.settings.training_samples)
        return self.prediction_loss(z, target) - target.mean(mixture.log_prob(target.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Distribution:
        return self.mixture(context, self.encode(context), x, self.settings.test_samples)

    def mixture(self, context: Points, z: Tensor, x: Tensor, draws: int) -> Distribution:
        with torch.no_grad():
            bootstrapped = self.bootstrap(context, draws)
        codes = self.encode(bootstrapped).unflatten(0, (draws, -1))
        outputs = self.decoder(x, z, added=self.adaptation(codes))
        mixture = self.likelihood.mixture(outputs, outputs.new_zeros(outputs.shape[:-1]))
        assert isinstance(mixture, Distribution)
        return mixture

    def bootstrap(self, context: Points, draws: int) -> Points:
        """New contexts (draws × tasks, ...): the same inputs, with labels made from residuals."""
        # In an order of their own, so that the order in which they came decides no draw.
        order = context.pairs.sum(dim=-1).where(context.mask > 0, torch.inf).argsort(dim=1)
        x, y = (picked(each, order).repeat(draws, 1, 1) for each in (context.x, context.y))
        points = Points(x, y, context.mask.gather(1, order).repeat(draws, 1))
        pairs, residuals = self.resampled_slots(points, draws)

        resampled = Points(picked(x, pairs), picked(y, pairs), points.mask)
        fit = gaussian(self.decoder(x, self.encode(resampled)), self.settings.min_sd)
        errors = picked((y - fit.loc) / fit.scale, residuals)
        errors = errors - points.weights.unsqueeze(1) @ errors
        return Points(x, fit.loc + fit.scale * errors, points.mask)

    def resampled_slots(self, points: Points, draws: int) -> Tensor:
        """Two draws with replacement (2, draws × tasks, slots) from each task's real points.

        In testing, tasks share their lots, so a prediction does not depend on the batch around it.
        """
        tasks = len(points.x) // draws
        shape = points.slots, 2, draws, tasks if self.training else 1
        lots = torch.rand(shape, generator=self.noise, device=points.x.device).movedim(0, -1)
        lots = lots.expand(-1, -1, tasks, -1).flatten(1, 2)
        return (lots * points.mask.sum(dim=1, keepdim=True)).long()


def picked(values: Tensor, slots: Tensor) -> Tensor:
    return values.take_along_dim(slots.unsqueeze(-1), dim=1)
