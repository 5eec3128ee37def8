"""A task's YAML file: its budgets, and how methods are tuned on it."""

from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from benchmark.config import catalog
from benchmark.config.layers import ALL, Layered, MethodName, by_method, refuse_unknown
from benchmark.config.reader import with_valid_keys
from benchmark.config.validation import from_yaml, naming
from benchmark.errors import UserError, choose
from benchmark.paths import PACKAGE, file_in, own_tuned_folder


class Tuning(BaseModel):
    model_config = ConfigDict(extra="forbid")

    metric: str
    best: Literal["lowest", "highest"]
    where: dict[str, Any] = {}
    share_of_steps: float
    settings: dict[str, Any] = {}
    """Task settings of every trial, such as those that skip scores which are not compared."""
    methods: list[MethodName]
    trials: dict[str, list[dict[str, Any]]]
    """The settings to try, by method. Those under `all` are for every other method."""

    @field_validator("trials", mode="before")
    @classmethod
    def spell_owners(cls, given: Any) -> dict[str, Any]:
        return by_method(given)

    @model_validator(mode="after")
    def check_equal_effort(self) -> Self:
        if len({len(trials) for trials in self.trials.values()}) > 1:
            raise ValueError("every method must have the same number of trials")
        return self

    def trials_of(self, method: str) -> list[dict[str, Any]]:
        if not (trials := self.trials.get(method) or self.trials.get(ALL)):
            raise UserError(f"There are no trials for {method}, and none under `all`.")
        return trials


class Tuned(BaseModel):
    """What `tune` chose for one method, and why."""

    model_config = ConfigDict(extra="forbid")

    chosen: dict[str, Any]
    seed: int
    steps: int
    trials: list[dict[str, Any]]


class Protocol(Layered, BaseModel):
    same_settings_as: dict[str, str] = {}
    tuning: Tuning | None = None
    departures: list[str] = []
    """How it differs from the paper's task, for the report."""

    @field_validator("same_settings_as", mode="before")
    @classmethod
    def spell_pairs(cls, given: Any) -> dict[str, str]:
        names = catalog.method_names()
        pairs = with_valid_keys("method", given, names)
        return {method: choose("method", other, names) for method, other in pairs.items()}

    def settings_owner(self, method: str) -> str:
        return self.same_settings_as.get(method, method)


@cache
def protocol(task: str) -> Protocol:
    path = file_in("benchmark.tasks", f"{task}.yaml")
    return protocol_in(path) if path else Protocol()


@cache
def checked_protocol(task: str) -> Protocol:
    """A task's protocol, once its settings' names are checked. This imports its methods."""
    with naming(f"{task}.yaml"):
        for layer in [protocol(task).common, *protocol(task).budgets.values()]:
            refuse_unknown(layer, [task])
    return protocol(task)


def protocol_in(path: Path) -> Protocol:
    return from_yaml(Protocol, path, shipped=PACKAGE / "tasks")


def tuned_path(task: str, method: str, budget: str) -> Path:
    return own_tuned_folder() / budget / task / f"{method}.yaml"


def tuned_settings(task: str, method: str, budget: str, names: list[str]) -> dict[str, Any]:
    """What `tune` chose: in this folder if it has been run here, or else as shipped."""
    own = tuned_path(task, method, budget)
    for path in (own, PACKAGE / "tuned" / own.relative_to(own_tuned_folder())):
        if path.exists():
            with naming(path):
                return with_valid_keys(f"setting of {method}", from_yaml(Tuned, path).chosen, names)
    return {}
