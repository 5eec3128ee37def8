"""One YAML file per table or figure: what to run, what to show, and what the paper reports."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator, model_validator

from benchmark.config import catalog, comparisons, rankings, sweeps
from benchmark.config.cells import MAX_SEEDS
from benchmark.config.claims import Claim
from benchmark.config.layers import Layered, MethodName
from benchmark.config.reader import read, with_valid_keys
from benchmark.config.task_files import Tuning
from benchmark.config.validation import from_yaml
from benchmark.errors import UserError, choose, refuse_newer, warn
from benchmark.paths import PACKAGE, file_in

EXPERIMENTS = "benchmark.experiments"
FOLDER = PACKAGE / "experiments"
FORMAT = 1
MOST_DECIMALS = 20
MOST_TIMES_THE_STEPS = 1000
NAME = r"[^\W_][\w-]*"
EVERYTHING, TUNE = "all", "tune"
TIMINGS = (
    "training_seconds",
    "seconds_per_step",
    "time_ratio",
    "seconds_per_prediction",
    "prediction_ms",
)
RESERVED = (EVERYTHING, "help", "train", "score", "headlines")  # by rules and outputs
OWN_HEADINGS = ("Variant", "Method", "95% interval", "Paper", "Seeds")
ROW_FIELDS = ("variant", "method", "task", "budget")
OF_ALL_EXPERIMENTS = {
    "claims": "A verdict on each of the papers' claims, from all experiments",
    "report": "One HTML page with the verdicts, and every table and figure",
}
ACTIONS = OF_ALL_EXPERIMENTS | {
    "verify": "Compare your finished runs with the shipped ones",
    "tune": "Choose learning rates and inner-loop settings on validation tasks",
    "publish": "Put finished tables and their records into the published folders",
}

FigureKind = Literal[
    "lines",
    "curves",
    "completions",
    "environments",
    "handover",
    "calibration",
    "groups",
    "sweep",
    "scale",
    "seeds",
    "ranking",
]


class Column(BaseModel):
    """How a table shows a metric, or a numeric setting."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    metric: str
    heading: str
    scale: float = 1
    decimals: int = Field(3, ge=0, le=MOST_DECIMALS)
    spread: bool = True
    best: Literal["lowest", "highest"] | None = None
    """Marks the metric that methods compete on. It also gets a column for its interval."""
    where: dict[str, Any] = {}
    """The value of each condition in the experiment's `by`. The step is by default the last."""
    rank: bool = False
    """Whether to show the row's place among the others, lowest first, and not the value."""
    behind: MethodName | None = None
    """A ceiling. The column then shows how far the row is below it."""

    @property
    def is_plain(self) -> bool:
        return not (self.rank or self.behind)


class Panel(BaseModel):
    """One plot of the figure `lines`."""

    model_config = ConfigDict(extra="forbid")

    lines: dict[str, str]
    """What the legend adds for each metric."""
    heading: str
    title: str = ""
    against: Literal["step", "seconds", "context", "environment_step", "episode", "trial"] = "step"
    where: dict[str, Any] = {}
    """The value of a condition, or the one `variant` to show."""
    scale: Literal["linear", "log", "asinh"] = "linear"
    log_x: bool | None = None
    """Whether the x axis is logarithmic. By default only those of steps and seconds are."""
    limits: tuple[float | None, float | None] = (None, None)

    @property
    def condition(self) -> str:
        """The condition along its x axis. Both kinds of time are counted from the steps."""
        return "step" if self.against in ("seconds", "environment_step") else self.against


class PaperValue(BaseModel):
    model_config = ConfigDict(extra="forbid")

    method: MethodName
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


class ExperimentTuning(Tuning):
    name: str = Field(pattern=f"^{NAME}$")
    """The experiment that `tune` runs. Those that extend it share what is chosen."""


class Experiment(Layered, BaseModel):
    """One table or figure. Its `common` and `budgets` take precedence over the task's."""

    format: int = FORMAT
    table: comparisons.Source | None = None
    """A user's own data. It decides the task, the folds, the columns and the figure."""
    sweep: sweeps.Sweep | None = None
    """A grid of one method's settings. It decides the task, the variants and the figure."""
    ranking: rankings.Ranking | None = None
    """Other experiments. Their rows are its own, under a variant for each."""
    title: str
    caption: str
    on_request: bool = False
    """Whether `all` and its group leave it out. The report then shows its shipped records."""
    ships_weights: bool = False
    """Whether `publish` also ships the weights of each row's first seed, for `npsuite.load`."""
    group: str = "own"
    aliases: list[str] = []
    task: str | dict[str, str]
    """One task, or a task for each variant."""
    methods: list[MethodName] = Field(min_length=1)
    only: dict[str, list[str]] = {}
    """The variants that a method is confined to."""
    seeds: int = Field(ge=1, le=MAX_SEEDS)
    fewer_seeds: dict[str, PositiveInt] = {}
    """The seeds of those tasks, by variant, that do not get so many."""
    method_seeds: dict[str, PositiveInt] = {}
    """The most seeds that a costly method gets."""
    deterministic: list[MethodName] = []
    """Methods that draw nothing at random. Each gets one seed, which pairs with any other."""
    tuning: ExperimentTuning | None = None
    """How `tune` treats it, if its protocol is not its task's."""
    variants: dict[str, dict[str, Any]] = {"": {}}
    """Settings by variant. A method is run under each whose settings it has, or else as it is."""
    times_the_steps: list[Annotated[int, Field(ge=1, le=MOST_TIMES_THE_STEPS)]] = []
    """Lengths of training, as multiples of the budget's. Each is a variant, named like 3×."""
    readings: list[str] = []
    """The task's reading that all rows are under. Of several, each is a variant of that name."""
    unlabelled: list[str] = []
    """Settings that a method may be given alone without a label on its row."""
    variants_compete: bool = False
    """Whether there is one winner of all rows, and not one for each variant."""
    timed: bool = False
    """Whether each run must have the machine to itself."""
    on_cpu: bool = False
    """Whether its runs are made on the CPU, whatever `device` is."""
    where: dict[str, Any] = {}
    """The conditions of a record's scores that this experiment shows."""
    by: list[str] = []
    """The conditions, `step` and `window` among them, whose values are summarised separately."""
    windows: list[int] = []
    """Numbers of first steps. If given, scores are their averages over each of these."""
    columns: list[Column] = Field(min_length=1)
    figure: FigureKind | None = None
    """The module of `benchmark.report.figures` that draws it."""
    panels: list[Panel] = []
    paper: list[PaperValue] = []
    paper_effort: dict[str, Effort] = {}
    """By task. Captions say what share of it was run."""
    departures: list[str] = []
    """How it differs from the paper's experiment, beyond what its task's file lists."""
    caveats: list[str] = []
    """What a reader must know before citing it. The report shows them."""
    claims: list[Claim] = []
    _path: Path | None = None

    @property
    def path(self) -> Path | None:
        """Its file, for messages."""
        return self._path

    @model_validator(mode="before")
    @classmethod
    def fill_in_decided_keys(cls, given: dict[str, Any]) -> dict[str, Any]:
        if isinstance(version := given.get("format"), int):
            refuse_newer("It", version, FORMAT)
        if given.get("ranking") is not None:
            return rankings.filled_in(given, ranked_experiment)
        if given.get("sweep") is not None:
            return sweeps.filled_in(given)
        return comparisons.filled_in(given) if given.get("table") is not None else given

    @field_validator("task")
    @classmethod
    def spell_tasks(cls, given: str | dict[str, str]) -> str | dict[str, str]:
        if isinstance(given, str):
            return choose("task", given, catalog.task_names())
        return {k: choose("task", task, catalog.task_names()) for k, task in given.items()}

    @field_validator("only", "method_seeds", mode="before")
    @classmethod
    def spell_limited_methods(cls, given: Any) -> dict[str, Any]:
        return with_valid_keys("method", given, catalog.method_names())

    @field_validator("variants")
    @classmethod
    def keep_one_variant(cls, given: dict[str, Any]) -> dict[str, Any]:
        return given or {"": {}}

    @model_validator(mode="after")
    def add_needed_controls(self) -> Self:
        """A control that a precondition names gets a row, in the variants of that claim."""
        listed = set(self.methods)
        for claim in self.claims:
            for control in (need.control for need in claim.needs if need.control):
                if control not in listed:
                    self.methods.append(control)
                    variants = [place.get("variant") for place in claim.compared_places()]
                    self.only.setdefault(control, []).extend(
                        [*filter(None, variants)] or self.tasks
                    )
        return self

    @model_validator(mode="after")
    def check_rows(self) -> Self:
        self.methods = list(dict.fromkeys(self.methods))
        if self.lengths:
            if (
                self.variants != {"": {}}
                or len(self.readings) > 1
                or not isinstance(self.task, str)
            ):
                raise ValueError("`times_the_steps` needs one task, one reading and no `variants`")
            self.variants = {variant: {} for variant in self.lengths}
        if len(self.readings) > 1 and self.variants == {"": {}}:
            self.variants = {reading: {} for reading in self.readings}
        if not self.tasks:
            raise ValueError("`task` names no task")
        named = [*filter(None, self.variants), *(v for of in self.only.values() for v in of)]
        for variant in [*named, *self.fewer_seeds, *self.readings * (len(self.readings) > 1)]:
            if variant not in self.tasks:
                raise ValueError(f"there is no variant {variant!r} with a task")
        return self

    @model_validator(mode="after")
    def check_seeds_pair_up(self) -> Self:
        if max(self.fewer_seeds.values(), default=0) > self.seeds:
            raise ValueError("`fewer_seeds` gives a variant more than `seeds`")
        if self.fewer_seeds and (isinstance(self.task, str) or self.variants_compete):
            raise ValueError(
                "`fewer_seeds` is for variants that have a task each and do not compete"
            )
        is_uneven = min(self.method_seeds.values(), default=self.seeds) < self.seeds
        if (is_uneven or self.deterministic) and (self.claims or self.table):
            raise ValueError("claims and comparisons pair all seeds, so no method can have fewer")
        for claim in self.claims:
            variants = {place.get("variant", "") for place in claim.compared_places()}
            if len(set(map(self.seeds_of, variants))) > 1:
                raise ValueError(f"the variants of {claim.says!r} differ in their seeds")
        return self

    @model_validator(mode="after")
    def check_columns(self) -> Self:
        headings = Counter([*OWN_HEADINGS, *(column.heading for column in self.columns)])
        if repeated := [heading for heading, count in headings.items() if count > 1]:
            raise ValueError(f"two columns would have the heading {repeated[0]!r}")
        if bool(self.windows) != ("window" in self.by) or {"window", "step"} <= set(self.by):
            raise ValueError("`windows` goes with `window` in `by`, and without `step`")
        for column in self.columns:
            if missing := column.where.keys() - {*self.by, *self.where, *ROW_FIELDS}:
                raise ValueError(f"the column {column.heading!r} needs {min(missing)} in `by`")
        return self

    @model_validator(mode="after")
    def check_panels(self) -> Self:
        if self.figure != "lines":
            return self
        if not self.panels:
            raise ValueError("the figure `lines` needs `panels`")
        for panel in self.panels:
            if missing := {panel.condition, *panel.where} - {*self.by, "variant"}:
                raise ValueError(f"the panel {panel.heading!r} needs {min(missing)} in `by`")
        return self

    @model_validator(mode="after")
    def check_claims(self) -> Self:
        known = {"method": self.methods, "metric": self.metrics, "variant": [*self.tasks, ""]}
        for claim in self.claims:
            for name, value in (item for place in claim.places() for item in place.items()):
                if name not in self.by and value not in known.get(name, []):
                    raise ValueError(f"a claim names {name}={value}, which the table does not show")
        return self

    @field_validator("paper", mode="before")
    @classmethod
    def expand_curves(cls, values: Any) -> Any:
        """Split a value whose `mean` and one condition are lists into a value for each pair."""
        if not isinstance(values, list):
            return values
        expanded = []
        for value in values:
            match value:
                case {"mean": list(means), "where": dict(where)}:
                    expanded += [
                        value | {"mean": mean, "where": where | {condition: level}}
                        for condition, levels in where.items()
                        if isinstance(levels, list)
                        for level, mean in zip(levels, means, strict=True)
                    ] or [value]
                case _:
                    expanded.append(value)
        return expanded

    @property
    def tasks(self) -> dict[str, str]:
        """The task of each variant."""
        return dict.fromkeys(self.variants, self.task) if isinstance(self.task, str) else self.task

    @property
    def lengths(self) -> dict[str, int]:
        """The multiple of the budget's steps that each variant has."""
        return {f"{times}×": times for times in self.times_the_steps}

    def seeds_of(self, variant: str, method: str = "") -> int:
        if method in self.deterministic:
            return 1
        return min(
            self.fewer_seeds.get(variant, self.seeds), self.method_seeds.get(method, MAX_SEEDS)
        )

    def part_behind(self, variant: str) -> "Experiment":
        """The experiment whose protocol a variant has: itself, unless it is a ranking."""
        return experiment(self.ranking.parts[variant]) if self.ranking else self

    def reading_of(self, variant: str) -> str:
        if len(self.readings) == 1:
            return self.readings[0]
        return variant if variant in self.readings else ""

    def claims_by_reading(self) -> Iterator[tuple[str, Claim]]:
        """Each claim under each reading, unless it names the variant that it is about."""
        for claim in self.claims:
            if len(self.readings) < 2 or "variant" in claim.of:
                yield self.reading_of(str(claim.of.get("variant", ""))), claim
                continue
            for reading in self.readings:
                yield reading, claim.model_copy(update={"of": claim.of | {"variant": reading}})

    @property
    def metrics(self) -> set[str]:
        plotted = {metric for panel in self.panels for metric in panel.lines}
        timing = {"training_seconds" for panel in self.panels if panel.against == "seconds"}
        return {column.metric for column in self.columns} | plotted | timing

    @property
    def shows_times(self) -> bool:
        return not self.metrics.isdisjoint(TIMINGS)


def experiment_files() -> list[str]:
    return catalog.names_in(EXPERIMENTS, ".yaml", NAME)


def experiment_names() -> list[str]:
    """The experiments whose files can be read. A warning names each of the others."""
    return list(filter(is_sound, experiment_files()))


def is_sound(name: str) -> bool:
    try:
        experiment(name)
    except UserError as error:
        warn(str(error))
        return False
    return True


def experiment(name: str) -> Experiment:
    return _experiment_at(path := path_of(name), path.stat().st_ctime_ns)


def ranked_experiment(name: str) -> Experiment:
    if "ranking" in read(path_of(name := choose("experiment", name, experiment_files()))):
        raise UserError(f"{name} is a ranking itself, so it cannot be ranked.")
    return experiment(name)


def path_of(name: str) -> Path:
    if not (path := file_in(EXPERIMENTS, f"{name}.yaml")):
        raise UserError(f"There is no longer an experiment {name!r}.")
    return path


def experiment_in(path: Path) -> Experiment:
    spec = from_yaml(Experiment, path, shipped=FOLDER)
    if taken := {path.stem, *spec.aliases, spec.group} & {*ACTIONS, *RESERVED}:
        raise UserError(f"{path} cannot be the target {taken.pop()!r}; rename it.")
    spec._path = path
    return spec


@cache
def _experiment_at(path: Path, *_version: int) -> Experiment:
    return experiment_in(path)


def targets() -> dict[str, list[str]]:
    """The experiments that each name, alias or group stands for."""
    names = experiment_names()
    found = {name: [name] for name in names}
    for name in names:
        spec = experiment(name)
        for target in spec.aliases + ([] if spec.on_request else [spec.group]):
            if name not in found.setdefault(target, []):
                found[target].append(name)
    return found | {EVERYTHING: [name for name in names if not experiment(name).on_request]}


def single_targets() -> dict[str, str]:
    """The experiment of each target that stands for only one."""
    return {target: names[0] for target, names in targets().items() if len(names) == 1}


def wanted_for(target: str) -> list[str]:
    """What has to be planned for a target that trains: its experiments, or "tune"."""
    known = targets() | {TUNE: [TUNE]}
    known |= dict.fromkeys(OF_ALL_EXPERIMENTS, known[EVERYTHING])
    return known[choose("target", target, known)]
