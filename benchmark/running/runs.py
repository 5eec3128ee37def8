"""What a run is, and where its files go."""

import json
import shlex
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from benchmark.paths import RESULTS, SHIPPED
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

    def command(self, seeds: str) -> str:
        words = ["npsuite", "run", self.task, self.method]
        words += ["--seed", seeds, "--budget", self.budget]
        if self.split != "test":
            words += ["--split", self.split]
        for assignment in assignments(self.changes):
            words += ["--set", assignment]
        return shlex.join(words)


class Run(BaseModel):
    model_config = ConfigDict(frozen=True)

    cell: Cell
    seed: int
    reused: bool = Field(False, exclude=True)
    """Whether its record is the one that came with the package."""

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
        shelf = shelf or (SHIPPED if self.reused else self.cell.budget)
        return RESULTS / shelf / "runs" / self.name / "record.json"

    def weights_path(self) -> Path:
        return RESULTS / self.cell.budget / "weights" / f"{self.name}.pt"

    def scratch_path(self, suffix: str) -> Path:
        return RESULTS / self.cell.budget / "checkpoints" / f"{self.name}.{suffix}"

    @property
    def command(self) -> str:
        return self.cell.command(str(self.seed))


def assignments(settings: dict[str, Any]) -> list[str]:
    """Settings as `--set` takes them."""
    return [
        f"{name}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
        for name, value in settings.items()
    ]
