"""Gradient-based meta-RL: one policy-gradient step adapts, and TRPO improves what it starts from.

Finn, Abbeel and Levine, ICML 2017. Where that paper is silent, this follows CAVIA's code.
"""

import math

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence

from baselines.blocks.gaussians import sample
from baselines.rl.cores.advantages import advantages
from baselines.rl.cores.draws import draw_tasks
from baselines.rl.cores.trust_region import TrustRegionSettings, trust_region_step
from benchmark.rl_contracts import Agent, Policy, Simulator, Spaces, Transitions


class MetaTRPOSettings(TrustRegionSettings):
    width: int = Field(100, ge=1, le=8192)
    """Units per hidden layer of the policy."""
    depth: int = Field(2, ge=1, le=64)
    """Its hidden layers."""
    initial_sd: float = Field(1.0, gt=0)
    """Of the policy's noise, which is learned and does not depend on the state."""
    discount: float = Field(0.99, ge=0, le=1)
    """The weight of a reward, relative to that of a step before."""
    inner_lr: float = Field(0.1, gt=0)
    """The rate of the policy-gradient step that adapts."""
    collected_tasks: int = Field(10, ge=1, le=10_000)
    """Tasks in an iteration."""
    episodes: int = Field(20, ge=1, le=1000)
    """Episodes of each before adapting, and again after."""
    episodes_per_test_step: int = Field(20, ge=1, le=1000)
    """On a held-out task, another step begins after this many episodes."""
    dense_objective: bool = False
    """TRPO maximises the dense reward. A sparse task then teaches the policy not to explore."""


class MetaTRPO(Agent):
    """A method says which values adapt, and how they make a policy."""

    settings: MetaTRPOSettings

    def __init__(self, settings: MetaTRPOSettings, spaces: Spaces) -> None:
        super().__init__(settings, spaces)
        self.log_sd = nn.Parameter(torch.full((spaces.action,), math.log(settings.initial_sd)))
        self.collected: list[Transitions] = []

    def initial(self, tasks: int) -> list[Tensor]:
        """The values that adapt, each with a row for every task."""
        raise NotImplementedError

    def distribution(self, state: Tensor, values: list[Tensor]) -> Normal:
        """Of actions, at states (tasks, points, state)."""
        raise NotImplementedError

    def collect(self, simulator: Simulator) -> None:
        tasks = draw_tasks(self.settings.collected_tasks, self.spaces, self.noise)
        values = self.initial(len(tasks))
        before = simulator.run(tasks, self.acting(values), self.settings.episodes)
        values = self.adapt(values, before)
        after = simulator.run(tasks, self.acting(values), self.settings.episodes)
        self.collected = [before, after]

    def update(self) -> Tensor:
        before, after = self.collected
        points, inner_gains = after.flat(), self.inner_gains(before)
        reward = after.dense_reward if self.settings.dense_objective else after.reward
        gains = advantages(after, reward, self.settings.discount)

        def adapted_policy() -> Normal:
            values = self.adapt(self.initial(len(gains)), before, inner_gains)
            return self.distribution(points.state, values)

        with torch.no_grad():
            old = adapted_policy()

        def loss_and_kl() -> tuple[Tensor, Tensor]:
            new = adapted_policy()
            ratio = (new.log_prob(points.action) - old.log_prob(points.action)).sum(dim=-1).exp()
            kl = kl_divergence(old, new).mean(dim=-1)
            return -per_task(ratio * gains, points).mean(), per_task(kl, points).mean()

        return trust_region_step(loss_and_kl, list(self.parameters()), self.settings)

    def inner_gains(self, episodes: Transitions) -> Tensor:
        """Adapting sees only the reward that a held-out task gives."""
        return advantages(episodes, episodes.reward, self.settings.discount)

    def adapt(
        self, values: list[Tensor], episodes: Transitions, gains: Tensor | None = None
    ) -> list[Tensor]:
        """One policy-gradient step. While gradients are on, it is differentiable (second order)."""
        meta_training, points = torch.is_grad_enabled(), episodes.flat()
        gains = self.inner_gains(episodes) if gains is None else gains
        with torch.enable_grad():
            if not meta_training:
                values = [value.detach().requires_grad_() for value in values]
            log_density = self.distribution(points.state, values).log_prob(points.action)
            # Tasks share no row, so the gradient of the sum holds each task's own gradient.
            objective = per_task(log_density.sum(dim=-1) * gains, points).sum()
            slopes = torch.autograd.grad(objective, values, create_graph=meta_training)
        rate = self.settings.inner_lr
        return [value + rate * slope for value, slope in zip(values, slopes, strict=True)]

    def policy(self, context: Transitions, exploring: bool) -> Policy:
        tasks, episodes, _ = context.mask.shape
        values, size = self.initial(tasks), self.settings.episodes_per_test_step
        # The episodes of a step must all come from one policy, so exploring waits for the last.
        for first in range(0, episodes - (episodes % size if exploring else 0), size):
            values = self.adapt(values, context[:, first : first + size])
        if exploring:
            return self.acting(values)
        return lambda state: self.distribution(state, values).loc

    def acting(self, values: list[Tensor]) -> Policy:
        return lambda state: sample(self.distribution(state, values), self.noise)

    def get_extra_state(self) -> list[Tensor]:
        return [episodes.rows for episodes in self.collected]

    def set_extra_state(self, state: list[Tensor]) -> None:
        self.collected = [Transitions(rows.to(self.log_sd.device), self.spaces) for rows in state]


def per_task(values: Tensor, points: Transitions) -> Tensor:
    """The mean over each task's real steps."""
    return (values * points.mask).sum(dim=1) / points.mask.sum(dim=1)


def gaussian_policy(mean: Tensor, log_sd: Tensor) -> Normal:
    return Normal(mean, log_sd.clamp(min=math.log(1e-6)).exp(), validate_args=False)


def initialise(network: nn.Module) -> None:
    """Xavier's uniform weights, and no bias."""
    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
