"""Scores, summarised across seeds."""

from typing import Any, TypeAlias

import pandas as pd

from benchmark.analysis.frames import at_last_step
from benchmark.analysis.statistics import describe, significant_winner
from benchmark.errors import UserError
from benchmark.experiments import Column, Experiment
from benchmark.running.runs import assignments
from benchmark.selections import Selection

Winner: TypeAlias = tuple[str, str, str]
"""A variant, a method, and the heading of a column."""

# These frame a comparison, and take no part in it.
CONTROLS = ("blind", "oracle", "random_policy", "zero_action")
COLUMNS = ["method", "metric", "mean", "sd", "ci_low", "ci_high", "seeds", "paper", "paper_spread"]


def summarise(scores: pd.DataFrame, selection: Selection, experiment: Experiment) -> pd.DataFrame:
    """One row per variant, method, metric and condition, with the paper's value beside it."""
    entries = {(entry.variant, entry.cell.method): entry for entry in selection.entries}
    keys = ["variant", "method", "metric", *experiment.by]
    found = [
        dict(zip(keys, key, strict=True)) | describe(of_cell.value)
        for key, of_cell in scores.groupby(keys, sort=False, dropna=False)
    ]
    not_run = [
        dict.fromkeys(keys)
        | {"variant": entry.variant, "method": entry.cell.method, "metric": column.metric}
        | column.where
        | describe(pd.Series(dtype=float))
        for entry in selection.entries
        for column in experiment.columns
        if entry.needs and not column.rank
    ]
    if not (found or not_run):
        metrics = ", ".join(sorted(experiment.metrics))
        raise UserError(f"{selection.experiment} shows {metrics}; these methods give none of them.")
    rows = []
    for row in found + not_run:
        entry = entries[row["variant"], row["method"]]
        rows.append(
            row
            | as_in_the_paper(row, experiment)
            | {"task": entry.cell.task, **experiment.where, "budget": selection.budget}
            | {"settings": " ".join(assignments(entry.custom))}
            | ({"status": entry.status} if not_run else {})
        )
    summary = pd.DataFrame(rows).astype({"paper": float, "paper_spread": float})
    return summary[COLUMNS + [name for name in summary if name not in COLUMNS]]


def as_in_the_paper(place: dict[str, Any], experiment: Experiment) -> dict[str, float | None]:
    for value in experiment.paper:
        of_value = {"variant": value.variant, "method": value.method, "metric": value.metric}
        if (of_value | value.where).items() <= place.items():
            return {"paper": value.mean, "paper_spread": value.spread}
    return {"paper": None, "paper_spread": None}


def shown_in(column: Column, rows: pd.DataFrame) -> pd.DataFrame:
    """Of scores or of their summary, those that a column of the table shows."""
    rows = rows[rows.metric == column.metric]
    for condition, value in column.where.items():
        rows = rows[rows[condition] == value]
    return at_last_step(rows)


def winners(scores: pd.DataFrame, experiment: Experiment) -> set[Winner]:
    found = set()
    for column in experiment.columns:
        if column.best is None:
            continue
        rivals = shown_in(column, scores[~scores.method.isin(CONTROLS)])
        for _, contest in rivals.groupby("metric" if experiment.variants_compete else "variant"):
            by_seed = contest.pivot(index="seed", columns=["variant", "method"], values="value")
            if winner := significant_winner(by_seed, column.best):
                found.add((winner[0], winner[1], column.heading))
    return found
