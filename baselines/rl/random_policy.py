"""A control: actions drawn uniformly at random."""

import torch
from torch import Tensor

from benchmark.rl_contracts import Agent, Policy, Transitions


class RandomPolicy(Agent):
    label = "Random policy"

    def policy(self, context: Transitions, exploring: bool) -> Policy:
        def act(state: Tensor) -> Tensor:
            shape = (*state.shape[:-1], self.spaces.action)
            return 2 * torch.rand(shape, generator=self.noise, device=state.device) - 1

        return act
