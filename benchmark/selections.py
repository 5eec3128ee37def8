"""The runs behind one table or figure. A copy is kept beside every output, as TARGET.runs.json."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from benchmark.experiments import experiment
from benchmark.paths import FIGURES, RESULTS
from benchmark.running.runs import Cell, Run, assignments

SUFFIX = ".runs.json"


class Entry(BaseModel):
    """One row of a table."""

    variant: str
    cell: Cell
    custom: dict[str, Any]
    """The settings that the user changed."""
    needs: str = ""
    """What is missing, if it cannot be run."""
    shipped: Cell | None = None
    reused_seeds: list[int] = []
    """The seeds for which the records of `shipped` stand in."""

    def run(self, seed: int) -> Run:
        if self.shipped and seed in self.reused_seeds:
            return Run(cell=self.shipped, seed=seed, reused=True)
        return self.cell.run(seed)

    @property
    def status(self) -> str:
        return f"not run: needs {self.needs}" if self.needs else ""

    @property
    def label(self) -> str:
        changed = f" ({', '.join(assignments(self.custom))})" if self.custom else ""
        return self.cell.label + changed


class Selection(BaseModel):
    format: Literal[1] = 1
    experiment: str
    budget: str
    seeds: int
    entries: list[Entry]
    rendering: str
    """The hash of the experiment's file and of the code that presents it."""

    def runs_of(self, entry: Entry) -> list[Run]:
        return [] if entry.needs else [entry.run(seed) for seed in range(self.seeds)]

    def is_all_reused(self, entry: Entry) -> bool:
        return len(entry.reused_seeds) == self.seeds

    @property
    def cells(self) -> list[Cell]:
        """Those that are trained here, or would be."""
        return [entry.cell for entry in self.entries if not self.is_all_reused(entry)]

    @property
    def runs(self) -> list[Run]:
        return [run for entry in self.entries for run in self.runs_of(entry)]

    def as_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


def output_paths(name: str, shelf: str) -> dict[str, Path]:
    """An experiment's files by suffix. The list of its runs is last, as it is written last."""
    folders = {".csv": RESULTS, ".md": RESULTS, ".tex": RESULTS}
    if experiment(name).figure:
        folders |= {".points.csv": RESULTS, ".png": FIGURES, ".pdf": FIGURES}
    folders[SUFFIX] = RESULTS
    return {suffix: folder / shelf / f"{name}{suffix}" for suffix, folder in folders.items()}


def stored_selections(shelf: str) -> list[Selection]:
    paths = sorted((RESULTS / shelf).glob(f"*{SUFFIX}"))
    return [Selection.model_validate_json(path.read_bytes()) for path in paths]
