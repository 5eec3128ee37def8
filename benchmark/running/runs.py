"""What a run is, and where its files go."""

import json
import shlex
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from benchmark.paths import RESULTS
from benchmark.running.identity import digest

SPLITS = ("test", "validation")
DEVICES = ("cpu", "cuda")
SEEDS_TOGETHER = {"cpu": 1, "cuda": 10}
MAX_SEEDS = 1000


class Cell(BaseModel):
    """A task and a method with all their settings: a run, but for its seed."""

    model_config = ConfigDict(frozen=True)

    task: str
    method: str
    label: str
    budget: str
    split: str
    task_settings: dict[str, Any]
    method_settings: dict[str, Any]
    changes: dict[str, Any]
    """The settings that differ from the budget's."""
    source: str
    """The hash of the code that trains and scores it."""
    data: str | None = None
    """The hash of the stored data that it uses, if any."""

    @property
    def settings(self) -> dict[str, Any]:
        return self.method_settings | self.task_settings

    @property
    def key(self) -> str:
        """The hash of everything that decides a seed's result."""
        unhashed = {"label", "budget", "changes"} | (set() if self.data else {"data"})
        return digest(self.model_dump(exclude=unhashed))

    def run(self, seed: int) -> "Run":
        return Run(cell=self, seed=seed)


class Run(BaseModel):
    model_config = ConfigDict(frozen=True)

    cell: Cell
    seed: int

    def __str__(self) -> str:
        return f"{self.cell.task} {self.cell.method} seed {self.seed}"

    @property
    def name(self) -> str:
        return f"{self.cell.task}/{self.cell.method}/seed{self.seed}-{self.cell.key}"

    @property
    def stream(self) -> tuple[str, int]:
        """Names its random streams. The method is no part of it, so all see the same data."""
        return self.cell.task, self.seed

    def record_path(self, shelf: str | None = None) -> Path:
        """Its record.json, on its budget's shelf or on another, such as `published`."""
        return RESULTS / (shelf or self.cell.budget) / "runs" / self.name / "record.json"

    def scratch_path(self, suffix: str) -> Path:
        return RESULTS / self.cell.budget / "checkpoints" / f"{self.name}.{suffix}"

    @property
    def command(self) -> str:
        cell = self.cell
        words = ["npsuite", "run", cell.task, cell.method]
        words += ["--seed", str(self.seed), "--budget", cell.budget]
        if cell.split != "test":
            words += ["--split", cell.split]
        for assignment in assignments(cell.changes):
            words += ["--set", assignment]
        return shlex.join(words)


def assignments(settings: dict[str, Any]) -> list[str]:
    """Settings as `--set` takes them."""
    return [
        f"{name}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
        for name, value in settings.items()
    ]
