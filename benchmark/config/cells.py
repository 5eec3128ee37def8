"""A cell is a task and a method with all their settings. With a seed, it makes a run."""

import json
import shlex
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from benchmark.keys.modules import digest

SPLITS = ("test", "validation")
DEVICES = ("cpu", "cuda")
SEEDS_TOGETHER = {"cpu": 1, "cuda": 10}
MAX_SEEDS = 1000
UNTRAINED = "training"
"""What a row needs if it was published without its runs."""


class Cell(BaseModel):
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
    code: dict[str, str] = {}
    """The revisions, and the hashes of the user's files, that decide its weights."""
    scoring_code: dict[str, str] = {}
    """Those that decide only its scores."""
    data: str | None = None
    """The hash of the stored data that it uses, if any."""
    training_data: str | None = None
    """The hash of the part that it is trained on."""
    source: str | None = None
    """In files of format 1, one hash of all its code."""

    # Resolving a cell gives these, for comparing it with stored ones. They are not stored.
    modules: list[str] = Field([], exclude=True)
    """Those of its task, its method and any expert, and then of its trainer and its scorer."""
    at_default: set[str] = Field(set(), exclude=True)
    scoring_settings: set[str] = Field(set(), exclude=True)

    @property
    def settings(self) -> dict[str, Any]:
        return self.method_settings | self.task_settings

    @property
    def methods(self) -> list[str]:
        """Its method, and any expert inside that."""
        return list(filter(None, [self.method, self.method_settings.get("expert")]))

    @property
    def key(self) -> str:
        """The hash of everything that decides a seed's record."""
        unhashed = {"label", "budget", "changes", "training_data"}
        return digest(self.model_dump(exclude=unhashed, exclude_defaults=True))

    @property
    def training_key(self) -> str:
        """The hash of everything that decides a seed's weights."""
        used = {k: v for k, v in self.task_settings.items() if k not in self.scoring_settings}
        return self.but(task_settings=used, scoring_code={}, data=self.training_data).key

    def but(self, **fields: Any) -> "Cell":
        return self.model_copy(update=fields)

    def command(self, seeds: str) -> str:
        words = ["npsuite", "run", self.task, self.method]
        words += ["--seed", seeds, "--budget", self.budget]
        if self.split != "test":
            words += ["--split", self.split]
        for assignment in assignments(self.changes):
            words += ["--set", assignment]
        return shlex.join(words)


class Row(BaseModel):
    """A row of the table of runs: a cell, its seeds, and what its label shows."""

    variant: str
    """Tells apart the rows of one method."""
    cell: Cell
    seeds: list[int]
    custom: dict[str, Any] = {}
    """The settings that the config key `settings` changed."""
    singled_out: dict[str, Any] = {}
    """The settings that a YAML file gives to this method and not to its rivals."""
    needs: str = ""
    """What is missing, if it cannot be run."""
    records: list[tuple[str, str]] = []
    """The key and the origin of each seed's record, once the store has been asked."""

    @property
    def place(self) -> tuple[str, str]:
        """Its variant and method, which no other row of its table has."""
        return self.variant, self.cell.method

    @property
    def status(self) -> str:
        if self.needs == UNTRAINED:
            return "not run"
        return f"not run: needs {self.needs}" if self.needs else ""

    @property
    def departures(self) -> list[str]:
        """The settings in which it departs from its rivals, or from the experiment."""
        return assignments(self.singled_out | self.custom)

    @property
    def label(self) -> str:
        return self.cell.label + (f" ({', '.join(self.departures)})" if self.departures else "")


def assignments(settings: dict[str, Any]) -> list[str]:
    """Settings as `--set` takes them."""
    return [
        f"{name}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
        for name, value in settings.items()
    ]
