"""Advantages over a linear baseline (Duan et al., ICML 2016)."""

import torch
from torch import Tensor

from benchmark.rl_contracts import Transitions

RIDGE = 1e-5


def advantages(episodes: Transitions, reward: Tensor, discount: float) -> Tensor:
    """Discounted return less its baseline, standardised within each task: (tasks, points)."""
    mask = episodes.flat().mask.double()
    returns = discounted(reward.double(), discount).flatten(1)
    residuals = returns - linear_baseline(episodes, returns)
    weights = mask / mask.sum(dim=1, keepdim=True)
    centred = mask * (residuals - (weights * residuals).sum(dim=1, keepdim=True))
    sd = (weights * centred.square()).sum(dim=1, keepdim=True).sqrt()
    return (centred / (sd + 1e-8)).to(reward.dtype)


def discounted(reward: Tensor, discount: float) -> Tensor:
    """The return from each step onwards, along the last axis."""
    step = torch.arange(reward.shape[-1], device=reward.device, dtype=reward.dtype)
    return reward @ (discount ** (step.unsqueeze(1) - step)).tril()


def linear_baseline(episodes: Transitions, returns: Tensor) -> Tensor:
    """Each task's ridge regression of returns on the state, its square, and a cubic in time."""
    state, mask = episodes.state.double(), episodes.mask.double().unsqueeze(-1)
    time = (mask.cumsum(dim=2) - 1) / 100
    powers = time ** torch.arange(4, device=time.device)
    features = (mask * torch.cat([state, state.square(), powers], dim=-1)).flatten(1, 2)
    ridge = RIDGE * torch.eye(features.shape[-1]).to(features)
    moments = features.mT @ returns.unsqueeze(-1)
    coefficients, _ = torch.linalg.solve_ex(features.mT @ features + ridge, moments)
    return (features @ coefficients).squeeze(-1)
