"""Joining small sets of held-out tasks, so that one call of `predict` serves several."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from benchmark.contracts import Evaluation
from benchmark.train.supervised import concatenated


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
