"""Every run's scores, as one tidy frame."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import pandas as pd

from benchmark.config.cells import assignments
from benchmark.errors import UserError, warn
from benchmark.paths import BUDGETS, PUBLISHED
from benchmark.report.analysis.frames import frame_of_csv
from benchmark.store import records
from benchmark.store.manifests import published_in
from benchmark.store.runs import OWN, folder_of

OF_A_RUN = ["task", "method", "seed", "budget", "split", "changes", "key", "origin", "status"]
OF_A_RUN += ["tables"]
OF_A_SCORE = ["step", "last_step", "metric", "value"]


def results(by_task: bool = False) -> pd.DataFrame:
    """A row for each score of each run, those made in this folder and those that are shipped.

    Further columns hold the conditions of a score, such as `context`, where it has any.
    With `by_task`, a row is instead one held-out task of one run, with a column for each score.
    """
    if by_task:
        return scores_by_task()
    frame = pd.DataFrame([row for record in all_records() for row in rows_of(record)])
    frame = frame.reindex(columns=list(dict.fromkeys([*OF_A_RUN, *OF_A_SCORE, *frame])))
    for condition in frame.columns[len(OF_A_RUN + OF_A_SCORE) :]:
        levels = frame[condition].dropna().unique()
        if pd.notna(pd.to_numeric(levels, errors="coerce")).all():
            frame[condition] = pd.to_numeric(frame[condition])
    return frame


def scores_by_task() -> pd.DataFrame:
    frames = [pd.DataFrame(columns=[*OF_A_RUN, "held_out_task"])]
    for record in all_records():
        path, kept = record.run.path("by_task", ".csv"), record.tables.get(records.BY_TASK)
        if kept or path.exists():
            rows = frame_of_csv(kept or path.read_text("utf-8"), ["held_out_task"])
            frames.append(rows.assign(**about(record)))
    return pd.concat(frames, ignore_index=True).infer_objects()


def all_records() -> Iterator[records.Record]:
    for origin, budget in [*((OWN, budget) for budget in BUDGETS), (PUBLISHED, "")]:
        for path in sorted(folder_of(origin, budget).glob("runs/*/*/seed*-*/record.json")):
            try:
                yield records.read_at(path, origin)
            except UserError as error:
                warn(f"{error} It is left out.")


def about(record: records.Record) -> dict[str, Any]:
    run = record.run
    return run.cell.model_dump(include={"task", "method", "budget", "split"}) | {
        "seed": run.seed,
        "changes": " ".join(assignments(run.cell.changes)),
        "key": run.key,
        "origin": run.origin or "own",
        "status": record.facts["status"],
        "tables": " ".join(shipped_tables().get(run.name, []) if run.origin else []),
    }


@cache
def shipped_tables() -> dict[str, list[str]]:
    """Those that use a shipped run, by its name."""
    found = defaultdict(list)
    for manifest in published_in(PUBLISHED):
        for run in manifest.runs:
            found[run.name].append(manifest.name)
    return found


def rows_of(record: records.Record) -> Iterator[dict[str, Any]]:
    of_run, rows = about(record), records.rows_of(record.tables[records.METRICS])
    for row in rows:
        score = {"step": int(row["step"]), "metric": row["metric"], "value": float(row["value"])}
        is_last = row["step"] == rows[0]["step"]
        yield records.conditions_of(row) | of_run | score | {"last_step": is_last}
