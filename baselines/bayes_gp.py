"""The Bayes-optimal prediction of the RBF curves that `gp_curves` trains on.

It knows the noise, and the uniform ranges of the length scale and the scale, but not a curve's own
values as the oracle does. So it is the best that any learner of those curves can reach.
"""

import math

import torch

from baselines.gp import GP, Nodes, Spectrum
from benchmark.contracts import MethodSettings, Task

LENGTH_SCALES, SCALES, NOISE_SD = (0.1, 0.6), (0.1, 1.0), 0.02
KNOWN = {"length_scales": LENGTH_SCALES, "scales": SCALES, "stepped": False}
SCALE_NODES = 32


class BayesGP(GP):
    settings: MethodSettings  # type: ignore[assignment]
    label = "Bayes GP"
    log_lengths = (math.log(LENGTH_SCALES[0]), math.log(LENGTH_SCALES[1]))
    grids = (6, 12)

    @classmethod
    def objection(cls, task: Task) -> str | None:
        is_known = all(getattr(task.settings, name, None) == value for name, value in KNOWN.items())
        return None if is_known else "it knows only the usual ranges of gp_curves"

    def nodes(self, spectrum: Spectrum) -> Nodes:
        edges = torch.linspace(math.log(SCALES[0]), math.log(SCALES[1]), SCALE_NODES + 1).to(
            spectrum.y
        )
        variance = (edges[:-1] + edges[1:]).exp()
        misfit, volume = spectrum.misfit_and_volume(NOISE_SD**2 / variance)
        count = spectrum.is_real.sum(dim=-1, keepdim=True)
        log_likelihood = -(misfit / variance + count * variance.log() + volume) / 2
        # The nodes are even in the logarithms, in which a uniform density grows with the value.
        log_prior = spectrum.log_length.unsqueeze(-1) + variance.log() / 2
        noise = torch.full_like(variance, NOISE_SD**2)
        return Nodes(*torch.broadcast_tensors(log_likelihood + log_prior, variance, noise))
