"""Anytime neural process: a gated product of a Gaussian process and a neural process.

Anonymous, "Learning Neural Processes on the Fly", a double-blind submission. Tensors of both
experts put the GP first.
"""

from typing import Literal, Self

import torch
from pydantic import Field, model_validator
from torch import Generator, Tensor, nn
from torch.distributions import Distribution, Independent, Normal

from baselines.blocks.gp import GaussianProcess, GPSettings
from baselines.blocks.likelihoods import ObjectiveSettings
from baselines.blocks.networks import MLP
from benchmark.contracts import Batch, HostSettings, Method, Points, Shapes

GATE_MEMORY = 100  # updates over which the GP's weight is averaged, to judge convergence


class ATNPSettings(GPSettings, ObjectiveSettings, HostSettings):
    gate: Literal["biased", "gumbel"] = "biased"
    """The gate of Eq. 5, or the paper's baseline: an unbiased Gumbel-softmax."""
    bias_gap: float = Field(5.0, ge=-50, le=50)
    """The GP's bias in Eq. 5, less the network's."""
    gumbel_temperature: float = Field(0.5, gt=0)
    """The temperature of the Gumbel-softmax."""
    gate_encoder_width: int = Field(128, ge=1, le=8192)
    """Units in each of the gate's two hidden layers."""
    converged_below: float = Field(0.01, ge=0, lt=1)
    """Once the GP's recent mean weight is below this, it is no longer computed."""
    expert_loss: float = Field(0.0, ge=0)
    """The weight of an added NLL of the neural expert alone. The paper has none."""

    @model_validator(mode="after")
    def check_expert(self) -> Self:
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            expert, zero = self.expert_class(self, Shapes(1, 1)), torch.zeros(1, 1, 1)
            expert.noise = Generator()
            if not isinstance(expert.eval().predict(Points.of(zero, zero), zero), Distribution):
                raise ValueError(f"the expert {self.expert} gives no variance with these settings")
        return self


class Gate(nn.Module):
    """Ψ(context) + η in Eq. 5, as (tasks, 2)."""

    bias: Tensor

    def __init__(self, settings: ATNPSettings, shapes: Shapes) -> None:
        super().__init__()
        width = settings.gate_encoder_width
        self.embedding = MLP(shapes.x + shapes.y, width, width)
        self.scores = nn.Linear(width, 2)
        gap = settings.bias_gap if settings.gate == "biased" else 0.0
        self.register_buffer("bias", torch.tensor([gap, 0.0]))

    def forward(self, context: Points) -> Tensor:
        pooled = context.weights.unsqueeze(1) @ self.embedding(context.pairs).relu()
        return self.scores(pooled.squeeze(1)) + self.bias


def product(gp: Normal, network: Normal, weights: Tensor) -> Normal:
    """Eq. 3, normalised: the generalised product of experts, with weights (tasks, 2)."""
    of_gp, of_network = weights.T[..., None, None]
    gp_precision, network_precision = of_gp / gp.variance, of_network / network.variance
    precision = gp_precision + network_precision
    mean = (gp_precision * gp.mean + network_precision * network.mean) / precision
    return Normal(mean, precision.rsqrt(), validate_args=False)


class ATNP(Method):
    settings: ATNPSettings
    label = "ATNP"
    recent_gp_weight: Tensor

    def __init__(self, settings: ATNPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        # Made first, so that it starts from the weights that it has as a baseline.
        self.network = settings.expert_class(settings, shapes)
        self.gp = GaussianProcess(settings, shapes)
        self.gate = Gate(settings, shapes)
        self.register_buffer("recent_gp_weight", self.gate.bias.softmax(dim=0)[0].clone())

    @property
    def converged(self) -> bool:
        return self.recent_gp_weight.item() < self.settings.converged_below

    def loss(self, batch: Batch) -> Tensor:
        """Eq. 6, per target point."""
        target = batch.scored(self.settings.loss_on_context)
        network = self.neural_expert(batch.context, target.x)
        losses = nll(self.combine(network, batch.context, target.x), target.y)
        if self.settings.expert_loss:
            losses = losses + self.settings.expert_loss * nll(network, target.y)
        return target.mean(losses).mean()

    def predict(self, context: Points, x: Tensor) -> Distribution:
        """Eq. 4."""
        combined = self.combine(self.neural_expert(context, x), context, x)
        return Independent(combined, 1, validate_args=False)

    def neural_expert(self, context: Points, x: Tensor) -> Normal:
        """The Gaussian with its prediction's mean and variance."""
        self.network.noise = self.noise
        prediction = self.network.predict(context, x)
        assert isinstance(prediction, Distribution)
        return Normal(prediction.mean, prediction.stddev, validate_args=False)

    def combine(self, network: Normal, context: Points, x: Tensor) -> Normal:
        if self.converged:
            return network
        weights = self.weights(context)
        if self.training:
            mean_weight = weights[:, 0].detach().mean(dtype=self.recent_gp_weight.dtype)
            self.recent_gp_weight.lerp_(mean_weight, 1 / GATE_MEMORY)
        return product(self.gp(context, x), network, weights)

    def weights(self, context: Points) -> Tensor:
        """Eq. 5. In testing, the Gumbel gate gives each expert its chance of being picked."""
        scores = self.gate(context)
        if self.settings.gate == "gumbel" and self.training:
            gumbel = -torch.empty_like(scores).exponential_(generator=self.noise).log()
            scores = (scores + gumbel) / self.settings.gumbel_temperature
        return scores.softmax(dim=-1)

    def diagnose(self, context: Points, target: Points) -> dict[str, Tensor]:
        everywhere = torch.ones_like(target.mask)
        gp_weight = self.weights(context)[:, :1] * everywhere * (not self.converged)
        return {
            "gp_nll": nll(self.gp(context, target.x), target.y),
            "network_nll": nll(self.neural_expert(context, target.x), target.y),
            "gp_weight": gp_weight,
            "network_weight": 1 - gp_weight,
            "gate_converged": everywhere * self.converged,
        }


def nll(normal: Normal, y: Tensor) -> Tensor:
    return -normal.log_prob(y).sum(dim=-1)
