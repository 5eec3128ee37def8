"""Predicting the missing outputs of many groups, a few groups at a time. Values are scaled."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.distributions import Distribution

from benchmark.contracts import Points
from benchmark.errors import UserError
from benchmark.models import marginals
from benchmark.models.model import Model
from benchmark.score.point_scores import mean_of
from benchmark.tasks.tabular.columns import Array
from benchmark.tasks.tabular.groups import Indices
from benchmark.tasks.tabular.splits import SLOTS_TOGETHER, alike_in_size, side_by_side
from benchmark.train.seeding import testing

SUMMARIES = ("mean", "sd", "q05", "q95")

Values = NDArray[np.float32]


def summaries(
    learner: Model, prior: Model, groups: Indices, x: Values, y: Values, most: int
) -> Array:
    """(rows, y, SUMMARIES) at each row that lacks a y. A row whose group is -1 has none."""
    found = np.full((*y.shape, len(SUMMARIES)), np.nan)
    pairs = np.nan_to_num(np.hstack([x, y]))
    all_questions = list(questions(groups, pairs, ~np.isnan(y).any(axis=1), most))
    inputs, labels = torch.from_numpy(pairs).tensor_split([x.shape[1]], dim=-1)
    for model, has_context in ((learner, True), (prior, False)):
        own = [each for each in all_questions if bool(len(each[0])) == has_context]
        for places in alike_in_size(np.array([sum(map(len, each)) for each in own])):
            seen, asked = (side_by_side([own[place][side] for place in places]) for side in (0, 1))
            context = Points(inputs[seen], labels[seen], (seen >= 0).float())
            answers = summaries_of(model, context, inputs[asked])[asked >= 0]
            if not answers[..., 0].isfinite().all():
                raise UserError("A prediction is not finite: the model diverged on these rows.")
            found[asked[asked >= 0].numpy()] = answers.numpy()
    return found


def questions(
    groups: Indices, pairs: Values, is_complete: NDArray[np.bool_], most: int
) -> Iterator[tuple[Tensor, Tensor]]:
    """The rows of a context, with some rows that are to be filled from it."""
    order = np.lexsort([*pairs.T[::-1], groups])  # so that the table's own order decides nothing
    order = order[groups[order] >= 0]
    for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        context, asked = thinned(rows[is_complete[rows]], most), rows[~is_complete[rows]]
        for first in range(0, len(asked), SLOTS_TOGETHER):
            yield torch.from_numpy(context), torch.from_numpy(asked[first : first + SLOTS_TOGETHER])


def thinned(rows: Indices, most: int) -> Indices:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).round().astype(int)]


def summaries_of(model: Model, context: Points, x: Tensor) -> Tensor:
    """(tasks, points, y, SUMMARIES). What a prediction does not give is NaN."""
    with testing(model.method, model.stream):
        prediction = model.method.predict(context, x)
    found = [mean_of(prediction).double()]
    if isinstance(prediction, Distribution):
        found.append(prediction.stddev.double())
        with suppress(NotImplementedError):  # PyTorch lacks the CDFs of some distributions
            found += [marginals.quantile(prediction, level) for level in (0.05, 0.95)]
    lacking = (0, len(SUMMARIES) - len(found))
    return torch.nn.functional.pad(torch.stack(found, dim=-1), lacking, value=torch.nan)
