"""What one call of Snakemake asks for, and its plan."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmark.config import experiments, options, reader
from benchmark.config.experiments import OF_ALL_EXPERIMENTS, experiment
from benchmark.errors import reported, warn
from benchmark.paths import use_data_dir
from benchmark.planning import plans
from benchmark.store.manifests import Manifest
from benchmark.workflow import plan_cache

PLAN_VARIABLE = "NPSUITE_PLAN"


class Request:
    """The options, targets and plan of one call.

    Targets are looked at only on first use: Snakemake does not tell them at the start.
    """

    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow
        given = workflow.config_settings
        with reported():
            for word in given.config_args or []:  # Snakemake keeps the last of two equal keys
                if word.partition("=")[2].lstrip().startswith("{"):
                    reader.parse(word.partition("=")[2], f"--config {word.partition('=')[0]}")
            self.options = options.parse(given.config, given.configfiles)
            self.targets = experiments.targets()
        self.experiments = experiments.experiment_names()
        self.usual = self.targets[experiments.EVERYTHING]
        use_data_dir(self.options.data_dir)

    @cached_property
    def words(self) -> list[str]:
        """The rules and files named on the command line."""
        given = self.workflow.dag_settings
        return [str(word) for word in (*given.targets, *given.forcerun, *given.until)]

    @cached_property
    def by_file(self) -> set[str]:
        """The experiments that are asked for by one of their files, or by their rule."""
        stems = {Path(word).name.partition(".")[0] for word in self.words if "/" in word}
        stems |= {word.removeprefix("render_") for word in self.words if word not in self.targets}
        return stems.intersection(self.experiments)

    @cached_property
    def named(self) -> list[str]:
        """The experiments that are asked for, in any way."""
        by_name = {name for word in self.words for name in self.targets.get(word, [])}
        return sorted(by_name | self.by_file)

    @cached_property
    def plan_file(self) -> Path:
        if not self.workflow.is_main_process and (inherited := os.environ.get(PLAN_VARIABLE)):
            return Path(inherited)  # a job on a cluster follows the plan that submitted it
        shows_all = not self.named and not OF_ALL_EXPERIMENTS.keys().isdisjoint(self.words)
        made = (self.usual if shows_all else self.named) + ["tune"] * ("tune" in self.words)
        wanted = set(made or (self.experiments if "publish" in self.words else []))
        if tasks := {Path(word).parts[-4] for word in self.words if is_record(Path(word))}:
            using = (
                name for name in self.experiments if tasks & {*experiment(name).tasks.values()}
            )
            wanted |= {*using, "tune"}
        with reported():
            download = bool(made) and not self.workflow.dryrun
            cores = self.workflow.resource_settings.cores or 1
            path = plan_cache.plan_file(self.options, sorted(wanted), download, cores)
        os.environ[PLAN_VARIABLE] = str(path)
        return path

    @cached_property
    def plan(self) -> plans.Plan:
        plan = plans.read(self.plan_file)
        for warning in plan.warnings:
            warn(warning)
        return plan

    def manifest(self, name: str) -> Manifest:
        with reported():
            self.plan.check(name)
        return self.plan.manifests[name]

    def suited(self, names: list[str]) -> list[str]:
        """Those that have a row for one of the methods."""
        return [name for name in names if not self.plan.is_empty(name)]


def is_record(path: Path) -> bool:
    return path.match("runs/*/*/seed*/record.json")
