"""CAVIA with TRPO. Zintgraf et al., "Fast Context Adaptation via Meta-Learning", ICML 2019."""

from pydantic import Field
from torch import Tensor
from torch.distributions import Normal

from baselines.blocks.networks import ConditionedMLP
from baselines.rl.cores.trpo import MetaTRPO, MetaTRPOSettings, gaussian_policy, initialise
from benchmark.rl_contracts import Spaces


class CAVIASettings(MetaTRPOSettings):
    inner_lr: float = Field(1.0, gt=0)
    """The rate of the policy-gradient step that adapts."""
    latent_size: int = Field(5, ge=1, le=8192)
    """The number of context parameters, the only ones that adapt."""


class CAVIA(MetaTRPO):
    settings: CAVIASettings
    label = "CAVIA"

    def __init__(self, settings: CAVIASettings, spaces: Spaces) -> None:
        super().__init__(settings, spaces)
        hidden = [settings.width] * settings.depth
        self.network = ConditionedMLP(spaces.state, settings.latent_size, *hidden, spaces.action)
        initialise(self.network)

    def initial(self, tasks: int) -> list[Tensor]:
        return [self.log_sd.new_zeros(tasks, self.settings.latent_size, requires_grad=True)]

    def distribution(self, state: Tensor, values: list[Tensor]) -> Normal:
        return gaussian_policy(self.network(state, *values), self.log_sd)
