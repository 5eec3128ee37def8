"""One YAML file per table or figure: what to run, what to show, and what the paper reports."""

from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from benchmark.catalog import names_in
from benchmark.errors import UserError, warn
from benchmark.experiments.claims import Claim
from benchmark.paths import file_in
from benchmark.protocols import Layered
from benchmark.validation import from_yaml

FOLDER = Path(__file__).parent
EVERYTHING = "all"
RESERVED = (EVERYTHING, "help", "train", "train_seeds", "headlines")  # by rules and outputs
OVERVIEWS = {
    "claims": "A verdict on each of the papers' claims, from all experiments",
    "report": "One HTML page with the verdicts, and every table and figure",
}
ACTIONS = OVERVIEWS | {
    "verify": "Compare your finished runs with the shipped ones",
    "tune": "Choose learning rates and inner-loop settings on validation tasks",
    "publish": "Copy finished outputs and their records to the published folders",
}


class Column(BaseModel):
    """How a table shows a metric, or a numeric setting."""

    model_config = ConfigDict(extra="forbid")

    metric: str
    heading: str
    scale: float = 1
    decimals: int = 3
    spread: bool = True
    best: Literal["lowest", "highest"] | None = None
    """Marks the metric that methods compete on. It also gets a column for its interval."""
    where: dict[str, Any] = {}
    """The value of each condition in the experiment's `by`. The step is by default the last."""
    rank: bool = False
    """Whether to show the row's place among the others, lowest first, and not the value."""


class Panel(BaseModel):
    """One plot of the figure `lines`."""

    model_config = ConfigDict(extra="forbid")

    lines: dict[str, str]
    """What the legend adds for each metric."""
    heading: str
    title: str = ""
    against: Literal["step", "seconds", "context", "environment_step", "episode"] = "step"
    where: dict[str, Any] = {}
    """The value of a condition, or the one `variant` to show."""
    scale: Literal["linear", "log", "asinh"] = "linear"
    limits: tuple[float | None, float | None] = (None, None)


class PaperValue(BaseModel):
    model_config = ConfigDict(extra="forbid")

    method: str
    metric: str
    mean: float
    spread: float | None = None
    variant: str = ""
    where: dict[str, Any] = {}


class Effort(BaseModel):
    """The size of one of the authors' RL runs."""

    model_config = ConfigDict(extra="forbid")

    name: str
    steps: int
    updates: int


class Experiment(Layered, BaseModel):
    """Its `common` and `budgets` are settings that take precedence over the task's."""

    title: str
    caption: str
    group: str = "own"
    aliases: list[str] = []
    task: str | dict[str, str]
    """One task, or a task for each variant."""
    methods: list[str] = Field(min_length=1)
    only: dict[str, list[str]] = {}
    """The variants that a method is confined to."""
    seeds: int = Field(ge=1, le=1000)
    variants: dict[str, dict[str, Any]] = {"": {}}
    """Settings by variant. A method is run under each whose settings it has, or else as it is."""
    variants_compete: bool = False
    """Whether there is one winner of all rows, and not one for each variant."""
    timed: bool = False
    """Whether each run must have the machine to itself."""
    where: dict[str, Any] = {}
    """The conditions of a record's scores that this experiment shows."""
    by: list[str] = []
    """The conditions, `step` and `window` among them, whose values are summarised separately."""
    windows: list[int] = []
    """Numbers of first steps. If given, scores are their averages over each of these."""
    columns: list[Column] = Field(min_length=1)
    figure: Literal["lines", "curves", "completions", "environments"] | None = None
    """The module of `benchmark.rendering` that draws it."""
    panels: list[Panel] = []
    paper: list[PaperValue] = []
    paper_effort: dict[str, Effort] = {}
    """By task. Captions say what share of it was run."""
    departures: list[str] = []
    """How it differs from the paper's experiment, beyond what its task's file lists."""
    claims: list[Claim] = []

    @model_validator(mode="after")
    def check_claims(self) -> Self:
        known = {"method": self.methods, "metric": self.metrics, "variant": [*self.tasks, ""]}
        for claim in self.claims:
            places = [p for pair in claim.comparisons() for p in pair if isinstance(p, dict)]
            for name, value in (item for place in places for item in place.items()):
                if name not in self.by and value not in known.get(name, []):
                    raise ValueError(f"a claim names {name}={value}, which the table does not show")
        return self

    @field_validator("paper", mode="before")
    @classmethod
    def expand_curves(cls, values: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """A list of means goes with a list of values of one condition."""
        expanded = []
        for value in values:
            lists = {k: v for k, v in value.get("where", {}).items() if isinstance(v, list)}
            expanded += [
                value | {"mean": mean, "where": value["where"] | {condition: level}}
                for condition, levels in lists.items()
                for level, mean in zip(levels, value["mean"], strict=True)
            ] or [value]
        return expanded

    @property
    def tasks(self) -> dict[str, str]:
        """By variant."""
        return dict.fromkeys(self.variants, self.task) if isinstance(self.task, str) else self.task

    @property
    def metrics(self) -> set[str]:
        plotted = {metric for panel in self.panels for metric in panel.lines}
        timing = {"training_seconds" for panel in self.panels if panel.against == "seconds"}
        return {column.metric for column in self.columns} | plotted | timing


def experiment_names() -> list[str]:
    """A broken file is reported, and then passed over."""
    return [name for name in names_in(__name__, ".yaml") if is_sound(name)]


@cache
def is_sound(name: str) -> bool:
    try:
        spec = experiment(name)
        if taken := {name, *spec.aliases, spec.group} & {*ACTIONS, *RESERVED}:
            raise UserError(f"{name}.yaml cannot be the target {taken.pop()!r}; rename it.")
    except UserError as error:
        warn(str(error))
        return False
    return True


@cache
def experiment(name: str) -> Experiment:
    path = file_in(__name__, f"{name}.yaml")
    if path is None:
        raise UserError(f"There is no longer an experiment {name!r}.")
    return from_yaml(Experiment, path, shipped=FOLDER)


def targets() -> dict[str, list[str]]:
    """The experiments that each name, alias or group stands for."""
    found = {name: [name] for name in experiment_names()}
    for name in experiment_names():
        for target in [*experiment(name).aliases, experiment(name).group]:
            if name not in found.setdefault(target, []):
                found[target].append(name)
    return found | {EVERYTHING: experiment_names()}
