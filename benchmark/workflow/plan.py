"""A plan: the rows of each table that is wanted, and the record that each run has or will have."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

from benchmark.config import catalog
from benchmark.config.cells import UNTRAINED, Cell, Row
from benchmark.config.experiments import EXPERIMENTS, TUNE, experiment
from benchmark.config.layers import refuse_unknown
from benchmark.config.options import Options
from benchmark.config.references import entries_for
from benchmark.config.rows import missing_form, rows_of
from benchmark.config.trials import tuning_trials
from benchmark.config.validation import naming
from benchmark.errors import DataError, UserError, warn
from benchmark.keys.modules import digest, digest_of, imported_by
from benchmark.paths import PUBLISHED, overriding
from benchmark.store.data import StoredData
from benchmark.store.finding import Store
from benchmark.store.manifests import BESIDE, Manifest, shipped
from benchmark.store.runs import Run, origin_at
from benchmark.train import process


@dataclass
class Plan:
    options: Options
    manifests: dict[str, Manifest] = field(default_factory=dict)
    """By experiment. The trials of `tune` are the rows of one more."""
    obstacles: dict[str, str] = field(default_factory=dict)
    """Why a target cannot be made with these options. Other targets are not held up."""
    unsuited: dict[str, str] = field(default_factory=dict)
    """Why an experiment lacks methods that were asked for. Lacking all, it has no manifest."""
    missing_data: dict[str, str] = field(default_factory=dict)
    """Why some rows of a target cannot be run."""
    started: float = field(default_factory=time.time)

    @property
    def runs(self) -> list[Run]:
        return list({run.name: run for m in self.manifests.values() for run in m.runs}.values())

    def manifest(self, name: str) -> Manifest:
        if name not in self.manifests:
            raise UserError(self.obstacles.get(name) or self.unsuited[name])
        return self.manifests[name]

    def without_obstacles(self) -> Self:
        for problem in self.obstacles.values():
            raise UserError(problem)
        return self

    def suited(self, names: list[str]) -> list[str]:
        """Those that have a row for one of the methods."""
        return [name for name in names if name in self.manifests or name in self.obstacles]


def make_plan(options: Options, wanted: Collection[str], download: bool = False) -> Plan:
    """The plan of these experiments, and of "tune" if it is among them."""
    process.configure()
    if options.settings:
        with naming(", ".join(options.settings_files)):
            refuse_unknown(options.settings, catalog.sound_tasks(), load_all=True)
    if options.tasks and TUNE not in wanted:
        raise UserError("The config key `tasks` limits `tune`, and no other target.")
    plan, data = Plan(options), StoredData()
    store = Store([origin_at(place, options.budget) for place in options.reuse])
    for name in wanted:
        try:
            manifest = manifest_of(name, plan)
            for row in (row for row in manifest.rows if not row.needs):
                try:
                    row.cell = with_data(row, store, data, download)
                except DataError as error:
                    row.needs = error.needs
                    plan.missing_data[name] = str(error)
            if manifest.rows:
                plan.manifests[name] = manifest.located(store)
        except UserError as error:
            plan.obstacles[name] = str(error)
    for cell, seed, *_ in (run for run in plan.runs if not run.record_path.exists()):
        if reason := store.why_not_found(cell, seed):
            warn(f"The records of {cell.method} on {cell.task} are out of date: {reason}.")
    return plan


def manifest_of(name: str, plan: Plan) -> Manifest:
    options = plan.options
    if name == TUNE:
        return Manifest(experiment=name, budget=options.budget, rows=tuning_trials(options))
    spec = experiment(name)
    for method in options.methods_for(spec.methods):
        if problem := missing_form(spec, method):
            plan.unsuited.setdefault(name, problem)
    rows = rows_of(spec, options)
    if options.budget == BESIDE and PUBLISHED in options.reuse:
        limit_to_shipped(rows, name, options)
    manifest = Manifest(experiment=name, budget=options.budget, rows=rows, planned_spec=spec)
    files = {(EXPERIMENTS, f"{name}.yaml"), *(file for row in rows for file in files_of(row.cell))}
    manifest.overrides = sorted(filter(None, (overriding(*file) for file in files)))
    code = imported_by(["benchmark.report.outputs", f"benchmark.report.figures.{spec.figure}"])
    specs = [spec, *map(spec.part_behind, spec.ranking.parts if spec.ranking else [])]
    shown = [each.model_dump(exclude={"claims", "caveats"}) for each in specs]
    manifest.rendering = digest([digest_of(code), *shown, entries_for(manifest.subjects)])
    return manifest


def limit_to_shipped(rows: list[Row], name: str, options: Options) -> None:
    """Leave the rows and the seeds that were shipped, but for those that the options ask for."""
    theirs = {row.place: row for row in getattr(shipped(name, options.budget), "rows", [])}
    named = [*(options.methods or []), *options.added_methods]
    for row in (row for row in rows if row.place in theirs):
        if theirs[row.place].needs != UNTRAINED:
            row.seeds = row.seeds if options.seeds else theirs[row.place].seeds
        elif row.cell.method not in named:
            row.needs = UNTRAINED


def files_of(cell: Cell) -> list[tuple[str, str]]:
    """The package and the name of each file that a plug-in could override."""
    methods = [(catalog.package_for(cell.task), f"{name}.py") for name in cell.methods]
    return [*methods, (catalog.TASKS, f"{cell.task}.py"), (catalog.TASKS, f"{cell.task}.yaml")]


def with_data(row: Row, store: Store, data: StoredData, download: bool) -> Cell:
    """A row's cell with the hash of its data. Nothing is downloaded for runs that are reused."""
    reused = store.with_reused_data(row.cell, row.seeds)
    try:
        return data.attached(row.cell, download and not reused)
    except DataError:
        if not reused:
            raise
        return reused
