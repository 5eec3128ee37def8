"""The trainings behind a plan's runs."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from benchmark.config.cells import SEEDS_TOGETHER
from benchmark.store.finding import weights_path
from benchmark.store.runs import Run

if TYPE_CHECKING:
    from benchmark.workflow.plan import Plan


@dataclass
class Training:
    run: Run
    weights: str
    is_wanted: bool
    """Whether the run's record is missing, or may be forced."""
    is_timed: bool
    """Whether it must have the machine to itself."""
    shows_time: bool
    """Whether a table shows its time. Not every method can be captured, so then none is."""
    follows: str = ""
    """The weights of the seed whose job trains this one too."""
    followers: list[Run] = field(default_factory=list)


def trainings_of(plan: "Plan", is_forced: bool) -> dict[str, Training]:
    """By the path of the weights, and by that of each record."""
    specs = [(m.planned_spec, m.runs) for m in plan.manifests.values() if m.planned_spec]
    rows = [(m, row) for m in plan.manifests.values() for row in m.rows]
    timed = {run.name for m, row in rows if m.is_timed(row) for run in m.runs_of(row)}
    shown = {run.name for spec, runs in specs if spec.shows_times for run in runs}
    found: dict[str, Training] = {}
    blocks = defaultdict(list)
    for run in (run for run in plan.runs if not run.origin):
        weights, is_wanted = weights_path(run.cell, run.seed), not run.record_path.exists()
        marks = is_wanted or is_forced, run.name in timed, run.name in shown
        found[str(run.record_path)] = training = Training(run, str(weights), *marks)
        is_first = found.setdefault(training.weights, training) is training
        if is_first and is_wanted and not (weights.exists() or training.shows_time):
            blocks[run.cell.key, run.seed // SEEDS_TOGETHER[plan.options.device]].append(training)
    for leader, *others in blocks.values():
        leader.followers = [other.run for other in others]
        for other in others:
            other.follows = leader.weights
    return found
