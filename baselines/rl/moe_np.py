"""Mixture of expert neural processes, for meta-RL. Wang and van Hoof, NeurIPS 2022, Eq. 12 to 14.

Each of K encoders infers its own z from the context, and a gate picks one of them at each state.
"""

import math
from typing import Any

import torch
from pydantic import Field
from torch import Tensor, nn

from baselines.blocks.gates import Gate, GateSettings
from baselines.blocks.gaussians import sample
from baselines.rl.cores.sac import SAC
from baselines.rl.pearl import ContextEncoder, PEARLSettings, kl_to_prior, product_of_gaussians
from benchmark.rl_contracts import Spaces, Transitions


class MoENPSettings(GateSettings, PEARLSettings):
    gate_lr: float = Field(1e-3, gt=0)
    """Adam's learning rate for the gate."""
    gate_kl_weight: float = Field(1.0, ge=0)
    """β₁ in Eq. 14, where `kl_weight` is β₀."""
    stochastic_experts: bool = True
    """If false, as in Figure 9, z is a mean over the context, and Eq. 14 is dropped."""


class MoENP(SAC):
    settings: MoENPSettings
    label = "MoE-NP"
    is_gated = True

    def __init__(self, settings: MoENPSettings, spaces: Spaces) -> None:
        super().__init__(settings, spaces, settings.latent_size)
        outputs = settings.latent_size * (2 if settings.stochastic_experts else 1)
        self.encoders = nn.ModuleList(
            ContextEncoder(settings, spaces, outputs) for _ in range(settings.experts)
        )
        self.gate = Gate(settings, spaces.state, settings.latent_size)

    def infer(self, context: Transitions) -> tuple[Tensor, Tensor | float]:
        """z (K, tasks, z), and the second term of Eq. 14."""
        outputs = torch.stack([encoder(context) for encoder in self.encoders])
        if not self.settings.stochastic_experts:
            weights = context.mask / context.mask.sum(dim=1, keepdim=True)
            return (weights.unsqueeze(-1) * outputs).sum(dim=-2), 0.0
        posterior = product_of_gaussians(outputs, context.mask, self.settings.variance_unit)
        return sample(posterior, self.noise), self.settings.kl_weight * kl_to_prior(posterior)

    def latent_at(self, state: Tensor, z: Tensor, at_random: bool) -> tuple[Tensor, Tensor | float]:
        """The z of an expert e ~ q(e | s, z), or of the likeliest; and the first term of Eq. 14."""
        log_q = self.gate(state, z)  # (K, tasks, points)
        q = log_q.exp()
        # Of independent exponential clocks with rates q, the k-th rings first with chance qₖ.
        race = q / torch.empty_like(q).exponential_(generator=self.noise) if at_random else q
        chosen = torch.zeros_like(q).scatter_(0, race.max(dim=0, keepdim=True).indices, 1.0)
        straight_through = chosen + q - q.detach()
        latent = straight_through.permute(1, 2, 0) @ z.transpose(0, 1)
        if not self.settings.stochastic_experts:
            return latent, 0.0
        kl_to_uniform = (q * (log_q + math.log(len(q)))).sum(dim=0).mean()
        return latent, self.settings.gate_kl_weight * kl_to_uniform

    def diagnose(self, context: Transitions, episode: Transitions) -> dict[str, Tensor]:
        z, _ = self.infer(context.flat())
        return {"prior_gate": self.gate(episode.state, z).exp().movedim(0, -1)}

    def inference_groups(self) -> list[dict[str, Any]]:
        return [
            {"params": self.encoders.parameters()},
            {"params": self.gate.parameters(), "lr": self.settings.gate_lr},
        ]
