"""A cell: a task and a method with all their settings. With a seed, it makes a run."""

import json
import shlex
from typing import Any

from pydantic import BaseModel, ConfigDict

from benchmark.config.sources import digest

SPLITS = ("test", "validation")
DEVICES = ("cpu", "cuda")
SEEDS_TOGETHER = {"cpu": 1, "cuda": 10}
MAX_SEEDS = 1000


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


def assignments(settings: dict[str, Any]) -> list[str]:
    """Settings as `--set` takes them."""
    return [
        f"{name}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
        for name, value in settings.items()
    ]
