"""One YAML file per table or figure: what to run, what to show, and what the paper reports."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from benchmark.validation import from_yaml

FOLDER = Path(__file__).parent
EVERYTHING = "all"
ACTIONS = {
    "tune": "Choose learning rates and inner-loop settings on validation tasks",
    "publish": "Copy finished outputs and their records to the published folders",
}


class Column(BaseModel):
    """How a table shows a metric."""

    model_config = ConfigDict(extra="forbid")

    metric: str
    heading: str
    scale: float = 1
    decimals: int = 3
    spread: bool = True
    best: Literal["lowest", "highest"] | None = None
    """Marks the metric that methods compete on. It also gets a column for its interval."""


class PaperValue(BaseModel):
    model_config = ConfigDict(extra="forbid")

    method: str
    metric: str
    mean: float
    spread: float | None = None
    variant: str = ""


class Experiment(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str
    caption: str
    group: str
    aliases: list[str] = []
    task: str
    methods: list[str]
    seeds: int
    variants: dict[str, dict[str, Any]] = {"": {}}
    """Settings by variant. Every method is run under each."""
    where: dict[str, Any] = {}
    """The conditions of a record's scores that this experiment shows."""
    columns: list[Column]
    figure: str | None = None
    """The module of `benchmark.rendering` that draws it."""
    paper: list[PaperValue] = []


def experiment_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


@cache
def experiment(name: str) -> Experiment:
    return from_yaml(Experiment, FOLDER / f"{name}.yaml")


def targets() -> dict[str, list[str]]:
    """The experiments that each name, alias or group stands for."""
    found = {name: [name] for name in experiment_names()}
    for name in experiment_names():
        for target in [*experiment(name).aliases, experiment(name).group]:
            found.setdefault(target, []).append(name)
    return found | {EVERYTHING: experiment_names()}
