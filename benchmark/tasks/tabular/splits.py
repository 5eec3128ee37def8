"""Dividing groups into contexts and targets. The rows of one occasion always stay on one side."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import torch
from torch import Generator, Tensor

from benchmark.contracts import Batch, Points
from benchmark.tasks.tabular.groups import Indices

Split: TypeAlias = tuple[Tensor, Tensor]
"""The rows of a context in order, and those that are to be predicted from it."""

MAX_TARGETS = 1000  # of a held-out group
SLOTS_TOGETHER = 4096


@dataclass(frozen=True)
class Rows:
    """Scaled rows, x (rows, x) and y (rows, y), with the first row and the size of each group."""

    x: Tensor
    y: Tensor
    occasions: Tensor
    starts: Tensor
    sizes: Tensor

    def to(self, device: torch.device) -> "Rows":
        return Rows(*(each.to(device) for each in vars(self).values()))

    def points(self, rows: Tensor, is_real: Tensor) -> Points:
        x, y = (each[rows] * is_real.unsqueeze(-1) for each in (self.x, self.y))
        return Points(x, y, is_real.float())

    def stretches(self, groups: Tensor, skipped: Tensor, slots: int) -> tuple[Tensor, Tensor]:
        """Consecutive rows (groups, slots) after some of each group's, and which are real."""
        within = skipped.unsqueeze(1) + torch.arange(slots, device=groups.device)
        starts, sizes = (each[groups].unsqueeze(1) for each in (self.starts, self.sizes))
        return starts + within.minimum(sizes - 1), within < sizes

    def batch(self, groups: Tensor, slots: int, forecasting: bool, generator: Generator) -> Batch:
        """A context is from one to all but one of a stretch's occasions: any, or the earliest."""
        lots = torch.rand(len(groups), slots + 2, generator=generator, device=groups.device)
        skipped = (lots[:, -2] * ((self.sizes[groups] - slots).relu() + 1)).long()
        rows, is_real = self.stretches(groups, skipped, slots)
        turn = ranks(self.occasions[rows])
        count = turn[:, -1:] + 1
        if not forecasting:
            turn, order = lots.gather(1, turn).where(is_real, 2).sort(dim=1, stable=True)
            rows, turn = rows.gather(1, order), ranks(turn)
        in_context = turn <= (lots[:, -1:] * (count - 1)).long()
        target = self.points(rows, is_real)
        return Batch(target.masked(in_context), target, target.masked(~in_context)[:, 1:])

    def split(
        self, group: int, forecasting: bool, generator: Generator, share: float = 0.5
    ) -> Split:
        """A held-out group's context is a share of its occasions: any, or the earliest."""
        rows = self.starts[group] + torch.arange(int(self.sizes[group]))
        turn = self.occasions[rows] - self.occasions[rows[0]]
        count = int(turn[-1]) + 1
        if not forecasting:
            turn = torch.randperm(count, generator=generator)[turn]
        in_context = turn < max(1, int(count * share))
        context = at_most(len(rows), rows[in_context], generator)
        return context, at_most(MAX_TARGETS, rows[~in_context], generator)

    def padded(self, splits: list[Split]) -> tuple[Points, int]:
        """Groups side by side, and the number of slots of their contexts."""
        contexts, targets = (side_by_side(list(each)) for each in zip(*splits, strict=True))
        rows = torch.cat([contexts, targets], dim=1)
        return self.points(rows, rows >= 0), contexts.shape[1]


def nearest(split: Split, most: int) -> Iterator[Split]:
    """Some of the targets at a time, with the `most` rows of the context that surround them."""
    context, targets = split
    step, last = max(1, most // 4), max(0, len(context) - most)
    centres = torch.searchsorted(context, targets) // step * step + step // 2
    firsts, counts = (centres - most // 2).clamp(0, last).unique_consecutive(return_counts=True)
    for first, part in zip(firsts.tolist(), targets.split(counts.tolist()), strict=True):
        yield from ((context[first : first + most], each) for each in part.split(SLOTS_TOGETHER))


def ranks(ordered: Tensor) -> Tensor:
    """0 for the lowest value of each row, 1 for the next, and so on."""
    return (ordered.diff(dim=1, prepend=ordered[:, :1]) > 0).cumsum(dim=1)


def at_most(count: int, rows: Tensor, generator: Generator) -> Tensor:
    return rows[torch.randperm(len(rows), generator=generator)[:count]].sort().values


def side_by_side(rows: list[Tensor]) -> Tensor:
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)


def alike_in_size(sizes: Indices) -> Iterator[Indices]:
    """The places of all, in sets that need little padding and fit one call of a method."""
    order, first = np.argsort(sizes, kind="stable"), 0
    for end in range(1, len(order) + 1):
        if end == len(order) or (end + 1 - first) * sizes[order[end]] > SLOTS_TOGETHER:
            yield order[first:end]
            first = end
