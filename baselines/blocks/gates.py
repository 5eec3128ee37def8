"""The gate of a mixture of expert neural processes (Wang and van Hoof, 2022, Eq. 11)."""

from pydantic import Field
from torch import Generator, Tensor, nn

from baselines.blocks.networks import MLP, ConditionedMLP
from benchmark.contracts import Settings


class GateSettings(Settings):
    experts: int = Field(3, ge=1, le=100)
    """K, the number of expert latent variables."""
    gate_width: int = Field(32, ge=1, le=8192)
    """Units per hidden layer of each gate."""
    gate_depth: int = Field(3, ge=1, le=64)
    """Hidden layers of each gate."""
    temperature: float = Field(0.1, gt=0)
    """t in Eq. 11."""
    gates_see_z: bool = True
    """If false, as in the released code, the gates route a point without knowing its task."""


class Gate(nn.Module):
    """One scorer serves every expert, so permuting z permutes the weights."""

    def __init__(self, settings: GateSettings, inputs: int, latent_size: int) -> None:
        super().__init__()
        self.settings = settings
        hidden = [settings.gate_width] * settings.gate_depth
        self.scorer = (
            # A last bias would shift all scores alike, which the softmax ignores.
            ConditionedMLP(inputs, latent_size, *hidden, 1, last_bias=False)
            if settings.gates_see_z
            else MLP(inputs, *hidden, settings.experts)
        )

    def forward(self, inputs: Tensor, z: Tensor, noise: Generator | None = None) -> Tensor:
        """ln α (..., K, tasks, points) from inputs (tasks, points, n) and z (..., K, tasks, z).

        With a generator, Gumbel noise is added to the scores before the temperature divides them.
        """
        if self.settings.gates_see_z:
            scores = self.scorer(inputs, z).squeeze(-1)
        else:
            scores = self.scorer(inputs).movedim(-1, 0).expand(*z.shape[:-1], -1)
        if noise is not None:
            scores = scores - scores.new_empty(scores.shape).exponential_(generator=noise).log()
        return (scores / self.settings.temperature).log_softmax(dim=-3)
