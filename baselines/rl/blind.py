"""The control: the same soft actor-critic, with no task latent."""

from torch import Tensor

from baselines.rl.cores.sac import SAC, SACSettings
from benchmark.rl_contracts import Spaces, Transitions


class Blind(SAC):
    label = "Blind"

    def __init__(self, settings: SACSettings, spaces: Spaces) -> None:
        super().__init__(settings, spaces, latent_size=0)

    def infer(self, context: Transitions) -> tuple[Tensor, float]:
        return context.rows.new_zeros(len(context.rows), 0), 0.0
