"""A run, and where its files are."""

from pathlib import Path
from typing import NamedTuple

from benchmark.config.cells import Cell
from benchmark.errors import UserError
from benchmark.paths import PUBLISHED, RESULTS, SHIPPED

OWN = ""


def folder_of(origin: str, budget: str) -> Path:
    """The folder that holds an origin's `runs/`."""
    return {OWN: RESULTS / budget, PUBLISHED: SHIPPED}.get(origin) or Path(origin)


def origin_at(place: str, budget: str) -> str:
    """The origin that `reuse` names: a working folder, its `results/`, or a folder of `runs/`."""
    if place == PUBLISHED:
        if not (SHIPPED / "runs").is_dir():
            raise UserError(f"This copy of npsuite has no shipped records in {SHIPPED}.")
        return PUBLISHED
    given = Path(place).expanduser()
    for folder in (given / budget, given / RESULTS / budget, given):
        if (folder / "runs").is_dir():
            return f"./{folder}" if str(folder) == PUBLISHED else str(folder)
    raise UserError(
        f"reuse names {place!r}, which holds no records of the {budget} budget.\n"
        "Give `published`, or folders such as ../lab/results, separated by commas."
    )


class Run(NamedTuple):
    cell: Cell
    seed: int
    key: str = ""
    """That in the names of its files, if it is not the cell's."""
    origin: str = OWN
    """Whose record it is: the user's own, "published" for a shipped one, or else a folder's."""

    def __str__(self) -> str:
        return f"{self.cell.task} {self.cell.method} seed {self.seed}"

    @property
    def name(self) -> str:
        return f"{self.cell.task}/{self.cell.method}/seed{self.seed}-{self.key or self.cell.key}"

    def path(self, subfolder: str, suffix: str = "") -> Path:
        return folder_of(self.origin, self.cell.budget) / subfolder / f"{self.name}{suffix}"

    @property
    def record_path(self) -> Path:
        return self.path("runs", "/record.json")

    def scratch_path(self, suffix: str) -> Path:
        """A checkpoint, a lock or a note of progress. Runs that train alike share them."""
        return Run(self.cell, self.seed, self.cell.training_key).path("checkpoints", f".{suffix}")

    @property
    def command(self) -> str:
        return self.cell.command(str(self.seed))
