"""PEARL. Rakelly et al., "Efficient Off-Policy Meta-RL via Probabilistic Context Variables".

ICML 2019. The loss is Eq. 5 of Wang and van Hoof (2022).
"""

from typing import Any

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import softplus

from baselines.blocks.gaussians import sample
from baselines.blocks.networks import MLP
from baselines.rl.cores.sac import SAC, SACSettings
from benchmark.rl_contracts import Spaces, Transitions


class PEARLSettings(SACSettings):
    latent_size: int = Field(5, ge=1, le=8192)
    """Dimensions of z."""
    encoder_width: int = Field(200, ge=1, le=8192)
    """Units per hidden layer of the context encoder."""
    encoder_depth: int = Field(3, ge=1, le=64)
    """Its hidden layers."""
    variance_unit: float = Field(1.0, gt=0)
    """Multiplies each transition's variance, so that a product of many can be as wide as p(z)."""
    kl_weight: float = Field(0.1, ge=0)
    """β, on the KL from z's posterior to its prior, summed over the tasks of an update."""
    context_next_state: bool = False
    """Whether contexts hold the next state, as in PEARL's paper. In its code they do not."""


class ContextEncoder(nn.Module):
    def __init__(self, settings: PEARLSettings, spaces: Spaces, outputs: int) -> None:
        super().__init__()
        hidden = [settings.encoder_width] * settings.encoder_depth
        self.sees_next_state = settings.context_next_state
        states = 2 if self.sees_next_state else 1
        self.body = MLP(states * spaces.state + spaces.action + 1, *hidden)
        self.head = nn.Linear(settings.encoder_width, outputs)

    def embed(self, context: Transitions) -> Tensor:
        seen = [context.state, context.action, context.reward.unsqueeze(-1)]
        if self.sees_next_state:
            seen.append(context.next_state)
        return self.body(torch.cat(seen, dim=-1)).relu()

    def forward(self, context: Transitions) -> Tensor:
        """What each transition says of z: (tasks, points, outputs)."""
        return self.head(self.embed(context))


class PEARL(SAC):
    settings: PEARLSettings
    label = "PEARL"

    def __init__(self, settings: PEARLSettings, spaces: Spaces) -> None:
        super().__init__(settings, spaces, settings.latent_size)
        self.encoder = ContextEncoder(settings, spaces, 2 * settings.latent_size)

    def infer(self, context: Transitions) -> tuple[Tensor, Tensor]:
        return self.draw(self.encoder(context), context)

    def draw(self, factors: Tensor, context: Transitions) -> tuple[Tensor, Tensor]:
        posterior = product_of_gaussians(factors, context.mask, self.settings.variance_unit)
        return sample(posterior, self.noise), self.settings.kl_weight * kl_to_prior(posterior)

    def inference_groups(self) -> list[dict[str, Any]]:
        return [{"params": self.encoder.parameters()}]


def product_of_gaussians(factors: Tensor, mask: Tensor, variance_unit: float) -> Normal:
    """q(z | context) from a mean and a raw variance (..., tasks, points, 2z) for each transition.

    The prior is not a factor, but it is the belief when there is none.
    """
    mean, raw_variance = factors.chunk(2, dim=-1)
    if not mask.shape[1]:
        return standard_normal(like=mean.sum(dim=-2))
    precision = mask.unsqueeze(-1) / (variance_unit * softplus(raw_variance)).clamp(min=1e-7)
    total = precision.sum(dim=-2)
    return Normal((precision * mean).sum(dim=-2) / total, total.rsqrt(), validate_args=False)


def standard_normal(like: Tensor) -> Normal:
    return Normal(torch.zeros_like(like), torch.ones_like(like), validate_args=False)


def kl_to_prior(posterior: Normal) -> Tensor:
    return kl_divergence(posterior, standard_normal(like=posterior.loc)).sum()
