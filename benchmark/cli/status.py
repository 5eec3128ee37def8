"""`npsuite status`: which of a target's runs are done, running, failed, diverged or missing."""

from collections import Counter, defaultdict
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

from tabulate import tabulate

from benchmark.config.experiments import TUNE, wanted_for
from benchmark.config.options import Options
from benchmark.errors import warn
from benchmark.runner import progress
from benchmark.runner.progress import Progress
from benchmark.store import records
from benchmark.store.manifests import Manifest
from benchmark.store.runs import Run
from benchmark.workflow.plan import make_plan

STATES = DONE, RUNNING, FAILED, DIVERGED, MISSING = (
    "done",
    "running",
    "failed",
    "diverged",
    "missing",
)


class State(NamedTuple):
    name: str
    detail: str = ""


def report(target: str, options: Options) -> str:
    wanted = sorted(wanted_for(target))
    plan = make_plan(options, wanted)
    if len(wanted) == 1:
        plan.manifest(wanted[0])
    for problem in plan.obstacles.values():
        warn(problem)
    states = {run.name: state_of(run) for run in plan.runs}
    sections = [section(manifest, states) for manifest in plan.manifests.values()]
    counts = Counter(state.name for state in states.values())
    tally = ", ".join(f"{counts[name]} {name}" for name in STATES)
    return "\n\n".join([*sections, f"Of {len(states)} runs: {tally}."])


def state_of(run: Run) -> State:
    is_running, note = progress.is_running(run), progress.read(run)
    if note and is_running and note.phase != FAILED:
        return State(RUNNING, described(note))
    if run.record_path.exists():
        try:
            return State(DIVERGED if records.read(run).facts["status"] == DIVERGED else DONE)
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


def section(manifest: Manifest, states: dict[str, State]) -> str:
    name, table, details, trials = manifest.experiment, [], [], Counter[str]()
    for row in manifest.rows:
        label, runs = (
            ", ".join(filter(None, [row.label, row.variant, row.status])),
            manifest.runs_of(row),
        )
        if name == TUNE:
            trials[label := f"{row.cell.task}, {label}"] += 1
            label += f", trial {trials[label]}"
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
