"""Scores of a mixture's gate, from its weights (points, K)."""

import torch
from torch import Tensor


def experts_in_use(gate: Tensor) -> float:
    """exp of the entropy of a gate's mean weights: from 1 if it has collapsed, to K."""
    return torch.special.entr(gate.double().mean(dim=0)).sum().exp().item()


def assignment_accuracy(gate: Tensor, groups: Tensor) -> float:
    """How often a gate picks a point's group, under the best one-to-one relabelling."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and few tasks need it

    if not gate.isfinite().all():
        return torch.nan
    counts = torch.zeros(gate.shape[-1], int(groups.max()) + 1, dtype=torch.long)
    counts.index_put_((gate.argmax(dim=-1), groups), torch.tensor(1), accumulate=True)
    return counts.numpy()[linear_sum_assignment(counts.numpy(), maximize=True)].sum() / len(groups)
