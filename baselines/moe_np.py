"""Mixture of expert neural processes.

Wang and van Hoof, "Learning Expressive Meta-Representations with Mixture of Expert Neural
Processes", NeurIPS 2022. Tensors put the K experts just before the tasks.
"""

import math
from typing import cast

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.distributions import kl_divergence

from baselines.blocks.encoders import SetEncoder
from baselines.blocks.gates import Gate, GateSettings
from baselines.blocks.gaussians import latent, sample, sample_for_prediction
from baselines.blocks.likelihoods import likelihood
from baselines.blocks.networks import ConditionedMLP
from baselines.blocks.variational import LatentSettings
from benchmark.contracts import Batch, Method, Points, Prediction, Shapes


class MoENPSettings(GateSettings, LatentSettings):
    stochastic_experts: bool = True
    """If false, as in the released code, z is a function of the context and has no KL term."""
    gate_warm_up: float = Field(0.0, ge=0, le=1)
    """The share of the steps over which the weight of the gate's KL term rises from 0 to 1."""
    gumbel_noise: bool = False
    """Whether training adds Gumbel noise to both gates' scores, as the released code does."""
    one_gate: bool = False
    """If true, as the released scripts default to, p alone weighs the experts in training too,
    and the KL term draws it towards equal weights."""


class MoENP(Method):
    settings: MoENPSettings
    label = "MoE-NP"
    capturable = True
    is_gated = True

    def __init__(self, settings: MoENPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.likelihood = likelihood(settings, shapes)
        code_size = settings.latent_size * (2 if settings.stochastic_experts else 1)
        encoders = [SetEncoder(settings, shapes, code_size) for _ in range(settings.experts)]
        self.encoders = cast(list[SetEncoder], nn.ModuleList(encoders))
        self.decoder = ConditionedMLP(
            shapes.x, settings.latent_size, *[settings.width] * settings.depth, self.likelihood.size
        )
        if not settings.one_gate:
            self.posterior_gate = Gate(settings, shapes.x + shapes.y, settings.latent_size)
        self.prior_gate = Gate(settings, shapes.x, settings.latent_size)

    def loss(self, batch: Batch) -> Tensor:
        """Eq. 8, the one-sample estimate of the negative ELBO of Eq. 7."""
        target = batch.scored(self.settings.loss_on_context)
        z, expert_kl = self.infer_experts(batch)
        log_q, log_p = self.training_gates(target, z)
        q = log_q.exp()
        misfit = self.likelihood.mixture_loss(self.decoder(target.x, z), q, target.y)
        gate_kl = (q * (log_q - log_p)).sum(dim=0)
        if self.settings.gate_warm_up:
            warmth = torch.as_tensor(self.share_trained / self.settings.gate_warm_up)
            gate_kl = warmth.clamp(max=1) * gate_kl
        return (target.mean(misfit + gate_kl) + expert_kl / target.mask.sum(dim=1)).mean()

    def training_gates(self, target: Points, z: Tensor) -> tuple[Tensor, Tensor | float]:
        """ln of the weights that the loss gives the experts, and of those they are drawn to."""
        noise = self.noise if self.settings.gumbel_noise else None
        if self.settings.one_gate:
            return self.prior_gate(target.x, z, noise), -math.log(self.settings.experts)
        return self.posterior_gate(target.pairs, z, noise), self.prior_gate(target.x, z, noise)

    def infer_experts(self, batch: Batch) -> tuple[Tensor, Tensor | float]:
        """Draw z (K, tasks, z) for training, with Σₖ KL[q(zₖ | target) ‖ q(zₖ | context)]."""
        if not self.settings.stochastic_experts:
            return self.encode(batch.context), 0.0
        codes = [encoder.context_and_target(batch) for encoder in self.encoders]
        prior, posterior = (latent(torch.stack(of_set)) for of_set in zip(*codes, strict=True))
        return sample(posterior, self.noise), kl_divergence(posterior, prior).sum(dim=(0, -1))

    def encode(self, points: Points) -> Tensor:
        """Eq. 10, for each expert."""
        return torch.stack([encoder(points) for encoder in self.encoders])

    def draw_experts(self, context: Points) -> Tensor:
        """Draw z (samples, K, tasks, z) for prediction."""
        codes = self.encode(context)
        if not self.settings.stochastic_experts:
            return codes.unsqueeze(0)
        return sample_for_prediction(latent(codes), self.settings.test_samples, self.noise)

    def predict(self, context: Points, x: Tensor) -> Prediction:
        """Eq. 9, mixed equally over the draws of z."""
        z = self.draw_experts(context)
        outputs, log_p = self.decoder(x, z), self.prior_gate(x, z)
        return self.likelihood.mixture(outputs.flatten(0, 1), log_p.flatten(0, 1))

    def diagnose(self, context: Points, target: Points) -> dict[str, Tensor]:
        """Both gates (tasks, points, K) and each expert's prediction (tasks, points, K, y)."""
        z = self.draw_experts(context)
        log_p = self.prior_gate(target.x, z)
        log_q = log_p if self.settings.one_gate else self.posterior_gate(target.pairs, z)
        found = {"prior_gate": log_p.exp().mean(dim=0), "posterior_gate": log_q.exp().mean(dim=0)}
        experts = self.likelihood.mixture(self.decoder(target.x, z), log_p)
        if isinstance(experts, Tensor):
            found["expert_mean"] = experts
        else:
            found |= {"expert_mean": experts.mean, "expert_sd": experts.stddev}
        return {name: values.movedim(0, 2) for name, values in found.items()}
