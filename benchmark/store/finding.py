"""The store: the one place that decides which record, weights or checkpoint stands for a run."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic_core import to_jsonable_python
from torch import Tensor

from benchmark.config.cells import Cell
from benchmark.config.resolving import resolve, settings_classes
from benchmark.errors import UserError, warn
from benchmark.paths import PUBLISHED
from benchmark.store import checkpoints, records, shipped_weights
from benchmark.store.manifests import published_in
from benchmark.store.records import Record
from benchmark.store.replay import released, traces
from benchmark.store.runs import OWN, Run, folder_of


@dataclass(frozen=True)
class Weights:
    path: Path
    older_code: bool

    def load(self) -> dict[str, Tensor]:
        if self.path.suffix == shipped_weights.SUFFIX:
            return shipped_weights.load(self.path)
        return checkpoints.load(self.path)["method"]


class Store:
    """The user's own results, and then those of each reused origin.

    Within each, a record with the run's key comes first. Next is one of equal settings whose code
    is shown to behave as today's does. Any other of equal settings was made by older code.
    """

    def __init__(self, reused: Sequence[str] = ()) -> None:
        self.origins = [OWN, *reused]
        self.listings: dict[Path, list[Record]] = {}
        self.traces_to_keep: dict[Path, str] = {}
        """For own records that were found and have none. With one, they outlive edited plug-ins."""

    def find(self, cell: Cell, seed: int) -> Run | None:
        """The finished run that stands for this one."""
        for origin in self.origins:
            exact = Run(cell=cell, seed=seed, origin=origin)
            if origin == OWN and exact.record_path.exists():
                return exact  # if it is damaged, whoever reads it says how to remake it
            for record in self.alike(cell, origin):
                if record.run.seed == seed and not change_since(record, cell):
                    needs_trace = origin == OWN and record.stored_trace() is None
                    if needs_trace and (trace := traces.as_json(cell)):
                        self.traces_to_keep[record.run.shared_trace_path] = trace
                    return record.run
        return None

    def find_all(self, cell: Cell, seeds: Iterable[int]) -> list[Run]:
        """For each seed, the run that stands for it, or else the run that is to be trained."""
        return [self.find(cell, seed) or Run(cell=cell, seed=seed) for seed in seeds]

    def find_older(self, cell: Cell, seed: int) -> tuple[Record, str] | None:
        """The newest record of this run that older code made, and what has changed since."""
        older = [
            (record, change)
            for origin in self.origins
            for record in self.alike(cell, origin)
            if record.run.seed == seed and (change := change_since(record, cell))
        ]
        return max(older, key=lambda pair: pair[0].facts.get("finished", ""), default=None)

    def own_runs(self, cell: Cell) -> list[Run]:
        """The user's finished runs of a cell, whatever their seeds."""
        seeds = {record.run.seed for record in self.alike(cell, OWN)}
        return [run for seed in sorted(seeds) if (run := self.find(cell, seed)) and not run.origin]

    def reused_data(self, cell: Cell) -> list[str]:
        """The hashes of the stored data on which others have run this task and method."""
        found = (r.run.cell.data for origin in self.origins[1:] for r in self.listing(cell, origin))
        return list(dict.fromkeys(filter(None, found)))

    def find_checkpoint(self, run: Run, device: str) -> Path | None:
        """The unfinished training that this run can continue."""
        return next(saved_states(run, run.scratch_path(f"{device}.pt"), device), None)

    def find_weights(self, cell: Cell, seed: int) -> Weights | None:
        """The weights of the run that stands for this one, or else of one by older code."""
        run = Run(cell=cell, seed=seed)
        if (found := self.find(cell, seed)) and found.weights_path.exists():
            return Weights(found.weights_path, older_code=False)
        if path := next(saved_states(run, run.weights_path, "cpu"), None):
            return Weights(path, older_code=False)
        if (older := self.find_older(cell, seed)) and older[0].run.weights_path.exists():
            return Weights(older[0].run.weights_path, older_code=True)
        return None

    def find_shipped_weights(
        self, cell: Cell, seed: int, exactly: bool
    ) -> tuple[Weights, Cell] | None:
        """Shipped weights of this cell, or else of its task and method, with their own cell."""
        for record in shipped_weights.shipped(cell.task, cell.method, cell.budget, seed):
            stored = record.run.cell
            if same_settings(stored, cell) or not exactly:
                today = resolve(cell.task, cell.method, cell.budget, stored.settings, tuned=False)
                today = today.but(data=stored.data)
                is_older = bool(change_since(record, today))
                return Weights(shipped_weights.path_of(record.run), is_older), today
        return None

    def find_under_earlier_defaults(self, cell: Cell, seed: int, free: set[str]) -> Cell | None:
        """The user's newest run that differs only in `free` settings that it left alone."""
        found = [
            record
            for record in self.listing(cell, OWN)
            if record.run.seed == seed
            and same_settings(
                record.run.cell, cell, apart_from=free - record.run.cell.changes.keys()
            )
        ]
        newest = max(found, key=lambda record: record.facts.get("finished", ""), default=None)
        return newest.run.cell if newest else None

    def alike(self, cell: Cell, origin: str) -> list[Record]:
        """The records of equal settings: those with its key, then the keys with the most seeds."""
        by_key = defaultdict(list)
        for record in self.listing(cell, origin):
            if same_settings(record.run.cell, cell):
                by_key[record.run.cell.key].append(record)
        exact = by_key.pop(cell.key, [])
        others = sorted(by_key.values(), key=len, reverse=True)
        return [record for of_key in (exact, *others) for record in of_key]

    def listing(self, cell: Cell, origin: str) -> list[Record]:
        """The sound records of a task and a method. They are read once."""
        folder = folder_of(origin, cell.budget) / "runs" / cell.task / cell.method
        if folder not in self.listings:
            self.listings[folder] = []
            for path in sorted(folder.glob("seed*-*/record.json")):
                try:
                    self.listings[folder].append(records.read_at(path, origin))
                except UserError as error:
                    warn(f"{error} It is passed over.")
        return self.listings[folder]


def same_settings(stored: Cell, cell: Cell, apart_from: Collection[str] = ()) -> bool:
    """Whether two cells have equal settings. Any added since must be at their defaults."""
    if (stored.split, stored.data) != (cell.split, cell.data):
        return False
    compared = {name: value for name, value in stored.settings.items() if name not in apart_from}
    if not compared.items() <= cell.settings.items():
        return False
    added = cell.settings.keys() - stored.settings.keys() - set(apart_from)
    fields = {k: v for model in settings_classes(cell) for k, v in model.model_fields.items()}
    return all(
        cell.settings[name]
        == to_jsonable_python(fields[name].get_default(call_default_factory=True))
        for name in added
    )


def change_since(record: Record, cell: Cell) -> str | None:
    """What today's code does differently from that which made a record, if anything."""
    run = record.run
    if run.cell.key == cell.key:
        return None
    if run.origin == PUBLISHED and (run.cell.key, cell.key) in replayed_when_published():
        return None
    return code_change(run.cell, cell, record.stored_trace(), record.device, run.record_path)


@cache
def replayed_when_published() -> set[tuple[str, str]]:
    """The key of each shipped stand-in, with a key that it was shown to stand for."""
    rows = (row for manifest in published_in(PUBLISHED) for row in manifest.rows)
    return {(stand_in.cell.key, row.cell.key) for row in rows for stand_in in row.stand_ins}


def code_change(stored: Cell, cell: Cell, trace: str | None, device: str, file: Path) -> str | None:
    """What has changed since a stored cell, judged by its trace.

    The first release kept none, or a slight one, so it needs witnesses.
    """
    then = traces.parse(trace, file) if trace else None
    if then and (change := traces.change_since(then, cell, device)):
        return change
    if then and then["format"] > 1:
        return None
    if then or released.made(stored):
        return released.change_since(cell, device, file)
    return "its code has changed, and it kept no replay trace"


def saved_states(run: Run, exact: Path, device: str) -> Iterator[Path]:
    """The files beside `exact`, a checkpoint or weights, that belong to the same run."""
    if exact.exists():
        yield exact
    for path in sorted(set(exact.parent.glob(exact.name.replace(run.cell.key, "*"))) - {exact}):
        try:
            state = checkpoints.load(path)
        except (UserError, FileNotFoundError):  # another cell's goes as soon as that one finishes
            continue
        stored = Cell(**state["cell"]) if "cell" in state else released.cell_then(run.cell)
        is_alike = stored.key in path.name and same_settings(stored, run.cell)
        if is_alike and not code_change(stored, run.cell, state.get("trace"), device, path):
            yield path
