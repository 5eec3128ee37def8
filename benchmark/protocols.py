"""A task's YAML file: its budgets, and how methods are tuned on it."""

from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import yaml
from pydantic import BaseModel, ConfigDict, model_validator

from benchmark.paths import PACKAGE, own_tuned_folder
from benchmark.validation import validated

ALL = "all"

Layer: TypeAlias = dict[str, dict[str, Any]]
"""Settings by method. Those under `all` go to the task, and to each method that has them."""


class Tuning(BaseModel):
    model_config = ConfigDict(extra="forbid")

    metric: str
    best: Literal["lowest", "highest"]
    where: dict[str, Any] = {}
    share_of_steps: float
    methods: list[str]
    grids: dict[str, dict[str, list[Any]]]

    @model_validator(mode="after")
    def check_equal_effort(self) -> Self:
        if len({len(self.trials(method)) for method in [ALL, *self.grids]}) > 1:
            raise ValueError("every grid must have the same number of trials")
        return self

    def trials(self, method: str) -> list[dict[str, Any]]:
        grid = self.grids.get(method, self.grids[ALL])
        return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


class Protocol(BaseModel):
    model_config = ConfigDict(extra="forbid")

    common: Layer = {}
    budgets: dict[str, Layer] = {}
    same_settings_as: dict[str, str] = {}
    tuning: Tuning | None = None

    def settings_owner(self, method: str) -> str:
        return self.same_settings_as.get(method, method)


@cache
def protocol(task: str) -> Protocol:
    path = PACKAGE / "tasks" / f"{task}.yaml"
    content = yaml.safe_load(path.read_bytes()) if path.exists() else {}
    return validated(Protocol, content, f"entry in {path.name}")


def tuned_path(task: str, method: str, budget: str) -> Path:
    return own_tuned_folder() / budget / task / f"{method}.yaml"


def tuned_settings(task: str, method: str, budget: str) -> dict[str, Any]:
    """What `tune` chose: in this folder if it has been run here, or else as shipped."""
    own = tuned_path(task, method, budget)
    for path in (own, PACKAGE / "tuned" / own.relative_to(own_tuned_folder())):
        if path.exists():
            return yaml.safe_load(path.read_bytes())["chosen"]
    return {}
