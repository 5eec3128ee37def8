"""A plan: the runs that each target needs. It can be read without PyTorch."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from benchmark.config.cells import Cell
from benchmark.config.experiments import experiment
from benchmark.config.options import Options
from benchmark.errors import UserError
from benchmark.store import records
from benchmark.store.manifests import Manifest
from benchmark.store.runs import OWN, Run


class Trial(BaseModel):
    reading: str
    cell: Cell
    run: Run
    """The cell's own run, or one that stands for it."""


class Plan(BaseModel):
    options: Options
    manifests: dict[str, Manifest] = {}
    trials: list[Trial] = []
    """What `tune` compares."""
    obstacles: dict[str, str] = {}
    """Why a target cannot be made with these options. Other targets are not held up."""
    unsuited: dict[str, str] = {}
    """Why an experiment lacks methods that were asked for. Lacking all, it has no manifest."""
    missing_data: dict[str, list[str]] = {}
    """Why rows of an experiment, or trials of `tune`, cannot be run."""
    warnings: list[str] = []
    reads_data: bool = False
    """Whether it depends on stored data, which can change at any time."""
    traces_to_keep: dict[Path, str] = {}
    """The store's, which a job writes, since planning writes no result."""
    records_seen: list[str] = []

    def joined(self, other: "Plan") -> "Plan":
        """One plan of the targets of two, which were made with the same options."""
        by_name = ("manifests", "obstacles", "unsuited", "missing_data", "traces_to_keep")
        parts = {field: getattr(self, field) | getattr(other, field) for field in by_name}
        parts["trials"] = self.trials + other.trials
        parts["warnings"] = self.warnings + other.warnings
        parts["reads_data"] = self.reads_data or other.reads_data
        return self.model_copy(update=parts)

    def uses(self) -> Iterator[tuple[Cell, Run]]:
        """Each run that is used, with today's cell that it is used for."""
        for manifest in self.manifests.values():
            yield from ((row.cell, run) for row in manifest.rows for run in manifest.runs_of(row))
        yield from ((trial.cell, trial.run) for trial in self.trials)

    def cell(self, key: str) -> Cell:
        """The cell to train for a key in a record's path. A stand-in's key means today's cell."""
        for cell, run in self.uses():
            if key == cell.key or (key, OWN) == (run.cell.key, run.origin):
                return cell
        raise UserError(f"No table has a run with the key {key}, under these options.")

    def keys_with_times(self) -> set[str]:
        """Of the cells whose times a table shows."""
        showing = [m for name, m in self.manifests.items() if experiment(name).shows_times]
        return {row.cell.key for manifest in showing for row in manifest.rows}

    def still_holds(self, paths: set[str], same_data: bool = False) -> bool:
        """Whether planning again would give the same, now that these records are there."""
        if self.obstacles or (self.reads_data and not same_data):
            return False  # installing a package can lift an obstacle
        new = paths - {*self.records_seen, *(str(run.record_path) for _, run in self.uses())}
        return set(self.records_seen) <= paths and not any(map(self.might_use, new))

    def might_use(self, record_path: str) -> bool:
        """Whether a record that it did not expect could stand for one of its runs."""
        try:
            stored = records.read_at(Path(record_path), OWN).run.cell
        except UserError:
            return True
        return any(
            (stored.task, stored.method) == (cell.task, cell.method)
            and stored.settings.items() <= cell.settings.items()
            for cell in self.cells()
        )

    def cells(self) -> list[Cell]:
        rows = [row for manifest in self.manifests.values() for row in manifest.rows]
        return [each.cell for each in rows] + [each.cell for each in self.trials]

    def check(self, target: str) -> None:
        if target in self.obstacles:
            raise UserError(self.obstacles[target])
        if self.is_empty(target):
            raise UserError(self.unsuited[target])

    def is_empty(self, name: str) -> bool:
        return name in self.unsuited and name not in {*self.manifests, *self.obstacles}


def read(path: Path) -> Plan:
    return Plan.model_validate_json(path.read_bytes())
