"""Soft actor-critic (Haarnoja et al., ICML 2018) on states joined by a task latent z.

It is the form that PEARL uses, with a value network and a fixed entropy weight. Equation numbers
are those of Wang and van Hoof (2022).
"""

import copy
from functools import cached_property
from typing import Any

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.distributions import Normal
from torch.nn.functional import mse_loss

from baselines.blocks.gaussians import sample
from baselines.blocks.networks import MLP
from baselines.blocks.optimizers import Adam
from baselines.rl.cores.draws import draw_tasks
from baselines.rl.cores.experience import Experience, ExperienceSettings
from benchmark.rl_contracts import Agent, Policy, Simulator, Spaces, Transitions

POLICY_PENALTY = 1e-3  # on the squares of the policy's means and log sds


class SACSettings(ExperienceSettings):
    width: int = Field(300, ge=1, le=8192)
    """Units per hidden layer of the policy, the critics and the value network."""
    depth: int = Field(3, ge=1, le=64)
    """Their hidden layers."""
    lr: float = Field(3e-4, gt=0)
    """Adam's learning rate, which is constant."""
    updates: int = Field(2000, ge=1, le=10**7)
    """Updates after each collection."""
    tasks_per_update: int = Field(10, ge=1, le=4096)
    """Tasks in an update."""
    transitions_per_task: int = Field(256, ge=1, le=10**5)
    """Transitions of each that the networks are fitted to."""
    discount: float = Field(0.99, ge=0, lt=1)
    """The weight of the next state's value."""
    reward_scale: float = Field(5.0, gt=0)
    """Multiplies rewards, and so weighs them against entropy."""
    value_unit: float = Field(1.0, gt=0)
    """Multiplies the outputs of critics and value network, so that they reach large values soon."""
    target_rate: float = Field(0.005, gt=0, le=1)
    """How far the target value network moves towards the trained one in an update."""
    prior_episodes: int = Field(1, ge=1, le=1000)
    """Episodes of a held-out task that explore with z from the prior."""


class SAC(Agent):
    """A method says how z is inferred, and which z holds at a state."""

    settings: SACSettings
    capturable = True

    def __init__(self, settings: SACSettings, spaces: Spaces, latent_size: int) -> None:
        super().__init__(settings, spaces)
        self.updates = settings.updates
        inputs = spaces.state + latent_size
        self.actor = network(settings, inputs, 2 * spaces.action)
        self.critics = nn.ModuleList(network(settings, inputs + spaces.action, 1) for _ in range(2))
        self.value = network(settings, inputs, 1)
        self.target_value = copy.deepcopy(self.value).requires_grad_(False)
        self.experience = Experience(settings, spaces)

    def infer(self, context: Transitions) -> tuple[Tensor, Tensor | float]:
        """Draw z given a context (tasks, points), or from the prior if it has no points.

        Returns z, and a penalty that joins the critics' loss.
        """
        raise NotImplementedError

    def latent_at(self, state: Tensor, z: Tensor, at_random: bool) -> tuple[Tensor, Tensor | float]:
        """The latent (tasks, points, z) that holds at each state, and a penalty likewise."""
        return z.unsqueeze(1).expand(-1, state.shape[1], -1), 0.0

    def update(self) -> Tensor:
        settings, buffers = self.settings, self.experience
        tasks = draw_tasks(settings.tasks_per_update, self.spaces, self.noise)
        context = buffers.recent.sample(tasks, settings.context_size, self.noise)
        batch = buffers.replay.sample(tasks, settings.transitions_per_task, self.noise)
        critic_optimizer, actor_optimizer = self.optimizers

        critic_loss, inputs = self.critic_loss(context, batch)
        descend(critic_optimizer, critic_loss)
        actor_loss = self.actor_loss(inputs.detach())  # only the critics train the encoder
        descend(actor_optimizer, actor_loss)
        with torch.no_grad():
            pairs = zip(self.target_value.parameters(), self.value.parameters(), strict=True)
            for target, trained in pairs:
                target.lerp_(trained, settings.target_rate)
        return (critic_loss + actor_loss).detach()

    def critic_loss(self, context: Transitions, batch: Transitions) -> tuple[Tensor, Tensor]:
        """Eq. 13 for both critics, with the penalties. Also returns the inputs [s, z]."""
        z, inference_penalty = self.infer(context)
        latent, routing_penalty = self.latent_at(batch.state, z, at_random=True)
        inputs = torch.cat([batch.state, latent], dim=-1)
        target = self.critic_target(batch, z)
        first, second = (mse_loss(q, target) for q in self.action_values(inputs, batch.action))
        return first + second + inference_penalty + routing_penalty, inputs

    @torch.no_grad()
    def critic_target(self, batch: Transitions, z: Tensor) -> Tensor:
        """The reward, plus the value of what follows. Running out of time is not terminal."""
        next_latent, _ = self.latent_at(batch.next_state, z, at_random=True)
        inputs = torch.cat([batch.next_state, next_latent], dim=-1)
        future = (1 - batch.terminal) * self.in_units(self.target_value(inputs))
        return self.settings.reward_scale * batch.dense_reward + self.settings.discount * future

    def actor_loss(self, inputs: Tensor) -> Tensor:
        """Eq. 12, and the value network's fit to the soft value that it maximises."""
        normal = self.before_squashing(inputs)
        action, log_density = squashed(normal, sample(normal, self.noise))
        soft_value = torch.minimum(*self.action_values(inputs, action)) - log_density
        size = normal.loc.square().mean() + normal.scale.log().square().mean()
        value_loss = mse_loss(self.in_units(self.value(inputs)), soft_value.detach())
        return -soft_value.mean() + POLICY_PENALTY * size + value_loss

    def action_values(self, inputs: Tensor, action: Tensor) -> list[Tensor]:
        inputs = torch.cat([inputs, action], dim=-1)
        return [self.in_units(critic(inputs)) for critic in self.critics]

    def in_units(self, outputs: Tensor) -> Tensor:
        return self.settings.value_unit * outputs.squeeze(-1)

    def before_squashing(self, inputs: Tensor) -> Normal:
        mean, log_sd = self.actor(inputs).chunk(2, dim=-1)
        return Normal(mean, log_sd.clamp(-20, 2).exp(), validate_args=False)

    def collect(self, simulator: Simulator) -> None:
        self.experience.collect(simulator, self.posterior_sampling, self.noise)

    def policy(self, context: Transitions, exploring: bool) -> Policy:
        if exploring and context.mask.shape[1] < self.settings.prior_episodes:
            context = context[:, :0]
        return self.posterior_sampling(context.flat(), at_random=False)

    def posterior_sampling(self, context: Transitions, at_random: bool = True) -> Policy:
        """Act on one draw of z for a whole episode."""
        z, _ = self.infer(context)

        def act(state: Tensor) -> Tensor:
            latent, _ = self.latent_at(state, z, at_random)
            normal = self.before_squashing(torch.cat([state, latent], dim=-1))
            return (sample(normal, self.noise) if at_random else normal.loc).tanh()

        return act

    def inference_groups(self) -> list[dict[str, Any]]:
        """Adam's parameter groups for the networks that infer z."""
        return []

    @cached_property
    def optimizers(self) -> list[Adam]:
        """Made on first use, when the weights are on their device."""
        of_critics = [{"params": self.critics.parameters()}, *self.inference_groups()]
        of_actor = [{"params": [*self.actor.parameters(), *self.value.parameters()]}]
        on_gpu = self.actor.last.weight.is_cuda
        return [
            Adam(groups, self.settings.lr, fused=True, capturable=on_gpu)
            for groups in (of_critics, of_actor)
        ]

    def get_extra_state(self) -> list[dict[str, Any]]:
        return [optimizer.state_dict() for optimizer in self.optimizers]

    def set_extra_state(self, state: list[dict[str, Any]]) -> None:
        for optimizer, stored in zip(self.optimizers, state, strict=True):
            optimizer.load_state_dict(stored)


def network(settings: SACSettings, inputs: int, outputs: int) -> MLP:
    """An MLP whose outputs start near zero."""
    made = MLP(inputs, *[settings.width] * settings.depth, outputs)
    for values in made.last.parameters():
        nn.init.uniform_(values, -3e-3, 3e-3)
    return made


def squashed(normal: Normal, draw: Tensor) -> tuple[Tensor, Tensor]:
    """The action tanh(draw), and its log density."""
    action = draw.tanh()
    return action, (normal.log_prob(draw) - (1 - action.square() + 1e-6).log()).sum(dim=-1)


def descend(optimizer: Adam, loss: Tensor) -> None:
    """Gradients are computed for the optimiser's own parameters alone."""
    optimizer.zero_grad()
    loss.backward(inputs=[value for group in optimizer.param_groups for value in group["params"]])
    optimizer.step()
