"""How PEARL gathers experience, and the two buffers that it keeps it in."""

from collections.abc import Callable

import torch
from pydantic import Field
from torch import Generator, Tensor, nn

from baselines.rl.cores.buffers import Buffers
from baselines.rl.cores.draws import draw_tasks
from benchmark.contracts import Settings
from benchmark.rl_contracts import Policy, Simulator, Spaces, Transitions


class ExperienceSettings(Settings):
    initial_steps: int = Field(2000, ge=1, le=10**6)
    """Steps of every task before training. Like the quotas below, it is met by whole episodes."""
    collected_tasks: int = Field(10, ge=1, le=10_000)
    """Tasks that an iteration collects from."""
    prior_steps: int = Field(500, ge=1, le=10**6)
    """Steps of each with z from the prior, for both buffers."""
    posterior_steps: int = Field(0, ge=0, le=10**6)
    """Steps of each with z from the posterior, for both buffers."""
    extra_steps: int = Field(700, ge=0, le=10**6)
    """Further steps with z from the posterior, which never serve as context."""
    capacity: int = Field(150_000, ge=1, le=10**7)
    """Transitions of each task that the replay buffer holds."""
    context_size: int = Field(400, ge=2, le=10**5)
    """Transitions in a training context."""


class Experience(nn.Module):
    """Critics learn from `replay`. Contexts come from `recent`, a task's latest collection."""

    def __init__(self, settings: ExperienceSettings, spaces: Spaces) -> None:
        super().__init__()
        self.settings, self.spaces = settings, spaces
        quota = max(settings.initial_steps, settings.prior_steps + settings.posterior_steps)
        self.recent = Buffers(spaces, quota + 2 * spaces.horizon)
        self.replay = Buffers(spaces, settings.capacity)

    def collect(
        self, simulator: Simulator, policy_for: Callable[[Transitions], Policy], noise: Generator
    ) -> None:
        """One iteration. `policy_for` draws z from the prior when its context is empty."""
        settings, both = self.settings, [self.replay, self.recent]

        def phase(tasks: Tensor, quota: int, buffers: list[Buffers], informed: bool) -> None:
            left = torch.full_like(tasks, quota)
            context_size = 0  # an informed phase too begins with an episode from the prior
            while left.any():
                # An episode waits for another only if it is to learn from it.
                episodes = left.clamp(max=1) if informed else -(-left // self.spaces.horizon)
                place = torch.repeat_interleave(episodes)
                context = self.recent.sample(tasks[place], context_size, noise)
                found = simulator.run(tasks[place], policy_for(context)).flat()
                for buffer in buffers:
                    buffer.add(tasks[place], found)
                left = left.index_add(0, place, -found.mask.sum(dim=1).long()).clamp(min=0)
                context_size = settings.context_size if informed else 0

        if not self.replay.written.any():
            everyone = torch.arange(self.spaces.training_tasks, device=noise.device)
            phase(everyone, settings.initial_steps, both, informed=False)
        tasks = draw_tasks(settings.collected_tasks, self.spaces, noise)
        self.recent.clear(tasks)
        phase(tasks, settings.prior_steps, both, informed=False)
        phase(tasks, settings.posterior_steps, both, informed=True)
        phase(tasks, settings.extra_steps, [self.replay], informed=True)
