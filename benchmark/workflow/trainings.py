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
    device: str
    follows: str = ""
    """The weights of the seed whose job trains this one too."""
    followers: list[Run] = field(default_factory=list)


def trainings_of(plan: "Plan", is_forced: bool) -> dict[str, Training]:
    """By the path of the weights, and by that of each record."""
    specs = defaultdict(list)
    for manifest in plan.manifests.values():
        for row in manifest.rows if manifest.planned_spec else []:
            for run in manifest.runs_of(row):
                specs[run.name].append(manifest.spec.part_behind(row.variant))
    found: dict[str, Training] = {}
    blocks = defaultdict(list)
    for run in (run for run in plan.runs if not run.origin):
        weights, is_wanted = weights_path(run.cell, run.seed), not run.record_path.exists()
        found[str(run.record_path)] = training = Training(
            run,
            str(weights),
            is_wanted or is_forced,
            is_timed=any(spec.timed for spec in specs[run.name]),
            shows_time=any(spec.shows_times for spec in specs[run.name]),
            device="cpu" if any(spec.on_cpu for spec in specs[run.name]) else plan.options.device,
        )
        is_first = found.setdefault(training.weights, training) is training
        if is_first and is_wanted and not (weights.exists() or training.shows_time):
            blocks[run.cell.key, run.seed // SEEDS_TOGETHER[training.device]].append(training)
    for leader, *others in blocks.values():
        leader.followers = [other.run for other in others]
        for other in others:
            other.follows = leader.weights
    return found
