"""A task's YAML file: its budgets, its readings, and how methods are tuned on it."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from benchmark.config import catalog
from benchmark.config.layers import (
    ALL,
    Layer,
    Layered,
    MethodName,
    as_layer,
    by_method,
    refuse_unknown,
)
from benchmark.config.reader import with_valid_keys
from benchmark.config.validation import from_yaml, naming
from benchmark.errors import choose, refuse_newer
from benchmark.paths import PACKAGE, file_in, own_tuned_folder

Trials: TypeAlias = Annotated[dict[str, list[dict[str, Any]]], BeforeValidator(by_method)]
"""The settings to try, by method. Those under `all` are for every other method."""

READING_NAME = r"\w[\w -]{0,39}"  # it names a folder of tuned values


class Criterion(BaseModel):
    model_config = ConfigDict(extra="forbid")

    metric: str
    best: Literal["lowest", "highest"]


class Tuning(Criterion):
    where: dict[str, Any] = {}
    share_of_steps: float
    settings: dict[str, Any] = {}
    """Task settings of every trial, such as those that skip scores which are not compared."""
    methods: list[MethodName] = []
    """Those that are tuned unless others are named."""
    trials: Trials


class OwnTrials(BaseModel):
    """NAME.trials.yaml, beside a method: its trials by task, or under `all` for any other task."""

    model_config = ConfigDict(extra="forbid")

    format: int = 1
    trials: dict[str, list[dict[str, Any]]] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def spell_tasks(cls, given: dict[str, Any]) -> dict[str, Any]:
        if isinstance(version := given.get("format"), int):
            refuse_newer("It", version, 1)
        tasks = [ALL, *catalog.task_names()]
        return given | {"trials": with_valid_keys("task", given.get("trials"), tasks)}


class Reading(BaseModel):
    """One way to fill a paper's gaps, for every method of a comparison."""

    model_config = ConfigDict(extra="forbid")

    says: str
    settings: Annotated[Layer, BeforeValidator(as_layer)] = {}
    tuned_by: Criterion | None = None
    """What chooses among its trials, if the task's metric does not."""
    trials: Trials = {}
    """Those that take the place of some of the task's."""


class Tuned(BaseModel):
    """What `tune` chose for one method, and why."""

    model_config = ConfigDict(extra="forbid")

    chosen: dict[str, Any]
    seed: int
    steps: int
    trials: list[dict[str, Any]]


class TaskFile(Layered, BaseModel):
    same_settings_as: dict[str, str] = {}
    unless_own: list[str] = []
    """Settings under `all` that do not reach a method which declares its own."""
    readings: dict[str, Reading] = {}
    tuning: Tuning | None = None
    departures: list[str] = []
    """How it differs from the paper's task, for the report."""

    @field_validator("same_settings_as", mode="before")
    @classmethod
    def spell_pairs(cls, given: Any) -> dict[str, str]:
        names = catalog.method_names()
        pairs = with_valid_keys("method", given, names)
        return {method: choose("method", other, names) for method, other in pairs.items()}

    @field_validator("readings")
    @classmethod
    def check_names(cls, given: dict[str, Reading]) -> dict[str, Reading]:
        for name in given:
            if not re.fullmatch(READING_NAME, name):
                raise ValueError(f"{name!r} must be up to 40 letters, digits, spaces and hyphens")
        return given

    @model_validator(mode="after")
    def check_equal_effort(self) -> Self:
        if len(set(map(len, self.searches))) > 1:
            raise ValueError("every method must have the same number of trials")
        return self

    @property
    def searches(self) -> list[list[dict[str, Any]]]:
        """Every list of trials, whatever its method and reading."""
        owners = [each for each in (self.tuning, *self.readings.values()) if each]
        return [trials for each in owners for trials in each.trials.values()]

    def tuning_under(self, reading: str) -> Tuning:
        assert self.tuning is not None
        own = self.readings.get(reading, Reading(says=""))
        trials = {"trials": self.tuning.trials | own.trials}
        return self.tuning.model_copy(update=dict(own.tuned_by or {}) | trials)

    def layer_of(self, reading: str) -> Layer:
        return self.readings[reading].settings if reading in self.readings else {}

    @property
    def tuned_names(self) -> set[str]:
        """The settings that any trial chooses."""
        return {name for trials in self.searches for trial in trials for name in trial}

    def settings_owner(self, method: str) -> str:
        return self.same_settings_as.get(method, method)

    def owners(self, method: str, expert: str | None = None) -> list[str]:
        """Whose settings a method takes. Later wins."""
        return [name for name in (expert, self.settings_owner(method), method) if name]


@cache
def task_file(task: str) -> TaskFile:
    path = file_in("benchmark.tasks", f"{task}.yaml")
    return task_file_at(path) if path else TaskFile()


@cache
def checked_task_file(task: str) -> TaskFile:
    """A task's file, with the names of its settings checked. This imports its methods."""
    found = task_file(task)
    with naming(f"{task}.yaml"):
        for layer in [found.common, *found.budgets.values(), *map(found.layer_of, found.readings)]:
            refuse_unknown(layer, [task])
    return found


def task_file_at(path: Path) -> TaskFile:
    return from_yaml(TaskFile, path, shipped=PACKAGE / "tasks")


def own_trials_path(task: str, method: str) -> Path | None:
    return file_in(catalog.package_for(task), f"{method}.trials.yaml")


def own_trials(task: str, method: str) -> list[dict[str, Any]] | None:
    if not (path := own_trials_path(task, method)):
        return None
    by_task = from_yaml(OwnTrials, path).trials
    return by_task.get(task, by_task.get(ALL))


def tuned_path(task: str, method: str, budget: str, scope: str = "") -> Path:
    return own_tuned_folder() / budget / task / scope.replace(" ", "_") / f"{method}.yaml"


@cache
def _tuned_at(path: Path, *_version: int) -> Tuned:
    return from_yaml(Tuned, path)


def tuned_settings(
    task: str, method: str, budget: str, names: list[str], *scopes: str
) -> dict[str, Any]:
    """What `tune` chose: in this folder if it has been run here, or else as shipped.

    It is that of the first scope that has any: a reading, an experiment, or "" for the task.
    """
    for own in (tuned_path(task, method, budget, each) for each in scopes):
        for path in (own, PACKAGE / "tuned" / own.relative_to(own_tuned_folder())):
            if path.exists():
                with naming(path):
                    chosen = _tuned_at(path.absolute(), path.stat().st_ctime_ns).chosen
                    return with_valid_keys(f"setting of {method}", chosen, names)
    return {}
