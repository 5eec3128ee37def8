"""Records as data frames, and their summary across seeds."""

import io

import pandas as pd

from benchmark.analysis.statistics import describe, significant_winner
from benchmark.errors import UserError
from benchmark.experiments import Experiment
from benchmark.running import records
from benchmark.running.runs import assignments
from benchmark.selections import Selection

CONTROLS = ("blind", "oracle")  # they frame a comparison, and take no part in it
COLUMNS = ["method", "metric", "mean", "sd", "ci_low", "ci_high", "seeds", "paper", "paper_spread"]
KEYS = ["variant", "method", "metric"]


def load(selection: Selection, table: str, shelf: str | None = None) -> pd.DataFrame:
    """One CSV file of every record, stacked, with the columns `variant`, `method` and `seed`."""
    frames = [
        pd.read_csv(io.StringIO(records.read(run, shelf).tables[table])).assign(
            variant=entry.variant, method=entry.cell.method, seed=run.seed
        )
        for entry in selection.entries
        for run in selection.runs_of(entry)
    ]
    return pd.concat(frames, ignore_index=True)


def matching(scores: pd.DataFrame, where: dict[str, object]) -> pd.DataFrame:
    """The rows under the given conditions, and those that no condition applies to."""
    for condition, value in where.items():
        applies, holds = scores[condition].notna(), scores[condition] == value
        if lacking := sorted(set(scores.method[applies]) - set(scores.method[holds])):
            raise UserError(f"{lacking[0]} was not scored at {condition}={value}, as the table is.")
        scores = scores[holds | ~applies]
    return scores


def summarise(scores: pd.DataFrame, selection: Selection, experiment: Experiment) -> pd.DataFrame:
    """One row per variant, method and metric, with the paper's value beside it."""
    shown = scores[scores.metric.isin([column.metric for column in experiment.columns])]
    entries = {(entry.variant, entry.cell.method): entry for entry in selection.entries}
    reported = {(value.variant, value.method, value.metric): value for value in experiment.paper}
    rows = []
    for key, of_cell in matching(shown, experiment.where).groupby(KEYS, sort=False):
        paper = reported.get(key)
        rows.append(
            dict(zip(KEYS, key, strict=True))
            | describe(of_cell.value)
            | {"paper": paper and paper.mean, "paper_spread": paper and paper.spread}
            | {"task": experiment.task, **experiment.where, "budget": selection.budget}
            | {"settings": " ".join(assignments(entries[key[:2]].custom))}
        )
    summary = pd.DataFrame(rows).astype({"paper": float, "paper_spread": float})
    return summary[COLUMNS + [name for name in summary if name not in COLUMNS]]


def winners(scores: pd.DataFrame, experiment: Experiment) -> set[tuple[str, str, str]]:
    """The (variant, method, metric) of each significant winner."""
    contest = matching(scores[~scores.method.isin(CONTROLS)], experiment.where)
    found = set()
    for column in experiment.columns:
        if column.best is None:
            continue
        for variant, rows in contest[contest.metric == column.metric].groupby("variant"):
            by_seed = rows.pivot(index="seed", columns="method", values="value")
            if winner := significant_winner(by_seed, column.best):
                found.add((variant, winner, column.metric))
    return found
