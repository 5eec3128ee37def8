"""What a reinforcement-learning task gives, and what an agent does with it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from torch import Generator, Tensor

from benchmark.contracts import Learner, Problem, Settings, TaskKind

if TYPE_CHECKING:
    from gymnasium import Env

Array: TypeAlias = NDArray[np.floating[Any]]

Policy: TypeAlias = Callable[[Tensor], Tensor]
"""From states (tasks, episodes, state) to actions, which the referee clips to [−1, 1]."""


@dataclass(frozen=True)
class Spaces:
    state: int
    action: int
    horizon: int
    """The most steps that an episode has."""
    training_tasks: int

    @property
    def transition(self) -> int:
        """The length of a row of `Transitions`."""
        return 2 * self.state + self.action + 4


@dataclass(frozen=True)
class Transitions:
    """Steps of experience, a row each. Episodes are (tasks, episodes, steps, row).

    Rows after the end of an episode are all zero.
    """

    rows: Tensor
    spaces: Spaces

    def __getitem__(self, index: Any) -> "Transitions":
        return Transitions(self.rows[index], self.spaces)

    def flat(self) -> "Transitions":
        """Each task's episodes, end to end: (tasks, points, row)."""
        return Transitions(self.rows.flatten(1, -2), self.spaces)

    @property
    def state(self) -> Tensor:
        return self.rows[..., : self.spaces.state]

    @property
    def action(self) -> Tensor:
        """As the policy gave it, before clipping."""
        return self.rows[..., self.spaces.state : self.spaces.state + self.spaces.action]

    @property
    def next_state(self) -> Tensor:
        return self.rows[..., self.spaces.state + self.spaces.action : -4]

    @property
    def reward(self) -> Tensor:
        """What is scored, and all that a held-out task reveals."""
        return self.rows[..., -4]

    @property
    def dense_reward(self) -> Tensor:
        """An easier signal that a training task may give. Otherwise it equals `reward`."""
        return self.rows[..., -3]

    @property
    def terminal(self) -> Tensor:
        """1 where the episode ended for a reason other than time."""
        return self.rows[..., -2]

    @property
    def mask(self) -> Tensor:
        """1 at a real step and 0 at padding."""
        return self.rows[..., -1]


class Simulator(Protocol):
    """An agent's only way to its training tasks. It counts every step."""

    def run(self, tasks: Tensor, policy: Policy, episodes: int = 1) -> Transitions:
        """Whole episodes of the tasks with these numbers, all stepped together."""


class Agent(Learner):
    """A meta-RL method. Training alternates one `collect` with `updates` calls of `update`.

    Whatever resuming needs, replay buffers and optimisers included, must be in its `state_dict`.
    """

    settings: Settings
    updates: int = 1

    def __init__(self, settings: Any, spaces: Spaces) -> None:
        super().__init__(settings)
        self.spaces = spaces

    @classmethod
    def objection(cls, task: "RLTask") -> str | None:
        """Why this agent cannot do a task, if it cannot."""
        return None

    def collect(self, simulator: Simulator) -> None:
        """Gather one iteration's experience, without learning from it. Gradients are off."""
        raise NotImplementedError(f"{type(self).__name__} does not define `collect`.")

    def update(self) -> Tensor:
        """Take one training step and return its loss."""
        raise NotImplementedError(f"{type(self).__name__} does not define `update`.")

    def policy(self, context: Transitions, exploring: bool) -> Policy:
        """How to act for one episode of held-out tasks, given all their episodes so far.

        If `exploring`, the episode joins the context, and otherwise it is scored.
        Gradients are off.
        """
        raise NotImplementedError(f"{type(self).__name__} does not define `policy`.")

    def diagnose(self, context: Transitions, episode: Transitions) -> dict[str, Tensor]:
        """Internals at each step of a scored episode, each (tasks, steps, ...)."""
        return {}


class Environments(Protocol):
    """Many episodes at once. Arrays have one row for each."""

    def reset(self, tasks: Array, seeds: list[int]) -> Array:
        """The first states."""

    def step(self, actions: Array, running: NDArray[np.bool_]) -> tuple[Array, Array]:
        """The next states, and columns of reward, dense reward and terminal.

        An optional fourth column, truncated, ends an episode without making its state terminal.
        Rows that are not running are ignored, but must be finite.
        """


class RLTaskSettings(Settings):
    steps: int = Field(100_000, ge=1, le=10**10)
    """Environment steps of training."""
    horizon: int = Field(500, ge=1, le=10_000)
    """Steps of an episode, at most."""
    training_tasks: int = Field(12, ge=1, le=10_000)
    """Drawn once for each seed."""
    test_tasks: int = Field(4, ge=1, le=1000)
    """Held-out tasks, the same for all seeds."""
    test_repeats: int = Field(1, ge=1, le=1000)
    """Independent trials of each held-out task."""
    test_episodes: int = Field(4, ge=1, le=1000)
    """Episodes of a trial. The last is scored, and the others are its context."""
    scores: int = Field(10, ge=1, le=1000)
    """Evenly spaced times at which a run is scored, besides step 0."""


class RLTask(Problem):
    """A distribution over environments that differ in their rewards or their dynamics."""

    settings: RLTaskSettings
    task_kind = TaskKind(
        name="reinforcement learning",
        methods="baselines.rl",
        trainer="benchmark.train.rl:RLTrainer",
        scorer="benchmark.score.rl:RLScorer",
        sizes="spaces",
        criterion=("return", "highest"),
    )
    state_size: ClassVar[int]
    action_size: ClassVar[int]
    fields: ClassVar[tuple[str, ...]]
    """Names for the last axis of `tasks`, under which the record lists them."""

    @property
    def spaces(self) -> Spaces:
        settings = self.settings
        return Spaces(self.state_size, self.action_size, settings.horizon, settings.training_tasks)

    def tasks(self, split: str, count: int, generator: Generator) -> Tensor:
        """Numbers (count, ..., fields) that define tasks for training, validation or test."""
        raise NotImplementedError

    def environment(self) -> "Env[Any, Any]":
        """With actions in [−1, 1]. `reset(options={"task": …})` gives it one of `tasks`.

        A step's info may hold a `dense_reward`. An episode ends when it is terminated or
        truncated, and at the horizon at the latest.
        """
        raise NotImplementedError

    def environments(self) -> Environments | None:
        """Optionally, something faster than stepping one `environment` after another."""
        return None

    def out_of_distribution(self, generator: Generator) -> tuple[Tensor, int] | None:
        """Optionally, tasks unlike those of training, and the episodes to follow them for."""
        return None

    def oracle(self, tasks: Tensor) -> Policy:
        """Optionally, the best policy that knows its task."""
        raise NotImplementedError
