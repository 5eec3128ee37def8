"""`npsuite.compare`: the comparison of `npsuite compare`, on a DataFrame and in this process."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import pandas as pd
from tqdm import tqdm

from benchmark.config.comparisons import NEURAL, RIVALS, TASK
from benchmark.config.options import parse
from benchmark.config.settings import resolve
from benchmark.models.fitting import groups_of, referee_for
from benchmark.report.analysis import held_out_groups
from benchmark.report.comparisons import in_words
from benchmark.tasks.own_table import Division
from benchmark.tasks.tabular import FOLDS
from benchmark.tasks.tabular.roles import Roles
from benchmark.train.process import plain_torch


def compare(
    frame: pd.DataFrame,
    group: Any,
    x: Any,
    y: Any,
    methods: Iterable[str] | str | None = None,
    budget: str = "standard",
    *,
    forecast: bool = False,
    after: Any = "",
    read: dict[str, str] | None = None,
) -> pd.DataFrame:
    """A row for each output and method, with its cross-validated scores. It writes no file.

    The frame's `attrs["summary"]` says in words what they show.
    """
    named = (
        {} if methods is None else {"methods": methods if isinstance(methods, str) else [*methods]}
    )
    outputs, found = groups_of(frame, Roles.of(group, x, y, read)), []
    with plain_torch():
        settings = {"forecasting": forecast, "after": "" if after is None else str(after)}
        cells = [
            resolve(TASK, name, budget, settings)
            for name in parse(named).methods_for(NEURAL + RIVALS)
        ]
        for groups, cell, fold in tqdm(
            [*product(outputs, cells, range(1, FOLDS + 1))], "Comparing"
        ):
            referee = referee_for(groups, Division.of(groups, fold), cell, seed=0)
            while not referee.trainer.finished:
                referee.advance()
            referee.metrics()
            rows = pd.DataFrame(referee.scorer.by_task()).assign(method=cell.method, fold=fold)
            found.append(
                rows[["output", "method", "held_out_task", "fold"]] if referee.diverged else rows
            )
    scores = held_out_groups.over_seeds(pd.concat(found))
    summary = held_out_groups.summarise(scores, 1, budget)
    table = summary.pivot_table("mean", ["output", "method"], "metric", sort=False, dropna=False)
    table = table.rename_axis(columns=None).reset_index()
    labels = {cell.method: cell.label for cell in cells}
    table.attrs["summary"] = " ".join(
        in_words(own, labels) for _, own in scores.groupby("output", sort=False)
    )
    return table
