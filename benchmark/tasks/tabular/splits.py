"""Dividing groups into contexts and targets. The rows of one occasion always stay on one side."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Generator, Tensor

from benchmark.contracts import Batch, Points
from benchmark.tasks.tabular.groups import Indices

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

    def thinned(self, groups: Tensor, slots: int, generator: Generator) -> tuple[Tensor, Tensor]:
        """Row numbers (groups, slots) in order, and which are real. A long group gives a sample."""
        sizes = self.sizes[groups].unsqueeze(1)
        slot = torch.arange(slots, device=sizes.device)
        # One row from each of equal stretches.
        first, end = (each * sizes.clamp(min=slots) // slots for each in (slot, slot + 1))
        lots = torch.rand(first.shape, generator=generator, device=sizes.device)
        within = first + (lots * (end - first)).long()
        return self.starts[groups].unsqueeze(1) + within.minimum(sizes - 1), slot < sizes

    def batch(self, groups: Tensor, slots: int, forecasting: bool, generator: Generator) -> Batch:
        """A context is from one to all but one of a group's occasions: any, or the earliest."""
        rows, is_real = self.thinned(groups, slots, generator)
        lots = torch.rand(len(groups), slots + 1, generator=generator, device=rows.device)
        turn = ranks(self.occasions[rows])
        count = turn[:, -1:] + 1
        if not forecasting:
            turn, order = lots.gather(1, turn).where(is_real, 2).sort(dim=1, stable=True)
            rows, turn = rows.gather(1, order), ranks(turn)
        in_context = turn <= (lots[:, -1:] * (count - 1)).long()
        target = self.points(rows, is_real)
        return Batch(target.masked(in_context), target, target.masked(~in_context)[:, 1:])

    def halves(
        self, group: int, most: int, forecasting: bool, generator: Generator
    ) -> tuple[Tensor, Tensor]:
        """The rows of a held-out group's context, which is half its occasions, and of the rest."""
        rows = self.starts[group] + torch.arange(int(self.sizes[group]))
        turn = self.occasions[rows] - self.occasions[rows[0]]
        count = int(turn[-1]) + 1
        if not forecasting:
            turn = torch.randperm(count, generator=generator)[turn]
        in_context = turn < max(1, count // 2)
        context, target = rows[in_context], rows[~in_context]
        return at_most(most, context, generator), at_most(MAX_TARGETS, target, generator)

    def padded(self, halves: list[tuple[Tensor, Tensor]]) -> tuple[Points, int]:
        """Groups side by side, and the number of slots of their contexts."""
        contexts, targets = (side_by_side(list(each)) for each in zip(*halves, strict=True))
        rows = torch.cat([contexts, targets], dim=1)
        return self.points(rows, rows >= 0), contexts.shape[1]


def ranks(ordered: Tensor) -> Tensor:
    """0 for the lowest value of each row, 1 for the next, and so on."""
    return (ordered.diff(dim=1, prepend=ordered[:, :1]) > 0).cumsum(dim=1)


def at_most(count: int, rows: Tensor, generator: Generator) -> Tensor:
    return rows[torch.randperm(len(rows), generator=generator)[:count]]


def side_by_side(rows: list[Tensor]) -> Tensor:
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)


def alike_in_size(sizes: Indices) -> Iterator[Indices]:
    """The places of all, in sets that need little padding and fit one call of a method."""
    order, first = np.argsort(sizes, kind="stable"), 0
    for end in range(1, len(order) + 1):
        if end == len(order) or (end + 1 - first) * sizes[order[end]] > SLOTS_TOGETHER:
            yield order[first:end]
            first = end
