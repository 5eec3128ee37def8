"""What one call of Snakemake asks for, and its plan."""

import atexit
import gc
import os
import pickle
import time
import uuid
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmark.config import experiments, options, reader
from benchmark.config.experiments import OF_ALL_EXPERIMENTS, TUNE
from benchmark.errors import reported, warn
from benchmark.files import locked, write_atomically
from benchmark.paths import CACHE, use_data_dir

if TYPE_CHECKING:
    from benchmark.workflow.plan import Plan

PLAN_VARIABLE = "NPSUITE_PLAN"


class Request:
    """The options, targets and plan of one call.

    Targets are looked at only on first use: Snakemake does not tell them at the start.
    """

    def __init__(self, workflow: Any) -> None:
        self.workflow, self.locks, self.started = workflow, ExitStack(), time.time()
        given = workflow.config_settings
        with reported():
            for word in given.config_args or []:  # Snakemake keeps the last of two equal keys
                if word.partition("=")[2].lstrip().startswith("{"):
                    reader.parse(word.partition("=")[2], f"--config {word.partition('=')[0]}")
            self.options = options.parse(given.config, given.configfiles)
            self.targets = experiments.targets()
        self.experiments = experiments.experiment_names()
        gc.set_threshold(100_000)  # or sweeping PyTorch's objects takes a sixth of a dry run
        atexit.register(gc.freeze)
        use_data_dir(self.options.data_dir)

    @cached_property
    def words(self) -> list[str]:
        """The rules and files named on the command line."""
        given = self.workflow.dag_settings
        return [str(word) for word in (*given.targets, *given.forcerun, *given.until)]

    @cached_property
    def named_alone(self) -> set[str]:
        """The experiments that are asked for by a name, a file or a rule, and not in a group."""
        names = {Path(w).name.partition(".")[0].removeprefix("render_") for w in self.words}
        specs = {name: experiments.experiment(name) for name in self.experiments}
        return {name for name, spec in specs.items() if names & {name, *spec.aliases}}

    @cached_property
    def named(self) -> list[str]:
        """The experiments that are asked for, alone or in a group."""
        return sorted(self.named_alone.union(*(self.targets.get(w, []) for w in self.words)))

    @cached_property
    def shown(self) -> list[str]:
        """Those, or all if `claims` or `report` is asked for without any."""
        return self.named or (self.targets[experiments.EVERYTHING] if self.has_claims else [])

    @property
    def has_claims(self) -> bool:
        return not OF_ALL_EXPERIMENTS.keys().isdisjoint(self.words)

    @cached_property
    def plan(self) -> "Plan":
        from benchmark.workflow.plan import make_plan  # it imports PyTorch, which `help` need not

        if not self.workflow.is_main_process:  # a job on a cluster follows the plan that sent it
            return pickle.loads(Path(os.environ[PLAN_VARIABLE]).read_bytes())
        made, is_real = self.shown + [TUNE] * (TUNE in self.words), not self.workflow.dryrun
        is_of_any = any(word == "publish" or "/seed" in word for word in self.words)
        with reported():
            if is_real:
                self.wait_for_others(self.shown + ["claims"] * self.has_claims)
            wanted = made or (self.experiments if is_of_any else [])
            plan = make_plan(self.options, wanted, download=is_real and bool(made))
            if is_real:
                path = CACHE / f"plan-{uuid.uuid4()}.pickle"
                write_atomically({path: pickle.dumps(plan)})
                atexit.register(path.unlink, missing_ok=True)
                os.environ[PLAN_VARIABLE] = str(path)
        return plan

    def wait_for_others(self, names: list[str]) -> None:
        """Hold these outputs until the end, so that no other command's results take their place."""
        for name in sorted(names):
            waiting = partial(warn, f"Another command is making {name}; waiting for it.")
            self.locks.enter_context(locked(CACHE / self.options.budget / f"{name}.lock", waiting))
