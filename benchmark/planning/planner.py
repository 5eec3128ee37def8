"""Making a plan: the rows that are wanted, their data, and what the store has for them."""

import multiprocessing
from collections.abc import Collection, Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import reduce

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.config.experiments import TUNE, experiment
from benchmark.config.layers import refuse_unknown
from benchmark.config.options import Options
from benchmark.config.validation import naming
from benchmark.errors import DataError, UserError
from benchmark.planning.data import StoredData, reads_data
from benchmark.planning.plans import Plan, Trial
from benchmark.planning.rows import manifest_of, missing_forms
from benchmark.planning.trials import TUNING_SEED, tuning_trials
from benchmark.store.finding import Store
from benchmark.store.manifests import Manifest
from benchmark.store.origins import record_paths, reused_origins
from benchmark.store.runs import Run


def make_plan(
    options: Options, wanted: Collection[str], download: bool = False, cores: int = 1
) -> Plan:
    """The plan of these experiments, and of "tune" if it is among them."""
    with naming(", ".join(options.settings_files)):
        refuse_unknown(options.settings, catalog.sound_tasks(), load_all=True)
    if options.tasks and TUNE not in wanted:
        raise UserError("The config key `tasks` limits `tune`, and no other target.")
    planner, groups = Planner(options, download), by_shared_tasks(wanted)
    # Replay is what takes time, and it is needed only where there are records.
    if (processes := min(cores, len(groups))) < 2 or not planner.plan.records_seen:
        return planner.plan_of(wanted)
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
        return reduce(Plan.joined, pool.map(planner.plan_of, groups))


def by_shared_tasks(wanted: Collection[str]) -> list[list[str]]:
    """Groups of experiments that have no task in common, the largest first."""
    groups: list[tuple[set[str], list[str]]] = []
    for name in wanted:
        tasks = set(catalog.task_names() if name == TUNE else experiment(name).tasks.values())
        names = [name]
        for shared in [group for group in groups if group[0] & tasks]:
            groups.remove(shared)
            tasks, names = tasks | shared[0], shared[1] + names
        groups.append((tasks, names))
    return sorted((names for _, names in groups), key=len, reverse=True)


class Planner:
    def __init__(self, options: Options, download: bool) -> None:
        self.options, self.download = options, download
        self.plan = Plan(options=options, records_seen=sorted(record_paths(options)))
        self.store, self.data = Store(reused_origins(options)), StoredData()

    def plan_of(self, wanted: Iterable[str]) -> Plan:
        for name in wanted:
            try:
                self.add_trials() if name == TUNE else self.add_experiment(name)
            except UserError as error:
                self.plan.obstacles[name] = str(error)
        self.plan.traces_to_keep = self.store.traces_to_keep
        return self.plan

    def add_experiment(self, name: str) -> None:
        if problem := missing_forms(experiment(name), self.options):
            self.plan.unsuited[name] = problem
        manifest = manifest_of(name, self.options)
        for row in manifest.rows:
            seeds = range(manifest.seeds_of(*row.place))
            try:
                row.cell = self.with_data(row.cell, seeds)
                row.use(self.runs_for(row.cell, seeds))
            except DataError as error:
                row.needs = error.needs
                self.note_missing(name, error)
        if experiment(name).timed:
            keep_to_one_machine(manifest)
        if manifest.rows:
            self.plan.manifests[name] = manifest

    def add_trials(self) -> None:
        for reading, trial in tuning_trials(self.options):
            try:
                cell = self.with_data(trial, [TUNING_SEED])
                (run,) = self.runs_for(cell, [TUNING_SEED])
                self.plan.trials.append(Trial(reading=reading, cell=cell, run=run))
            except DataError as error:
                self.note_missing(TUNE, error)

    def with_data(self, cell: Cell, seeds: Collection[int]) -> Cell:
        """The cell with the hash of its data. Nothing is downloaded for runs that are reused."""
        self.plan.reads_data |= reads_data(cell)
        for theirs in (cell.but(data=digest) for digest in self.store.reused_data(cell)):
            with suppress(DataError):
                return self.data.attached(cell)  # other images make other runs
            if all(self.store.find(theirs, seed) for seed in seeds):
                return theirs
        return self.data.attached(cell, self.download)

    def runs_for(self, cell: Cell, seeds: Iterable[int]) -> list[Run]:
        runs = self.store.find_all(cell, seeds)
        for run in runs:
            if not run.record_path.exists() and (older := self.store.find_older(cell, run.seed)):
                warning = (
                    f"The records of {cell.method} on {cell.task} were made by older code, "
                    f"and are not used: {older[1]}."
                )
                self.plan.warnings += [warning] * (warning not in self.plan.warnings)
        return runs

    def note_missing(self, target: str, error: DataError) -> None:
        if str(error) not in (problems := self.plan.missing_data.setdefault(target, [])):
            problems.append(str(error))


def keep_to_one_machine(manifest: Manifest) -> None:
    """Reuse a timed table from one origin or not at all, as machines differ in speed."""
    if len({run.origin for run in manifest.runs}) > 1:
        own = Store()
        for row in manifest.rows:
            row.use(own.find_all(row.cell, range(manifest.seeds_of(*row.place))))
