"""The functions behind the rules: which files each job needs. Nothing here imports PyTorch."""

import sys
import time
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from benchmark import experiments
from benchmark.errors import UserError, reported, unknown
from benchmark.files import write_atomically
from benchmark.paths import PACKAGE, RESULTS, use_data_dir
from benchmark.running.runs import SEEDS_TOGETHER, Run
from benchmark.selections import SUFFIX, Selection, output_paths
from benchmark.workflow import options, plans

InputFunction: TypeAlias = Callable[[Any], list[str]]

RULES = PACKAGE / "workflow" / "rules"
MINUTES_PER_JOB = {"smoke": 10, "standard": 60, "paper": 24 * 60}
MEMORY_MB = {"smoke": 1000, "standard": 2000, "paper": 4000}
GPU_JOB_MEMORY_MB = 8000


class Wiring:
    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        self.started = time.time()
        self.workflow = workflow
        with reported():
            self.options = options.parse(config)
            self.experiments = experiments.experiment_names()
            self.targets = experiments.targets()
        self.results = RESULTS / self.options.budget
        on_gpu = self.options.device == "cuda"
        self.training_resources = {
            "gpu": int(on_gpu),
            "mem_mb": GPU_JOB_MEMORY_MB if on_gpu else MEMORY_MB[self.options.budget],
            "runtime": MINUTES_PER_JOB[self.options.budget],
        }
        use_data_dir(self.options.data_dir)

    @cached_property
    def plan_file(self) -> Path:
        """Made on first use: while it reads the Snakefile, Snakemake does not tell the targets."""
        actions = [action for action in experiments.ACTIONS if action in self.named]
        made = self.requested or (
            self.experiments if experiments.OVERVIEWS.keys() & actions else []
        )
        wanted = made or (self.experiments if "publish" in actions else [])
        download = (bool(made) or "tune" in actions) and not self.workflow.dryrun
        return plans.cached_plan(self.options, wanted + actions, download)

    @cached_property
    def plan(self) -> plans.Plan:
        return plans.read(self.plan_file)

    @property
    def job(self) -> list[str]:
        return plans.job_command(self.plan_file)

    @cached_property
    def timed_cells(self) -> set[str]:
        return {
            entry.cell.key
            for name, selection in self.plan.selections.items()
            for entry in selection.entries
            if experiments.experiment(name).timed
        }

    def training_threads(self, wildcards: Any) -> int:
        """A timed run computes on one thread too, but holds every core so that it runs alone."""
        is_alone = wildcards.key in self.timed_cells and self.workflow.local_exec
        return self.workflow.cores if is_alone else 1

    def selection(self, name: str) -> Selection:
        with reported():
            self.plan.check(name)
        return self.plan.selections[name]

    def outputs(self, name: str) -> list[str]:
        return [str(path) for path in output_paths(name, self.options.budget).values()]

    @property
    def groups_seeds(self) -> bool:
        """On a GPU, and for many smoke runs, each of which is quicker than importing PyTorch."""
        is_smoke_test = self.options.budget == "smoke" and len(self.requested) > 1
        return self.options.device == "cuda" or is_smoke_test

    def run_inputs(self, runs: list[Run]) -> list[str]:
        """The runs' records. Where seeds are grouped, one job stands for a cell's missing ones."""
        runs = [run for run in runs if not run.reused]
        if not self.groups_seeds:
            return [str(run.record_path()) for run in runs]
        inputs, missing = [], []
        for run in runs:
            if (record := run.record_path()).exists():
                inputs.append(record)
            else:
                missing.append(run)
        for cell, of_cell in groupby(missing, lambda run: run.cell):
            seeds = [str(run.seed) for run in of_cell]
            per_job = 1 if cell.key in self.timed_cells else SEEDS_TOGETHER["cuda"]
            for first in range(0, len(seeds), per_job):
                together = ",".join(seeds[first : first + per_job])
                flag = (
                    self.results / f"jobs/{cell.task}/{cell.method}/seeds{together}-{cell.key}.done"
                )
                flag.unlink(missing_ok=True)  # left by a workflow that was killed
                inputs.append(flag)
        return [str(path) for path in inputs]

    def render_inputs(self, name: str) -> InputFunction:
        def inputs(_: Any) -> list[str]:
            selection = self.selection(name)
            # Other seeds, methods or plotting code change no record. This file tells Snakemake.
            trigger = plans.CACHE / self.options.budget / f"{name}.changed"
            made_from = output_paths(name, self.options.budget)[SUFFIX]
            current = made_from.exists() and made_from.read_text("utf-8") == selection.as_json()
            if not (current and trigger.exists()):
                write_atomically({trigger: str(self.started)})
            return [*self.run_inputs(selection.runs), str(trigger)]

        return inputs

    def experiment_files(self, names: list[str]) -> list[str]:
        """Records too: behind an output that exists, Snakemake would not miss a deleted one."""
        return [
            path
            for name in names
            for path in self.outputs(name) + self.run_inputs(self.selection(name).runs)
        ]

    def target_inputs(self, target: str) -> InputFunction:
        def inputs(_: Any) -> list[str]:
            names = self.targets[target]
            # In a group, an experiment without its data reads "not run", and one that is not for
            # these methods is left out. Neither holds up another.
            with reported():
                if len(names) == 1 and names[0] in self.plan.unsuited:
                    raise UserError(self.plan.unsuited[names[0]])
                if len(names) == 1 and not self.selection(names[0]).runs:
                    raise UserError("\n".join(self.plan.missing_data[names[0]]))
            return self.experiment_files(self.suited(names) or names)

        return inputs

    def suited(self, names: list[str]) -> list[str]:
        return [name for name in names if not self.plan.is_empty(name)]

    @cached_property
    def overviewed(self) -> list[str]:
        """The experiments named beside `claims` or `report`, or else all."""
        names = self.requested or self.experiments
        return self.suited(names) or names

    def overview_inputs(self, _: Any) -> list[str]:
        return self.experiment_files(self.overviewed)

    def requested_files(self, _: Any) -> list[str]:
        return self.experiment_files(self.suited(self.requested))

    def tuning_inputs(self, _: Any) -> list[str]:
        with reported():
            if self.options.settings:
                raise UserError("tune tunes the budget's own settings; give it without `settings`.")
            self.plan.check("tune")
        return self.run_inputs(self.plan.trials)

    @property
    def named(self) -> Collection[str]:
        """The targets on the command line."""
        return self.workflow.dag_settings.targets

    @property
    def requested(self) -> list[str]:
        """The experiments that these stand for."""
        return sorted({name for target in self.named for name in self.targets.get(target, [])})

    @cached_property
    def to_publish(self) -> list[str]:
        """Those named beside `publish`, or else all whose runs are finished."""
        names = self.requested or [
            name
            for name, selection in self.plan.selections.items()
            if all(run.record_path().exists() for run in selection.runs) and is_meant(selection)
        ]
        return [name for name in self.suited(names) if self.selection(name).runs]

    def publishing_inputs(self, _: Any) -> list[str]:
        with reported():
            if not self.to_publish:
                raise UserError(
                    "No experiment is finished with these options. "
                    "Name one to make and publish it: snakemake table1 publish."
                )
        return self.experiment_files(self.to_publish)

    def refuse_target(self, wildcards: Any) -> NoReturn:
        with reported():
            raise unknown("target", wildcards.target, [*self.targets, *experiments.ACTIONS])

    def print_results(self) -> None:
        for name in self.suited(self.requested):
            paths = output_paths(name, self.options.budget)
            print("", paths[".md"].read_text("utf-8"), *paths.values(), sep="\n")
        if "claims" in self.named:
            print(
                "",
                (self.results / "claims.md").read_text("utf-8"),
                self.results / "claims.csv",
                sep="\n",
            )
        if "report" in self.named:
            print("", self.results / "report.html", sep="\n")
        problems = [
            each for name in self.requested for each in self.plan.missing_data.get(name, [])
        ]
        for problem in dict.fromkeys(problems):
            print(f"\nSome rows were not run. {problem}", file=sys.stderr)
        for name in self.requested:
            if name in self.plan.unsuited:
                print(f"\nLeft out of {name}: {self.plan.unsuited[name]}", file=sys.stderr)
        if "tune" in self.named:
            for problem in self.plan.missing_data["tune"]:
                print(f"\nOne task was not tuned. {problem}", file=sys.stderr)

    def print_failures(self) -> None:
        """Repeat the errors that this invocation's jobs left in their logs."""
        for log in sorted(Path(self.results, "logs").rglob("*.log")):
            text = log.read_text("utf-8", "replace") if log.stat().st_mtime > self.started else ""
            if "npsuite: " in text:
                print(f"{log}\n{text[text.rindex('npsuite: ') :]}", file=sys.stderr)
            elif "Traceback" in text:
                print(f"{log}\n{text.splitlines()[-1]}\n", file=sys.stderr)


def is_meant(selection: Selection) -> bool:
    """False for a table that was never asked for, and that `methods` filled with another's runs."""
    name, shown = selection.experiment, {entry.cell.method for entry in selection.entries}
    was_made = output_paths(name, selection.budget)[SUFFIX].exists()
    return was_made or not shown.isdisjoint(experiments.experiment(name).methods)
