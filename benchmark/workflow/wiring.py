"""The functions behind the rules: which files each job needs. None writes, or imports PyTorch."""

import time
from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from typing import Any, NoReturn, TypeAlias

from benchmark.config import experiments
from benchmark.config.cells import SEEDS_TOGETHER
from benchmark.errors import UserError, reported, unknown
from benchmark.paths import PACKAGE, PUBLISHED, RESULTS
from benchmark.store.manifests import SUFFIX, Manifest, output_paths
from benchmark.store.runs import Run
from benchmark.workflow import plan_cache
from benchmark.workflow.request import Request

InputFunction: TypeAlias = Callable[[Any], list[str]]

RULES = PACKAGE / "workflow" / "rules"
MINUTES_PER_JOB = {"smoke": 10, "standard": 60, "paper": 24 * 60}
MEMORY_MB = {"smoke": 1000, "standard": 2000, "paper": 4000}
GPU_JOB_MEMORY_MB = 8000


class Wiring(Request):
    def __init__(self, workflow: Any) -> None:
        self.started = time.time()
        super().__init__(workflow)
        self.results = RESULTS / self.options.budget
        on_gpu = self.options.device == "cuda"
        self.training_resources = {
            "gpu": int(on_gpu),
            "mem_mb": GPU_JOB_MEMORY_MB if on_gpu else MEMORY_MB[self.options.budget],
            "runtime": MINUTES_PER_JOB[self.options.budget],
        }

    @property
    def job(self) -> list[str]:
        """The command of a job. It waits for records that a shared file system is slow to show."""
        *command, plan = plan_cache.job_command(self.plan_file)
        return [*command, "--patience", str(self.workflow.execution_settings.latency_wait), plan]

    @cached_property
    def timed_keys(self) -> set[str]:
        timed = [m for n, m in self.plan.manifests.items() if experiments.experiment(n).timed]
        return {run.cell.key for manifest in timed for run in manifest.runs}

    @cached_property
    def keys_with_times(self) -> set[str]:
        return self.plan.keys_with_times()

    def training_threads(self, wildcards: Any) -> int:
        """The cores that a job holds. A timed run uses one, but holds all so that it runs alone."""
        is_alone = wildcards.key in self.timed_keys and self.workflow.local_exec
        return self.workflow.cores if is_alone else 1

    def outputs(self, name: str) -> list[str]:
        return [str(path) for path in output_paths(name, self.options.budget).values()]

    @property
    def groups_seeds(self) -> bool:
        """True on a GPU, and for many smoke runs, each quicker than importing PyTorch."""
        is_smoke_test = self.options.budget == "smoke" and len(self.named) > 1
        return self.options.device == "cuda" or is_smoke_test

    def run_inputs(self, runs: list[Run]) -> list[str]:
        """The runs' records. Where seeds are grouped, a flag stands for a cell's missing ones."""
        inputs, grouped = [], []
        for run in (run for run in runs if run.origin != PUBLISHED):
            if self.groups_seeds and not run.record_path.exists():
                grouped.append(run)
            else:
                inputs.append(str(run.record_path))
        lone_keys = self.keys_with_times if self.options.device == "cuda" else self.timed_keys
        for cell, of_cell in groupby(grouped, lambda run: run.cell):
            seeds = [str(run.seed) for run in of_cell]
            per_job = 1 if cell.key in lone_keys else SEEDS_TOGETHER["cuda"]
            # The time is in the path, so a flag that a killed workflow left means nothing.
            folder = self.results / "jobs" / cell.task / cell.method
            ending = f"{cell.key}-{self.started * 1000:.0f}.done"
            inputs += [
                str(folder / f"seeds{'_'.join(seeds[first : first + per_job])}-{ending}")
                for first in range(0, len(seeds), per_job)
            ]
        return inputs

    def render_inputs(self, name: str) -> InputFunction:
        def inputs(_: Any) -> list[str]:
            if name in self.by_file:
                self.refuse_if_empty(name)
            manifest = self.manifest(name)
            made_from = output_paths(name, self.options.budget)[SUFFIX]
            is_current = made_from.exists() and made_from.read_text("utf-8") == manifest.as_json()
            # Other seeds, methods or plotting code change no record. The plan is always newer.
            return self.run_inputs(manifest.runs) + ([] if is_current else [str(self.plan_file)])

        return inputs

    def experiment_files(self, names: list[str]) -> list[str]:
        """Their outputs, and their records: behind an output, Snakemake would not miss one."""
        return [
            path
            for name in names
            for path in self.outputs(name) + self.run_inputs(self.manifest(name).runs)
        ]

    def target_inputs(self, target: str) -> InputFunction:
        def inputs(_: Any) -> list[str]:
            # In a group, an experiment without its data reads "not run", and one that is not for
            # these methods is left out. Neither holds up another.
            if len(names := self.targets[target]) == 1:
                self.refuse_if_empty(names[0])
            return self.experiment_files(self.suited(names) or names)

        return inputs

    def refuse_if_empty(self, name: str) -> None:
        with reported():
            if name in self.plan.unsuited:
                raise UserError(self.plan.unsuited[name])
            if not self.manifest(name).runs:
                raise UserError("\n".join(self.plan.missing_data[name]))

    @cached_property
    def reported_on(self) -> list[str]:
        """The experiments named beside `claims` or `report`, or else all."""
        names = self.named or self.usual
        return self.suited(names) or names

    def report_inputs(self, _: Any) -> list[str]:
        return self.experiment_files(self.reported_on)

    def verifying_inputs(self, _: Any) -> list[str]:
        return self.experiment_files(self.suited(self.named))

    def tuning_inputs(self, _: Any) -> list[str]:
        with reported():
            if self.options.settings:
                raise UserError("tune tunes the budget's own settings; give it without `settings`.")
            self.plan.check("tune")
        return self.run_inputs([trial.run for trial in self.plan.trials])

    @cached_property
    def to_publish(self) -> list[str]:
        """The experiments named beside `publish`, or else all whose runs are finished."""
        names = self.named or [
            name
            for name, manifest in self.plan.manifests.items()
            if all(run.record_path.exists() for run in manifest.runs) and is_meant(manifest)
        ]
        return [name for name in self.suited(names) if self.manifest(name).runs]

    def publishing_inputs(self, _: Any) -> list[str]:
        with reported():
            if self.options.split != "test":
                raise UserError(
                    "Scores on validation tasks are for choosing, and are not published."
                )
            if not self.to_publish:
                raise UserError(
                    "No experiment is finished with these options. "
                    "Name one to make and publish it: snakemake table1 publish."
                )
        return self.experiment_files(self.to_publish)

    def refuse_target(self, wildcards: Any) -> NoReturn:
        with reported():
            if wildcards.target in experiments.experiment_files():
                experiments.experiment(wildcards.target)  # it says what is wrong with its file
            raise unknown("target", wildcards.target, [*self.targets, *experiments.ACTIONS])


def is_meant(manifest: Manifest) -> bool:
    """Whether a finished table is one that the user meant to make.

    It is false for a table that was never asked for, and that `methods` filled with another's runs.
    """
    name, shown = manifest.experiment, {row.cell.method for row in manifest.rows}
    was_made = output_paths(name, manifest.budget)[SUFFIX].exists()
    return was_made or not shown.isdisjoint(experiments.experiment(name).methods)
