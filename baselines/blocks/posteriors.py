"""The posterior of a zero-mean Gaussian process, from its kernel matrices.

`c` stands for the context, `t` for the targets and `u` for inducing inputs. Leading axes are
shared: y and mask are (..., c), k_ct is (..., c, t), the prior variance k_tt is (..., t), and the
noise variance is (..., 1). Both functions give the mean and the variance (..., t) of a noisy y.
"""

from functools import partial

import torch
from torch import Tensor

JITTER = 1e-6

solve = partial(torch.linalg.solve_triangular, upper=False)


def exact_posterior(
    k_cc: Tensor, k_ct: Tensor, k_tt: Tensor, noise: Tensor, y: Tensor, mask: Tensor
) -> tuple[Tensor, Tensor]:
    """Rasmussen and Williams (2006), Algorithm 2.1. Padding is made independent of all else."""
    rows = mask.unsqueeze(-1)
    factor = cholesky(k_cc * rows * rows.mT, plus=noise)
    cross = solve(factor, k_ct * rows)
    mean = (solve(factor, y.unsqueeze(-1) * rows) * cross).sum(dim=-2)
    return mean, (k_tt - cross.square().sum(dim=-2)).clamp(min=0) + noise


def sparse_posterior(
    k_uu: Tensor, k_uc: Tensor, k_ut: Tensor, k_tt: Tensor, noise: Tensor, y: Tensor, mask: Tensor
) -> tuple[Tensor, Tensor]:
    """Titsias (AISTATS 2009), with the optimal distribution of the inducing values."""
    prior_factor = cholesky(k_uu, plus=k_uu.new_full((1,), JITTER))
    # In these features the inducing values are standard normal, and the rest is linear regression.
    context = solve(prior_factor, k_uc) * (mask / noise.sqrt()).unsqueeze(-2)
    target = solve(prior_factor, k_ut)
    factor = cholesky(context @ context.mT, plus=k_uu.new_ones(1))
    cross = solve(factor, target)
    mean = (solve(factor, context @ (y / noise.sqrt()).unsqueeze(-1)) * cross).sum(dim=-2)
    unexplained = (k_tt - target.square().sum(dim=-2)).clamp(min=0)
    return mean, unexplained + cross.square().sum(dim=-2) + noise


def cholesky(matrix: Tensor, plus: Tensor) -> Tensor:
    """Of matrix + plus × I. A failure gives NaN, so that it is recorded as divergence."""
    diagonal = plus.expand(*plus.shape[:-1], matrix.shape[-1]).diag_embed()
    factor, failed = torch.linalg.cholesky_ex(matrix + diagonal)
    return factor.masked_fill(failed.bool()[..., None, None], torch.nan)
