"""Model-agnostic meta-learning with TRPO, second order. Finn, Abbeel and Levine, ICML 2017."""

from torch import Tensor
from torch.distributions import Normal

from baselines.blocks.networks import MLP
from baselines.maml import per_task_weights, run_per_task
from baselines.rl.cores.trpo import MetaTRPO, MetaTRPOSettings, gaussian_policy, initialise
from benchmark.rl_contracts import Spaces


class MAML(MetaTRPO):
    """All of the policy adapts, its noise included."""

    label = "MAML"

    def __init__(self, settings: MetaTRPOSettings, spaces: Spaces) -> None:
        super().__init__(settings, spaces)
        self.network = MLP(spaces.state, *[settings.width] * settings.depth, spaces.action)
        initialise(self.network)

    def initial(self, tasks: int) -> list[Tensor]:
        return [self.log_sd.expand(tasks, 1, -1), *per_task_weights(self.network, tasks)]

    def distribution(self, state: Tensor, values: list[Tensor]) -> Normal:
        log_sd, *weights = values
        return gaussian_policy(run_per_task(state, weights), log_sd)
