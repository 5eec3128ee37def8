"""The target `tune`: choosing each method's settings from its finished trials."""

import math
from collections import defaultdict
from typing import Any

from benchmark.config.cells import assignments
from benchmark.config.reader import as_yaml
from benchmark.config.task_files import (
    Tuned,
    Tuning,
    own_trials_path,
    tuned_path,
)
from benchmark.config.trials import trials_of, tuning_of
from benchmark.errors import UserError
from benchmark.outputs import write_outputs
from benchmark.store import records
from benchmark.store.manifests import Manifest
from benchmark.store.runs import Run

HEADER = "# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.\n"


def tune(trials: Manifest) -> None:
    """Write each method's best trial under each reading."""
    groups: dict[tuple[str, str, str], list[Run]] = defaultdict(list)
    for row in (row for row in trials.rows if not row.needs):
        groups[row.cell.task, row.cell.method, row.variant] += trials.runs_of(row)
    for (task, method, reading), runs in groups.items():
        tuning = tuning_of(task, reading)
        scores = [value for run in runs if (value := score(run, tuning)) is not None]
        if not scores:
            print(f"{method} gives no {tuning.metric}, so it is not tuned on {task}.")
            continue
        tried = trials_of(task, method, reading)
        source = path.name if (path := own_trials_path(task, method)) else f"{task}.yaml"
        finite = [index for index, value in enumerate(scores) if math.isfinite(value)]
        if not finite:
            raise UserError(f"Every trial of {method} diverged; change its trials in {source}.")
        tuned = Tuned(
            chosen=tried[(min if tuning.best == "lowest" else max)(finite, key=scores.__getitem__)],
            seed=runs[0].seed,
            steps=runs[0].cell.task_settings["steps"],
            trials=[trial | {tuning.metric: s} for trial, s in zip(tried, scores, strict=True)],
        )
        path = tuned_path(task, method, runs[0].cell.budget, reading)
        write_outputs({path: HEADER + as_yaml(tuned.model_dump())}, set_aside=True)
        print(f"{path}: {' '.join(assignments(tuned.chosen))}")
        for name in at_an_edge(tuned.chosen, tried):
            print(f"  Its {name} is at the edge of those tried. Move the range in {source}.")


def at_an_edge(chosen: dict[str, Any], tried: list[dict[str, Any]]) -> list[str]:
    """The settings whose best value may lie beyond those tried.

    Whole numbers, such as inner steps, are bounded by their cost, and two values are a switch.
    """
    ranges = {
        name: sorted({trial[name] for trial in tried if name in trial})
        for name, value in chosen.items()
        if isinstance(value, float) and value
    }
    return [k for k, values in ranges.items() if len(values) > 2 and chosen[k] not in values[1:-1]]


def score(run: Run, tuning: Tuning) -> float | None:
    wanted = {"metric": tuning.metric} | {name: str(value) for name, value in tuning.where.items()}
    for row in records.rows_of(records.read(run).tables[records.METRICS]):
        if wanted.items() <= row.items():
            return float(f"{float(row['value']):.6g}")
    return None
