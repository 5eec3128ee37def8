"""A task's YAML file: its budgets, and how methods are tuned on it."""

from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, model_validator

from benchmark.paths import PACKAGE, file_in, own_tuned_folder
from benchmark.validation import from_yaml

ALL = "all"

Layer: TypeAlias = dict[str, dict[str, Any]]
"""Settings by method. Those under `all` go to the task, and to each method that has them."""


class Tuning(BaseModel):
    model_config = ConfigDict(extra="forbid")

    metric: str
    best: Literal["lowest", "highest"]
    where: dict[str, Any] = {}
    share_of_steps: float
    settings: dict[str, Any] = {}
    """Task settings of every trial, such as those that skip scores which are not compared."""
    methods: list[str]
    trials: dict[str, list[dict[str, Any]]]
    """The settings to try, by method. Those under `all` are for every other method."""

    @model_validator(mode="after")
    def check_equal_effort(self) -> Self:
        if len({len(trials) for trials in self.trials.values()}) > 1:
            raise ValueError("every method must have the same number of trials")
        return self

    def trials_of(self, method: str) -> list[dict[str, Any]]:
        return self.trials.get(method) or self.trials[ALL]


class Tuned(BaseModel):
    """What `tune` chose for one method, and why."""

    chosen: dict[str, Any]
    seed: int
    steps: int
    trials: list[dict[str, Any]]


class Layered(BaseModel):
    """Settings for every budget, and for each."""

    model_config = ConfigDict(extra="forbid")

    common: Layer = {}
    budgets: dict[str, Layer] = {}

    def layers(self, budget: str) -> list[Layer]:
        """The later wins."""
        return [self.common, self.budgets.get(budget, {})]


class Protocol(Layered):
    same_settings_as: dict[str, str] = {}
    tuning: Tuning | None = None
    departures: list[str] = []
    """How it differs from the paper's task, for the report."""

    def settings_owner(self, method: str) -> str:
        return self.same_settings_as.get(method, method)


@cache
def protocol(task: str) -> Protocol:
    path = file_in("benchmark.tasks", f"{task}.yaml")
    return protocol_in(path) if path else Protocol()


def protocol_in(path: Path) -> Protocol:
    return from_yaml(Protocol, path, shipped=PACKAGE / "tasks")


def tuned_path(task: str, method: str, budget: str) -> Path:
    return own_tuned_folder() / budget / task / f"{method}.yaml"


def tuned_settings(task: str, method: str, budget: str) -> dict[str, Any]:
    """What `tune` chose: in this folder if it has been run here, or else as shipped."""
    own = tuned_path(task, method, budget)
    for path in (own, PACKAGE / "tuned" / own.relative_to(own_tuned_folder())):
        if path.exists():
            return from_yaml(Tuned, path).chosen
    return {}
