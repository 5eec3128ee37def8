"""The target `tune`: choosing each method's settings from its finished trials."""

import math
from itertools import groupby

import yaml

from benchmark.config.cells import assignments
from benchmark.config.protocols import Tuned, Tuning, protocol, tuned_path
from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.store import records
from benchmark.store.runs import Run

HEADER = "# Written by the `tune` target. Scores are on validation tasks; .nan marks divergence.\n"


def choose_settings(trials: list[Run]) -> None:
    for (task, method), group in groupby(trials, lambda run: (run.cell.task, run.cell.method)):
        runs, tuning = list(group), protocol(task).tuning
        assert tuning is not None
        scores = [value for run in runs if (value := score(run, tuning)) is not None]
        if not scores:
            print(f"{method} gives no {tuning.metric}, so it is not tuned on {task}.")
            continue
        tried = tuning.trials_of(method)
        finite = [index for index, value in enumerate(scores) if math.isfinite(value)]
        if not finite:
            raise UserError(f"Every trial of {method} diverged; change its trials in {task}.yaml.")
        tuned = Tuned(
            chosen=tried[(min if tuning.best == "lowest" else max)(finite, key=scores.__getitem__)],
            seed=runs[0].seed,
            steps=runs[0].cell.task_settings["steps"],
            trials=[trial | {tuning.metric: s} for trial, s in zip(tried, scores, strict=True)],
        )
        path = tuned_path(task, method, runs[0].cell.budget)
        text = yaml.safe_dump(tuned.model_dump(), sort_keys=False, default_flow_style=None)
        write_atomically({path: HEADER + text})
        print(f"{path}: {' '.join(assignments(tuned.chosen))}")


def score(run: Run, tuning: Tuning) -> float | None:
    wanted = {"metric": tuning.metric} | {name: str(value) for name, value in tuning.where.items()}
    for row in records.rows_of(records.read(run).tables[records.METRICS]):
        if wanted.items() <= row.items():
            return float(f"{float(row['value']):.6g}")
    return None
