"""What a task gives and what a method returns. `rl_contracts` says the same for RL.

Methods import nothing else from `benchmark`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Generator, Tensor, nn
from torch.distributions import Distribution
from torch.optim import Optimizer

Prediction: TypeAlias = Distribution | Tensor
"""A point estimate (tasks, points, y), or a distribution whose mean has that shape."""

Conditions: TypeAlias = Mapping[str, int | float | str]


@dataclass(frozen=True)
class Shapes:
    """The sizes of one point's input and output."""

    x: int
    y: int


@dataclass(frozen=True)
class Points:
    """A set of points for each task: x (tasks, points, x), y (tasks, points, y).

    `mask` (tasks, points) is 1 at a real point and 0 at padding, whose values must not matter.
    """

    x: Tensor
    y: Tensor
    mask: Tensor

    @classmethod
    def of(cls, x: Tensor, y: Tensor) -> Self:
        """Points without padding."""
        return cls(x, y, x.new_ones(x.shape[:2]))

    def __getitem__(self, index: Any) -> "Points":
        """Select tasks, as in `points[:4]`, or points, as in `points[:, :50]`."""
        return Points(self.x[index], self.y[index], self.mask[index])

    def to(self, device: torch.device) -> "Points":
        return Points(self.x.to(device), self.y.to(device), self.mask.to(device))

    def masked(self, keep: Tensor) -> "Points":
        """The same slots, with those where `keep` is false turned into padding."""
        return Points(self.x, self.y, self.mask * keep)

    @property
    def slots(self) -> int:
        """The number of points per task, padding included."""
        return self.mask.shape[1]

    @property
    def pairs(self) -> Tensor:
        return torch.cat([self.x, self.y], dim=-1)

    @property
    def weights(self) -> Tensor:
        """Weights (tasks, points) that average over each task's real points."""
        return self.mask / self.mask.sum(dim=1, keepdim=True).clamp(min=1)

    def mean(self, values: Tensor) -> Tensor:
        """Average per-point values (..., tasks, points) within each task."""
        return (values * self.weights).sum(dim=-1)


@dataclass(frozen=True)
class Batch:
    """The tasks of one update.

    `target` begins with the slots of `context`, so a method can encode shared points once.
    `held_out` is the rest of `target`.
    """

    context: Points
    target: Points
    held_out: Points

    @classmethod
    def split(cls, target: Points, context_sizes: tuple[int, int], generator: Generator) -> Self:
        """Take the first points as the context, their number drawn from an inclusive range.

        Masks carry that number, so shapes are the same at every update.
        """
        fewest, most = context_sizes
        size = torch.randint(fewest, most + 1, (), generator=generator, device=generator.device)
        in_context = torch.arange(target.slots, device=generator.device) < size
        context, held_out = target.masked(in_context), target.masked(~in_context)
        return cls(context[:, :most], target, held_out[:, fewest:])

    def scored(self, with_context: bool) -> Points:
        """The slots of `target`, in which the context may count as padding."""
        if with_context:
            return self.target
        is_context = nn.functional.pad(
            self.context.mask, (0, self.target.slots - self.context.slots)
        )
        return self.target.masked(is_context == 0)


class Settings(BaseModel):
    """Typed settings. The string under a field is its meaning, which `npsuite list` shows."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class MethodSettings(Settings):
    lr: float = Field(1e-3, gt=0)
    """Adam's initial learning rate, which a cosine takes to zero."""
    init_gain: float = Field(1.0, gt=0)
    """Multiplies the initial weights of linear layers. From PyTorch's scale, 2.45 gives He's."""
    precision: Literal["float32", "bfloat16"] = "float32"
    """Of the matrix products in training. Weights and scoring stay in float32."""


class HostSettings(MethodSettings):
    """The settings of a host.

    A host has another method inside it, which it makes by `expert_class(settings, shapes)`.

    The referee adds the expert's settings to these, at the values that it has as a baseline.
    """

    expert: str = "cnp"
    """The method inside this one. Its settings can be given here too."""
    expert_class: ClassVar[type["Method"]]


class Learner(nn.Module):
    """Any contestant. The annotation of `settings` declares what it can be given."""

    settings: Settings
    label: ClassVar[str] = ""
    """Its name in tables; by default, its file's name."""
    requires: ClassVar[tuple[str, ...]] = ()
    """Optional packages that it imports."""
    capturable: ClassVar[bool] = False
    """Whether `update` keeps fixed shapes and never reads a tensor's value on the host."""
    is_gated: ClassVar[bool] = False
    """Whether `diagnose` gives a `prior_gate` (tasks, points, experts), for `experts_in_use`."""
    noise: Generator
    """The source of every random draw. The referee sets it, and seeds the initial weights."""

    def __init__(self, settings: Any) -> None:
        super().__init__()
        self.settings = settings


class Method(Learner):
    """A supervised meta-learner."""

    settings: MethodSettings
    share_trained: Tensor | float = 1.0
    """The share of the steps taken so far, for schedules. The referee sets it in place."""
    is_fitted_at_once: ClassVar[bool] = False
    """Whether it takes a single `update`, on the task's whole `training_set`."""

    def __init__(self, settings: Any, shapes: Shapes) -> None:
        super().__init__(settings)

    @classmethod
    def objection(cls, task: "Task") -> str | None:
        """Why this method cannot do a task, if it cannot."""
        return None

    def update(self, batch: Batch, optimizer: Optimizer) -> Tensor:
        """Take one training step and return its loss. By default, descend `loss`."""
        optimizer.zero_grad()
        loss = self.loss(batch)
        loss.backward()
        optimizer.step()
        return loss.detach()

    def loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} defines neither `loss` nor `update`.")

    def predict(self, context: Points, x: Tensor) -> Prediction:
        """Predict y at each x (tasks, points, x), whatever the others are. Gradients are off."""
        raise NotImplementedError(f"{type(self).__name__} does not define `predict`.")

    def predict_in_turn(self, context: Points, target: Points) -> Distribution | None:
        """A joint density, as each target's distribution given the context and earlier targets.

        It may instead be a Gaussian for each task over `target.y.flatten(1)`, of any rank.
        Without either, the referee calls `predict` on a context that grows by a target at a time.
        """
        return None

    def diagnose(self, context: Points, target: Points) -> dict[str, Tensor]:
        """Internals for figures, each (tasks, points, ...). No prediction is scored from them.

        Where an evaluation asks, the record keeps the mean of each that is (tasks, points).
        """
        return {}


@dataclass(frozen=True)
class Evaluation:
    """Held-out tasks, whose first `context_size` points are the context.

    `conditions` become columns of the record. Evaluations with equal conditions are averaged.
    """

    points: Points
    context_size: int
    conditions: Conditions = field(default_factory=dict)
    groups: Tensor | None = None
    """The component (tasks, points) that generated each point, where the data are a mixture."""
    swap_contexts: bool = False
    """Whether to score each task with another task's context as well."""
    diagnostics: bool = False
    """Whether to record the means of the method's diagnostics."""
    task_names: Sequence[str] | None = field(default=None, kw_only=True)
    """If the tasks have names, the record keeps the scores of each."""
    output_units: Mapping[str, float] | None = field(default=None, kw_only=True)
    """What 1 stands for in each output, by name. Each is then scored alone, in its own units."""

    @property
    def context(self) -> Points:
        return self.points[:, : self.context_size]


@dataclass(frozen=True)
class Objectives:
    """Functions to minimise, each on a shuffled grid. A search starts at the first point."""

    points: Points
    steps: int
    conditions: Conditions = field(default_factory=dict)


class TaskSettings(Settings):
    steps: int = Field(3000, ge=1, le=10**8)
    """Training updates."""
    batch_size: int = Field(16, ge=2, le=4096)
    """Tasks in an update."""
    scores_per_decade: int = Field(0, ge=0, le=100)
    """If not 0, score at step 0 and then this many times per tenfold of steps."""
    jointly_scored: int = Field(32, ge=0, le=1_000_000)
    """Held-out tasks, the first of each test, on which the joint log-likelihood is taken."""


class TaskKind(NamedTuple):
    """What the harness uses on one kind of task. Classes are named as `module:Class`."""

    name: str
    methods: str
    """The package of the methods that can do it."""
    trainer: str
    scorer: str
    sizes: str
    """The attribute of a task from which a method is made."""
    criterion: tuple[str, str]
    """The metric that a sweep compares by default, and whether lowest or highest is best."""


class Problem:
    """Any task. It draws only from the generators that it is given."""

    settings: Settings
    task_kind: ClassVar[TaskKind]
    requires: ClassVar[tuple[str, ...]] = ()
    """Packages, such as simulators, whose versions its records name."""
    scoring_settings: ClassVar[tuple[str, ...]] = ()
    """Settings that training never reads. After a change of one, weights are scored again."""
    split: str = "test"
    """Or "validation". The referee sets it."""

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    @property
    def validations(self) -> int:
        """How many times a run is scored on `validation_evaluations`, at even intervals."""
        return 0

    def prepare_data(self, download: bool) -> None:
        """Do the slow work on stored data, once. Fetch them only if `download` is true."""

    def data_digest(self) -> str | None:
        """A hash of the stored data in use, which joins the identity of its runs."""
        return None

    def training_digest(self) -> str | None:
        """A hash of the part of those data that training reads."""
        return self.data_digest()


class Task(Problem):
    """A distribution over regression problems."""

    settings: TaskSettings
    task_kind = TaskKind(
        name="supervised tasks",
        methods="baselines",
        trainer="benchmark.train.supervised:Trainer",
        scorer="benchmark.score.supervised:Scorer",
        sizes="shapes",
        criterion=("mse", "lowest"),
    )
    scoring_settings: ClassVar[tuple[str, ...]] = ("jointly_scored",)
    shapes: Shapes
    scores_context: ClassVar[bool]
    """Whether context points count in the scores."""

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        """A function that draws a training batch, of fixed shapes, on the generator's device."""
        raise NotImplementedError

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        """What to score. The generator differs between validation tasks and test tasks."""
        raise NotImplementedError

    def stopping_evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        """Optionally, tasks that are neither trained on nor tested. Training is stopped by them."""
        return iter(())

    def validation_evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        """Optionally, validation tasks on which a long run is watched. They decide nothing."""
        return iter(())

    def training_set(self, generator: Generator) -> Points | None:
        """Optionally, all its training tasks. Without them, some batches stand in."""
        return None

    def objectives(self, generator: Generator) -> Iterator[Objectives]:
        """Optionally, functions that the trained method is to optimise, for its `regret`."""
        return iter(())

    def example(self, generator: Generator) -> Evaluation | None:
        """Points at which the record keeps the predictions themselves, for a figure."""
        return None

    def example_rows(
        self, example: Evaluation, found: Mapping[str, Tensor]
    ) -> list[dict[str, Any]]:
        """How the record keeps what was found (tasks, points, ...): by default, a row a point."""
        return [
            {"example": task, "is_context": point < example.context_size}
            | {
                "_".join([name, *map(str, index)]): float(f"{values[task, point][index]:.5g}")
                for name, values in found.items()
                for index in product(*map(range, values.shape[2:]))
            }
            for task, point in example.points.mask.nonzero().tolist()
        ]

    @property
    def has_oracle(self) -> bool:
        return type(self).oracle is not Task.oracle

    def oracle(self, evaluation: Evaluation) -> Prediction:
        """Optionally, the best possible prediction at every point of an evaluation."""
        raise NotImplementedError
