"""Splitting and joining held-out tasks, so that each call of `predict` has about the same size."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import torch

from benchmark.contracts import Evaluation, Points
from benchmark.train.supervised import concatenated

POINTS_PER_CALL = 4096  # bounds memory, whatever the number of held-out tasks
POINTS_PER_CALL_ON_GPU = 32_768  # which waits for the host in a smaller call


def points_per_call(device: torch.device) -> int:
    return POINTS_PER_CALL_ON_GPU if device.type == "cuda" else POINTS_PER_CALL


def chunks(points: Points, limit: int) -> list[slice]:
    size = max(1, limit // points.slots)
    return [slice(start, start + size) for start in range(0, len(points.x), size)]


def of_equal_shape(
    evaluations: Iterable[Evaluation], limit: int
) -> Iterator[dict[int, Evaluation]]:
    """Groups of evaluations that one call can serve, each by its place among them all."""
    waiting: dict[tuple[object, ...], dict[int, Evaluation]] = defaultdict(dict)
    for place, evaluation in enumerate(evaluations):
        shape = evaluation.context_size, evaluation.points.slots, bool(evaluation.output_units)
        size = points_in(evaluation)
        waiting[shape][place] = evaluation
        if points_in(*waiting[shape].values()) + size > limit:
            yield waiting.pop(shape)
    yield from waiting.values()


def points_in(*evaluations: Evaluation) -> int:
    return sum(each.points.mask.numel() for each in evaluations)


def joined(first: Evaluation, *others: Evaluation) -> Evaluation:
    """All the tasks of evaluations of equal shape."""
    if not others:
        return first
    points = concatenated([each.points for each in (first, *others)])
    return Evaluation(points, first.context_size, output_units=first.output_units)
