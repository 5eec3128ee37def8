"""Records as data frames, with the metrics that follow from the recorded ones."""

import io
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from benchmark.config.experiments import Experiment
from benchmark.errors import UserError
from benchmark.spreadsheets import unescaped
from benchmark.store import records
from benchmark.store.manifests import Manifest

TIMING_REFERENCE = "cnp"
PREDICTING = "seconds_per_prediction"


def examples(manifest: Manifest) -> pd.DataFrame:
    return stacked(manifest, example_of)


def example_of(record: records.Record) -> pd.DataFrame:
    """A run's example. Early records have one, from the last step, and do not name it."""
    rows = table_of(record, records.EXAMPLE)
    return rows if "step" in rows else rows.assign(step=record.run.cell.settings["steps"])


def scores(manifest: Manifest, spec: Experiment) -> pd.DataFrame:
    """One row per variant, method, seed, metric and value of the conditions in `spec.by`."""
    wanted = ["variant", "method", "seed", "metric", *spec.by, "value"]
    if not manifest.runs:
        return pd.DataFrame(columns=wanted)
    found = stacked(manifest, lambda record: scores_of(record, spec))
    found = pd.concat([found, time_ratios(found)], ignore_index=True)
    found = found[found.metric.isin(spec.metrics)].reindex(columns=wanted)
    if spec.sweep:  # one score for each run, whatever the task's conditions are
        by_run = found.groupby(wanted[:-1], sort=False, dropna=False).value
        return by_run.agg(lambda values: values.mean(skipna=False)).reset_index()
    return found


def scores_by_block(manifest: Manifest, spec: Experiment) -> pd.DataFrame | None:
    """Like `scores`, with blocks of held-out tasks in place of seeds, if there is only one."""
    runs = [] if manifest.seeds > 1 or {"step", "window"} & {*spec.by} else manifest.runs
    if not runs or any(records.BY_BLOCK not in records.read(run).tables for run in runs):
        return None

    def blocks_of(record: records.Record) -> pd.DataFrame:
        rows = matching(table_of(record, records.BY_BLOCK), spec.where, record.run.cell.method)
        return pd.concat([rows, derived(rows[rows.metric != "mse"])])  # an RMSE is no mean

    found = stacked(manifest, blocks_of)
    return found.assign(seed=found.block)[
        ["variant", "method", "seed", "metric", *spec.by, "value"]
    ]


def scores_of(record: records.Record, spec: Experiment) -> pd.DataFrame:
    rows = matching(table_of(record, records.METRICS), spec.where, record.run.cell.method)
    if records.TRAINING_LOSS not in spec.metrics:
        rows = rows[rows.metric != records.TRAINING_LOSS]
    rows = pd.concat([rows, derived(rows), timings(record), settings(record, spec)])
    last = rows.step.max()
    rows = rows.fillna({"step": last}).astype({"step": int})
    if spec.windows:
        return over_windows(rows[rows.metric.isin(spec.metrics)], spec.windows)
    return rows if "step" in spec.by else rows[rows.step == last]


def stacked(manifest: Manifest, frame_of: Callable[[records.Record], pd.DataFrame]) -> pd.DataFrame:
    frames = [
        frame_of(records.read(run)).assign(
            variant=row.variant, method=row.cell.method, seed=run.seed
        )
        for row in manifest.rows
        for run in manifest.runs_of(row)
    ]
    return pd.concat(frames, ignore_index=True)


def table_of(record: records.Record, name: str, texts: Iterable[str] = ()) -> pd.DataFrame:
    return frame_of_csv(record.tables[name], texts)


def frame_of_csv(content: str, texts: Iterable[str]) -> pd.DataFrame:
    """The columns `texts` stay text, even if they look like numbers."""
    frame = pd.read_csv(io.StringIO(content), converters=dict.fromkeys(texts, str))
    return frame.map(unescaped) if "'" in content else frame


def matching(rows: pd.DataFrame, where: dict[str, object], method: str) -> pd.DataFrame:
    """The rows under the given conditions, and those that no condition applies to."""
    for condition, value in where.items():
        if condition not in rows or not (holds := rows[condition] == value).any():
            raise UserError(f"{method} was not scored at {condition}={value}, as the table is.")
        rows = rows[holds | rows[condition].isna()]
    return rows


def at_last_step(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of each cell's last step, which is 0 for a method that does not train."""
    if "step" not in rows:
        return rows
    last = rows.groupby(["variant", "method"]).step.transform("max")
    return rows[(rows.step == last) | last.isna()]  # a row that was not run has no step


def derived(rows: pd.DataFrame) -> pd.DataFrame:
    mse, log_likelihood = (rows[rows.metric == name] for name in ("mse", "log_likelihood"))
    return pd.concat(
        [
            mse.assign(metric="rmse", value=np.sqrt(mse.value)),
            log_likelihood.assign(metric="nll", value=-log_likelihood.value),
            expert_gaps(rows),
        ]
    )


def expert_gaps(rows: pd.DataFrame) -> pd.DataFrame:
    """How much worse ATNP's network is than its GP. Both are scored at the same places."""
    network, gp = (rows[rows.metric == name] for name in ("network_nll", "gp_nll"))
    if len(network) != len(gp):  # another method may have only one of these names
        return network[:0]
    return network.assign(metric="expert_gap", value=network.value - gp.value.to_numpy())


def timings(record: records.Record) -> pd.DataFrame:
    """A run's times, as metrics. A diverged run stopped early, so it has no total."""
    facts = record.facts
    total = facts["training_seconds"] if facts["status"] == "finished" else np.nan
    rows = [
        {"metric": "training_seconds", "value": seconds, "step": int(step)}
        for step, seconds in facts.get("training_seconds_by_step", {}).items()
    ]
    rows.append({"metric": "training_seconds", "value": total})
    rows.append({"metric": "seconds_per_step", "value": total / record.run.cell.settings["steps"]})
    rows += [{"metric": name, "value": facts[name]} for name in facts.keys() & [PREDICTING]]
    return pd.DataFrame(rows)


def settings(record: records.Record, spec: Experiment) -> pd.DataFrame:
    """The settings that the experiment shows as if they were metrics."""
    shown = record.run.cell.settings.items()
    return pd.DataFrame({"metric": name, "value": v} for name, v in shown if name in spec.metrics)


def time_ratios(found: pd.DataFrame) -> pd.DataFrame:
    """Each run's time per step, over the mean of the reference method's runs."""
    times = found[found.metric == "seconds_per_step"]
    reference = times[times.method == TIMING_REFERENCE].value
    if reference.empty:
        return times[:0]
    return times.assign(metric="time_ratio", value=times.value / reference.mean())


def over_windows(rows: pd.DataFrame, windows: list[int]) -> pd.DataFrame:
    return pd.DataFrame(
        {"metric": metric, "window": window, "value": window_mean(curve.step, curve.value, window)}
        for metric, curve in rows.sort_values("step").groupby("metric", sort=False)
        for window in windows
    )


def window_mean(steps: pd.Series, values: pd.Series, window: int) -> float:
    """The mean from step 0 to `window`, or to the run's end, of the line through the scores.

    Every step counts equally, although most scores are from the first few.
    """
    end = min(window, steps.max())
    if end == 0:  # an oracle
        return values.mean()
    grid = np.append(steps[steps < end], end)
    line = np.interp(grid, steps, values)
    return np.sum(np.diff(grid) * (line[1:] + line[:-1]) / 2) / end
