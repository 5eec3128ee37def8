"""Checks of a task's data, so that a mistake in them is never taken for a method's divergence."""

import math
from dataclasses import replace

import torch
from torch import Tensor

from benchmark.contracts import Batch, Evaluation, Points
from benchmark.errors import UserError


class BatchInspector:
    """Makes training batches float32, with finite padding, and refuses any other gap in them."""

    def __init__(self, task: str, device: str) -> None:
        self.task = task
        self.has_seen_a_gap = torch.zeros((), dtype=torch.bool, device=device)

    def checked(self, batch: Batch) -> Batch:
        if all(map(is_plain, vars(batch).values())):
            return batch
        batch = self.cleaned(batch)
        self.report()
        return batch

    def cleaned(self, batch: Batch) -> Batch:
        """This reads no value on the host, so it can be captured. `report` tells what it saw."""
        batch = Batch(*map(with_finite_padding, vars(batch).values()))
        for points in vars(batch).values():
            self.has_seen_a_gap.logical_or_(has_a_gap(points))
        return batch

    def report(self) -> None:
        if self.has_seen_a_gap:
            raise gap_in(self.task, "training")


def checked(evaluation: Evaluation, task: str) -> Evaluation:
    if is_plain(evaluation.points):
        return evaluation
    if has_a_gap(points := with_finite_padding(evaluation.points)):
        raise gap_in(task, "held-out")
    return replace(evaluation, points=points)


def is_plain(points: Points) -> bool:
    is_float32 = points.x.dtype == points.y.dtype == points.mask.dtype == torch.float32
    return is_float32 and math.isfinite(points.x.sum().item() + points.y.sum().item())


def with_finite_padding(points: Points) -> Points:
    is_real = points.mask.unsqueeze(-1) > 0
    x, y = (
        each.where(is_real | each.isfinite(), 0) for each in (points.x.float(), points.y.float())
    )
    return Points(x, y, points.mask.float())


def has_a_gap(points: Points) -> Tensor:
    return ~points.pairs.isfinite().all()


def gap_in(task: str, kind: str) -> UserError:
    return UserError(
        f"The {kind} data of {task} hold an x or a y that is NaN or infinite. "
        "Leave that point out, or give it a mask of 0."
    )
