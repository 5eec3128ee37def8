"""Scores, summarised across seeds."""

from typing import Any, TypeAlias

import pandas as pd

from benchmark.config.claims import CONTROLS
from benchmark.config.experiments import Column, Experiment
from benchmark.errors import UserError
from benchmark.report.analysis.frames import at_last_step
from benchmark.report.analysis.statistics import describe, significant_winner
from benchmark.store.manifests import Manifest

Winner: TypeAlias = tuple[str, str, str]
"""A variant, a method, and the heading of a column."""

COLUMNS = ["method", "metric", "mean", "sd", "ci_low", "ci_high", "seeds", "paper", "paper_spread"]


def summarise(scores: pd.DataFrame, manifest: Manifest, experiment: Experiment) -> pd.DataFrame:
    """One row per variant, method, metric and condition, with the paper's value beside it."""
    rows = {row.place: row for row in manifest.rows}
    keys = ["variant", "method", "metric", *experiment.by]
    found = [
        dict(zip(keys, key, strict=True)) | describe(of_cell.value)
        for key, of_cell in scores.groupby(keys, sort=False, dropna=False)
    ]
    not_run = [
        dict.fromkeys(keys)
        | {"variant": row.variant, "method": row.cell.method, "metric": column.metric}
        | column.where
        | describe(pd.Series(dtype=float))
        for row in manifest.rows
        for column in experiment.columns
        if row.needs and column.is_plain
    ]
    if not (found or not_run):
        metrics = ", ".join(sorted(experiment.metrics))
        raise UserError(f"{manifest.experiment} shows {metrics}; these methods give none of them.")
    lines = []
    for line in found + not_run:
        row = rows[line["variant"], line["method"]]
        lines.append(
            line
            | as_in_the_paper(line, experiment)
            | {"task": row.cell.task, **experiment.where, "budget": manifest.budget}
            | {"settings": " ".join(row.departures)}
            | ({"status": row.status} if not_run else {})
        )
    summary = pd.DataFrame(lines).astype({"paper": float, "paper_spread": float})
    return summary[COLUMNS + [name for name in summary if name not in COLUMNS]]


def as_in_the_paper(place: dict[str, Any], experiment: Experiment) -> dict[str, float | None]:
    for value in experiment.paper:
        of_value = {"variant": value.variant, "method": value.method, "metric": value.metric}
        if (of_value | value.where).items() <= place.items():
            return {"paper": value.mean, "paper_spread": value.spread}
    return {"paper": None, "paper_spread": None}


def shown_in(column: Column, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, of scores or of their summary, that a column of the table shows."""
    rows = rows[rows.metric == column.metric]
    for condition, value in column.where.items():
        rows = rows[rows[condition] == value]
    return at_last_step(rows)


def winners(scores: pd.DataFrame, manifest: Manifest, experiment: Experiment) -> set[Winner]:
    found = set()
    for column in experiment.columns:
        if column.best is None:
            continue
        rivals = shown_in(column, scores[~scores.method.isin(CONTROLS)])
        for _, contest in rivals.groupby("metric" if experiment.variants_compete else "variant"):
            by_seed = contest.pivot(index="seed", columns=["variant", "method"], values="value")
            fixed = [place for place in by_seed if place[1] in experiment.deterministic]
            by_seed = by_seed.fillna(by_seed[fixed].iloc[0])
            paired = min((manifest.seeds_of(*p) for p in by_seed if p not in fixed), default=1)
            if winner := significant_winner(by_seed[by_seed.index < paired], column.best):
                found.add((winner[0], winner[1], column.heading))
    return found
