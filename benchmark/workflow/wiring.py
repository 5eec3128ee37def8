"""The functions behind the rules: which files each job needs, and what it is given."""

import pickle
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from snakemake.io import ancient

from benchmark.config import experiments
from benchmark.config.experiments import TUNE
from benchmark.errors import UserError, reported, unknown
from benchmark.files import write_atomically
from benchmark.keys.modules import digest
from benchmark.paths import CACHE, PACKAGE, PUBLISHED, RESULTS
from benchmark.store.manifests import SUFFIX, Manifest, output_paths
from benchmark.store.runs import Run
from benchmark.workflow.request import Request
from benchmark.workflow.trainings import Training, trainings_of

InputFunction: TypeAlias = Callable[[Any], list[str]]

RULES = PACKAGE / "workflow" / "rules"
MINUTES_PER_JOB = {"smoke": 10, "standard": 60, "paper": 24 * 60}
MEMORY_MB = {"smoke": 1000, "standard": 2000, "paper": 4000}
GPU_JOB_MEMORY_MB = 8000


class Wiring(Request):
    def __init__(self, workflow: Any) -> None:
        super().__init__(workflow)
        self.results = RESULTS / self.options.budget
        on_gpu = self.options.device == "cuda"
        self.resources = {
            "gpu": int(on_gpu),
            "mem_mb": GPU_JOB_MEMORY_MB if on_gpu else MEMORY_MB[self.options.budget],
            "runtime": MINUTES_PER_JOB[self.options.budget],
        }

    @cached_property
    def trainings(self) -> dict[str, Training]:
        """By the path of their weights, and by that of each record that is scored from them."""
        given = self.workflow.dag_settings
        return trainings_of(self.plan, is_forced=bool(given.forceall or given.forcerun))

    def training_at(self, path: str) -> Training:
        with reported():
            if path not in self.trainings:
                raise UserError(f"No table has {path}, under these options.")
        return self.trainings[path]

    def training_inputs(self, path: str) -> list[str]:
        """On a GPU, the job of a cell's first seed also trains those that follow it."""
        return list(filter(None, [self.training_at(path).follows]))

    def scoring_inputs(self, path: str) -> list[str]:
        """The weights, unless the record is there already: they may have been deleted since."""
        return [self.training_at(path).weights] if self.training_at(path).is_wanted else []

    def threads(self, path: str) -> int:
        """The cores that a job holds. A timed run uses one, but holds all so that it runs alone."""
        is_alone = self.training_at(path).is_timed and self.workflow.local_exec
        return self.workflow.cores if is_alone else 1

    def arguments(self, path: str) -> tuple[Training, float]:
        return self.training_at(path), self.plan.started

    def manifest(self, name: str) -> Manifest:
        with reported():
            return self.plan.manifest(name)

    def outputs(self, name: str) -> list[str]:
        return [str(path) for path in output_paths(name, self.options.budget).values()]

    def render_inputs(self, name: str) -> InputFunction:
        """The planned manifest, which counts as new unless the outputs are its own, and records."""

        def inputs(_: Any) -> list[str]:
            if name in self.named_alone:
                self.refuse_if_empty(name)
            text = (manifest := self.manifest(name)).as_json()
            planned = CACHE / "manifests" / f"{name}-{digest(text)}.pickle"
            write_atomically({planned: pickle.dumps(manifest)})
            made = output_paths(name, self.options.budget)[SUFFIX]
            is_current = made.exists() and made.read_bytes() == text.encode()
            return [ancient(str(planned)) if is_current else str(planned), *paths_of(manifest.runs)]

        return inputs

    def files_of(self, names: list[str]) -> list[str]:
        """Their outputs, and their records: behind an output, Snakemake would not miss one.

        An experiment that is not for these methods is left out, unless all of them are.
        """
        names = self.plan.suited(names) or names
        return [
            p for name in names for p in self.outputs(name) + paths_of(self.manifest(name).runs)
        ]

    def target_inputs(self, target: str) -> InputFunction:
        return lambda _: self.files_of(self.targets[target])

    def shown_files(self, _: Any) -> list[str]:
        return self.files_of(self.shown) if self.shown else []

    @property
    def shown_manifests(self) -> list[Manifest]:
        return [self.manifest(name) for name in self.plan.suited(self.shown)]

    def refuse_if_empty(self, name: str) -> None:
        with reported():
            if name in self.plan.unsuited:
                raise UserError(self.plan.unsuited[name])
            if not self.manifest(name).runs:
                raise UserError(self.plan.missing_data[name])

    def tuning_inputs(self, _: Any) -> list[str]:
        with reported():
            if self.options.settings:
                raise UserError("tune tunes the budget's own settings; give it without `settings`.")
        return paths_of(self.manifest(TUNE).runs)

    @cached_property
    def to_publish(self) -> list[Manifest]:
        """The experiments asked for, or else the finished ones. A user's own must be named."""
        chosen = self.shown_manifests or filter(is_finished, self.plan.manifests.values())
        return [m for m in chosen if m.runs and (m.experiment in self.named_alone or not m.is_own)]

    def publishing_inputs(self, _: Any) -> list[str]:
        with reported():
            if self.options.split != "test":
                raise UserError("Scores on validation tasks are not published.")
            if not self.to_publish:
                raise UserError(
                    "No experiment is finished with these options, apart from any of your own. "
                    "Name one to make and publish it: snakemake table1 publish."
                )
        return paths_of([run for manifest in self.to_publish for run in manifest.runs])

    def refuse_target(self, wildcards: Any) -> NoReturn:
        with reported():
            if wildcards.target in experiments.experiment_files():
                experiments.experiment(wildcards.target)  # it says what is wrong with its file
            raise unknown("target", wildcards.target, [*self.targets, *experiments.ACTIONS])


def paths_of(runs: list[Run]) -> list[str]:
    return [str(run.record_path) for run in runs if run.origin != PUBLISHED]


def is_finished(manifest: Manifest) -> bool:
    """False also for a table that was never made, and that `methods` filled with another's runs."""
    name, shown = manifest.experiment, {row.cell.method for row in manifest.rows}
    if name == TUNE or not all(map(Path.exists, (run.record_path for run in manifest.runs))):
        return False
    was_made = output_paths(name, manifest.budget)[SUFFIX].exists()
    return was_made or not shown.isdisjoint(manifest.spec.methods)
