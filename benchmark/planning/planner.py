"""Making a plan: the rows that are wanted, their data, and what the store has for them."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.config.experiments import experiment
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

TUNE = "tune"


def make_plan(options: Options, wanted: Collection[str], download: bool = False) -> Plan:
    """The plan of these experiments, and of "tune" if it is among them."""
    with naming(", ".join(options.settings_files)):
        refuse_unknown(options.settings, catalog.sound_tasks(), load_all=True)
    planner = Planner(options, download)
    for name in wanted:
        try:
            planner.add_trials() if name == TUNE else planner.add_experiment(name)
        except UserError as error:
            planner.plan.obstacles[name] = str(error)
    planner.plan.traces_to_keep = planner.store.traces_to_keep
    return planner.plan


class Planner:
    def __init__(self, options: Options, download: bool) -> None:
        self.options, self.download = options, download
        self.plan = Plan(options=options, records_seen=sorted(record_paths(options)))
        self.store, self.data = Store(reused_origins(options)), StoredData()

    def add_experiment(self, name: str) -> None:
        if problem := missing_forms(experiment(name), self.options):
            self.plan.unsuited[name] = problem
        manifest = manifest_of(name, self.options)
        seeds = range(manifest.seeds)
        for row in manifest.rows:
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
        for trial in tuning_trials(self.options):
            try:
                cell = self.with_data(trial, [TUNING_SEED])
                self.plan.trials.append(Trial(cell=cell, run=self.runs_for(cell, [TUNING_SEED])[0]))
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
        for row in manifest.rows:
            row.use(Store().find_all(row.cell, range(manifest.seeds)))
