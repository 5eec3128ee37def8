"""The referee: it trains one run, has it scored, and gathers the rows of its record."""

import time
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, Self, TypeAlias

from torch import Tensor

from benchmark.config.cells import Cell
from benchmark.train.building import build
from benchmark.train.devices import on_gpu
from benchmark.train.stopping import EarlyStopping

Row: TypeAlias = dict[str, Any]


class Referee:
    """One run, with the trainer and the scorer that its kind of task names."""

    def __init__(
        self,
        task: Any,
        method: Any,
        settings: Any,
        task_name: str,
        seed: int,
        device: str = "cpu",
        capture: bool = True,
    ) -> None:
        self.task = task
        stream = (task_name, seed)  # the method is no part of it, so all see the same data
        trainer, arguments = resolve_name(task.task_kind.trainer), (task, method, settings, stream)
        self.trainer = (
            on_gpu(trainer)(*arguments, capture=capture)
            if device == "cuda"
            else trainer(*arguments)
        )
        self.scorer = resolve_name(task.task_kind.scorer)(task, self.trainer.method, stream)
        self.stopping: EarlyStopping | None = None
        if set_aside := self.trainer.stopping_evaluations():
            self.stopping = EarlyStopping(self.trainer, lambda: self.scorer.loss_on(set_aside))
        self.unscored = sorted(self.trainer.scored_steps)
        count, steps = task.validations, self.trainer.steps
        self.validated_steps = {round(steps * n / count) for n in range(1, count + 1)}
        self.progress: list[Row] = []
        self.examples: list[Row] = []
        self.training_seconds = 0.0
        self.seconds_by_step: dict[str, float] = {}

    @classmethod
    def of(cls, cell: Cell, seed: int, device: str = "cpu", capture: bool = True) -> Self:
        return cls(*build(cell), cell.task, seed, device, capture)

    def advance(self) -> None:
        """Take the scores that are due, and then one step of training."""
        trainer = self.trainer
        while self.unscored and self.unscored[0] <= trainer.step:
            step = self.unscored.pop(0)
            self.timed(trainer.synchronize)
            self.progress += [{"step": step, **row} for row in self.scorer.scores()]
            self.seconds_by_step[str(step)] = round(self.training_seconds, 4)
            if step in trainer.example_steps:
                self.keep_example()
        self.timed(trainer.advance)
        if self.stopping:
            self.timed(self.stopping.after_a_step)
        if trainer.step in self.validated_steps:
            self.timed(trainer.synchronize)
            self.progress += [{"step": trainer.step, **r} for r in self.scorer.validation_scores()]

    @property
    def diverged(self) -> bool:
        """Whether a loss was not finite, or the last scores, once taken, have blown up."""
        return self.trainer.diverged or self.scorer.blew_up

    def keep_example(self) -> None:
        self.examples += [{"step": self.trainer.step, **row} for row in self.scorer.example()]

    def timed(self, training: Callable[[], None]) -> None:
        started = time.perf_counter()
        training()
        self.training_seconds += time.perf_counter() - started

    def metrics(self) -> list[Row]:
        """The last step's scores, then the earlier ones, then the training losses."""
        trainer, scorer = self.trainer, self.scorer
        scores, last_scores = scorer.scores(is_last=True), scorer.last_scores()
        sizes = trainer.sizes() | ({"best_step": self.stopping.best_step} if self.stopping else {})
        if self.diverged:
            for row in scores + last_scores:
                row["value"] = float("nan")
        return [
            *({"step": trainer.steps, **row} for row in scores + last_scores),
            *({"step": trainer.steps, "metric": k, "value": v} for k, v in sizes.items()),
            *self.progress,
            *({"step": step, **row} for step in self.unscored for row in scores),
            *self.losses(),
        ]

    def losses(self) -> list[Row]:
        logged = self.trainer.losses.items()
        return [{"step": step, "metric": "training_loss", "value": loss} for step, loss in logged]

    def history(self) -> dict[str, Any]:
        """What training leaves besides the weights."""
        return {
            "losses": self.trainer.losses,
            "best_step": self.stopping and self.stopping.best_step,
            "progress": self.progress,
            "examples": self.examples,
            "training_seconds": self.training_seconds,
            "seconds_by_step": self.seconds_by_step,
        }

    def load_trained(self, weights: dict[str, Tensor], history: dict[str, Any]) -> None:
        """Become a finished training, so as to score it."""
        self.trainer.load_weights(weights, history["losses"])
        if self.stopping:
            self.stopping.best_step = history["best_step"]
        self.load_history(history)

    def load_history(self, history: dict[str, Any]) -> None:
        self.training_seconds = history["training_seconds"]
        self.progress = history.get("progress", [])
        self.examples = history.get("examples", [])
        self.seconds_by_step = history.get("seconds_by_step", {})
        self.unscored = sorted(self.trainer.scored_steps - set(map(int, self.seconds_by_step)))

    def state_dict(self) -> dict[str, Any]:
        stopping = self.stopping and self.stopping.state_dict()
        return {"trainer": self.trainer.state_dict(), "stopping": stopping, **self.history()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.trainer.load_state_dict(state["trainer"])
        if self.stopping:
            self.stopping.load_state_dict(state["stopping"])
        self.load_history(state)
