"""`npsuite status`: which of a target's runs are done, running, failed, diverged or missing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

from tabulate import tabulate

from benchmark.config.cells import Cell
from benchmark.config.experiments import TUNE, wanted_for
from benchmark.config.options import Options
from benchmark.errors import warn
from benchmark.planning import plans
from benchmark.store import progress, records
from benchmark.store.progress import Progress
from benchmark.store.runs import Run
from benchmark.workflow.plan_cache import plan_file

STATES = DONE, RUNNING, FAILED, DIVERGED, MISSING = (
    "done",
    "running",
    "failed",
    "diverged",
    "missing",
)
DATA_TRUSTED_SECONDS = 600  # hashing stored data again takes longer than a glance should


class State(NamedTuple):
    name: str
    detail: str = ""


def report(target: str, options: Options) -> str:
    wanted = sorted(wanted_for(target))
    plan = plans.read(plan_file(options, wanted, trust_data_for=DATA_TRUSTED_SECONDS))
    if len(wanted) == 1:
        plan.check(wanted[0])
    for problem in [*plan.warnings, *plan.obstacles.values()]:
        warn(problem)
    states = {Run(cell=cell, seed=run.seed).name: state_of(cell, run) for cell, run in plan.uses()}
    sections = [section(name, rows, states) for name, rows in tables_of(plan)]
    counts = Counter(state.name for state in states.values())
    tally = ", ".join(f"{counts[name]} {name}" for name in STATES)
    return "\n\n".join([*sections, f"Of {len(states)} runs: {tally}."])


def state_of(cell: Cell, found: Run) -> State:
    """The state of one of a cell's seeds, given the run that stands for it."""
    own = Run(cell=cell, seed=found.seed)
    is_running, note = progress.is_running(own), progress.read(own)
    if note and is_running and note.phase != FAILED:
        return State(RUNNING, described(note))
    if found.record_path.exists():
        try:
            return State(DIVERGED if records.read(found).facts["status"] == DIVERGED else DONE)
        except records.DamagedRecordError as error:
            return State(FAILED, " ".join(str(error).splitlines()))
    if not note:
        return State(MISSING)
    log = f"\n    log: {note.log}" if note.log else ""
    if note.phase == FAILED:
        return State(FAILED, f"failed: {note.error}{log}")
    return State(MISSING, f"stopped near step {note.step:,}; the same command continues{log}")


def described(note: Progress) -> str:
    if note.phase == "starting":
        return "starting"
    parts = [f"step {note.step:,} of {note.steps:,}"]
    if note.loss is not None:
        parts.append(f"loss {note.loss:.4g}")
    if note.phase == "scoring":
        parts.append("being scored")
    elif note.seconds_left is not None:
        parts.append(f"{timedelta(seconds=round(note.seconds_left))} left")
    return ", ".join(parts)


def tables_of(plan: plans.Plan) -> Iterator[tuple[str, list[tuple[str, list[Run]]]]]:
    """Each target's rows, as a label and the runs that it would train."""
    for name, manifest in sorted(plan.manifests.items()):
        rows = []
        for row in manifest.rows:
            label = ", ".join(filter(None, [row.label, row.variant, row.status]))
            rows.append((label, [Run(cell=row.cell, seed=r.seed) for r in manifest.runs_of(row)]))
        yield name, rows
    trials = []
    for names, group in groupby(plan.trials, lambda t: (t.cell.task, t.cell.label, t.reading)):
        for number, trial in enumerate(group, 1):
            label = ", ".join(filter(None, [*names, f"trial {number}"]))
            trials.append((label, [Run(cell=trial.cell, seed=trial.run.seed)]))
    if trials:
        yield TUNE, trials


def section(name: str, rows: list[tuple[str, list[Run]]], states: dict[str, State]) -> str:
    table, details = [], []
    for label, runs in rows:
        seeds = defaultdict(list)
        for run in runs:
            state = states[run.name]
            seeds[state.name].append(run.seed)
            if state.detail:
                details.append(f"  {label}, seed {run.seed}: {state.detail}")
        table.append([label, *(as_ranges(seeds[each]) for each in STATES)])
    return "\n".join([tabulate(table, [name, *STATES], disable_numparse=True), *details])


def as_ranges(seeds: list[int]) -> str:
    """Seeds as `--seed` takes them: 0-2,4."""
    streaks = groupby(enumerate(seeds), lambda pair: pair[1] - pair[0])
    spans = ([seed for _, seed in streak] for _, streak in streaks)
    return ",".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans) or "-"
