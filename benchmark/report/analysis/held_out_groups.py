"""Cross-validated scores on a user's table. The unit of every statistic is a held-out group."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmark.report.analysis.frames import stacked, table_of
from benchmark.report.analysis.statistics import beats, describe
from benchmark.store import records
from benchmark.store.manifests import Manifest

METRICS = {
    "rmse": "mse",
    "crps": "crps",
    "coverage_90": "coverage_90",
    "log_likelihood": "log_likelihood",
}
BOUNDS = {"mse": (0, np.inf), "crps": (0, np.inf), "coverage_90": (0, 1)}


class Outcome(NamedTuple):
    """Which method has the lowest error on an output, and which it does not clearly beat."""

    leader: str
    level: list[str]


def scores_by_group(manifest: Manifest) -> pd.DataFrame:
    """By output, method and group, averaged over seeds. If a run diverged, its groups have NaN."""

    def of_run(record: records.Record) -> pd.DataFrame:
        rows = table_of(record, records.BY_TASK, ["held_out_task", "output"])
        rows = rows[rows.output != ""].assign(fold=record.run.cell.settings["held_out_fold"])
        return (
            rows
            if record.facts["status"] == "finished"
            else rows[["output", "held_out_task", "fold"]]
        )

    return over_seeds(stacked(manifest, of_run))


def over_seeds(rows: pd.DataFrame) -> pd.DataFrame:
    names = ["output", "method", "group", "fold"]
    rows = rows.rename(columns={"held_out_task": "group"}).reindex(
        columns=[*names, *METRICS.values()]
    )
    by_group = rows.astype(dict.fromkeys(METRICS.values(), float)).groupby(names, sort=False)
    return by_group.mean().where(by_group.count().eq(by_group.size(), axis="index")).reset_index()


def groups_left_out(manifest: Manifest) -> int:
    """Those that lack a context, or a row to predict."""
    of_folds = {
        row.cell.settings["held_out_fold"]: manifest.runs_of(row)[0] for row in manifest.rows
    }
    tables = (table_of(records.read(run), records.METRICS) for run in of_folds.values())
    return int(sum(rows[rows.metric == "tasks_left_out"].value.sum() for rows in tables))


def summarise(scores: pd.DataFrame, seeds: int, budget: str) -> pd.DataFrame:
    """A row for each output, method and metric. A method that diverged in a fold has none."""
    lines = []
    for (output, method), own in scores.groupby(["output", "method"], sort=False):
        diverged = int(own.mse.isna().sum())
        for metric, recorded in METRICS.items():
            if own[recorded].notna().any() or metric == "rmse":
                found = described(own[recorded][: 0 if diverged else None], recorded)
                counts = {"groups": len(own), "diverged_groups": diverged, "seeds": seeds}
                lines.append(
                    {"method": method, "metric": metric, **found, "output": output, **counts}
                )
    return pd.DataFrame(lines).assign(budget=budget)


def described(values: pd.Series, metric: str) -> dict[str, Any]:
    """The mean, its interval, and the sd across groups. Those of an MSE become an RMSE's."""
    size = values.abs().max() or 1  # the squares of squared errors might overflow
    found = describe(values / size)
    ends = size * np.array([found["mean"], found["ci_low"], found["ci_high"]])
    mean, low, high = ends.clip(*BOUNDS.get(metric, (None, np.inf))) ** (
        0.5 if metric == "mse" else 1
    )
    sd = (values**0.5).std() if metric == "mse" else size * found["sd"]
    return {"mean": mean, "sd": sd, "ci_low": low, "ci_high": high}


def outcome(scores: pd.DataFrame, metric: str = "mse") -> Outcome | None:
    """Of one output. A clear lead holds in a paired t-test, and in all folds but one."""
    errors = scores.pivot(index=["fold", "group"], columns="method", values=metric).dropna(
        axis="columns"
    )
    if errors.shape[1] < 2:
        return None
    errors /= errors.max(axis=None) or 1
    leader, *others = errors.mean().sort_values().index

    def is_beaten(other: str) -> bool:
        lost_folds = (errors[other] - errors[leader]).groupby("fold").mean() <= 0
        return beats(errors[other], errors[leader]) and lost_folds.sum() <= 1

    return Outcome(leader, [other for other in others if not is_beaten(other)])
