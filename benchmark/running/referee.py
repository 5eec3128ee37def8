"""One run from its first step to its last: when it is scored, and the numbers that result."""

import time
from collections.abc import Callable
from typing import Any, Self

from benchmark.config.cells import Cell
from benchmark.rl_contracts import RLTask
from benchmark.running.building import build
from benchmark.running.devices import CudaRLTrainer, CudaTrainer
from benchmark.running.rl.scoring import RLScorer
from benchmark.running.rl.training import RLTrainer
from benchmark.running.scoring import Scorer
from benchmark.running.stopping import EarlyStopping
from benchmark.running.tallies import Row
from benchmark.running.training import Trainer, log_spaced


class Referee:
    trainer: Trainer | RLTrainer
    scorer: Scorer | RLScorer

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
        self.stream = (task_name, seed)  # the method is no part of it, so all see the same data
        arguments = task, method, settings, self.stream
        on_gpu = device == "cuda"
        self.stopping: EarlyStopping | None = None
        if isinstance(task, RLTask):
            self.trainer = (
                CudaRLTrainer(*arguments, capture=capture) if on_gpu else RLTrainer(*arguments)
            )
            self.scorer = RLScorer(task, self.trainer.method, self.stream)
        else:
            self.trainer = (
                CudaTrainer(*arguments, capture=capture) if on_gpu else Trainer(*arguments)
            )
            self.scorer = Scorer(task, self.trainer.method, self.stream, task.split)
            self.stopping = EarlyStopping.of(self.trainer, self.scorer)
        self.unscored = sorted(self.trainer.scored_steps)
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
            if not isinstance(trainer, RLTrainer) and step in log_spaced(trainer.steps, 1):
                self.keep_example()
        self.timed(trainer.advance)
        if self.stopping:
            self.timed(self.stopping.after_a_step)

    @property
    def diverged(self) -> bool:
        """Whether a loss was not finite, or the last scores, once taken, have blown up."""
        return self.trainer.diverged or (isinstance(self.scorer, Scorer) and self.scorer.blew_up)

    def keep_example(self) -> None:
        self.examples += [{"step": self.trainer.step, **row} for row in self.scorer.example()]

    def timed(self, training: Callable[[], None]) -> None:
        started = time.perf_counter()
        training()
        self.training_seconds += time.perf_counter() - started

    def metrics(self) -> list[Row]:
        """The last step's scores, then the earlier ones, then the training losses."""
        trainer, scorer = self.trainer, self.scorer
        scores = scorer.scores(is_last=True) if isinstance(scorer, Scorer) else scorer.scores()
        last_scores = scorer.last_scores()
        if self.diverged:
            for row in scores + last_scores:
                row["value"] = float("nan")
        return [
            *({"step": trainer.steps, **row} for row in scores + last_scores),
            *({"step": trainer.steps, "metric": k, "value": v} for k, v in self.sizes().items()),
            *self.progress,
            *({"step": step, **row} for step in self.unscored for row in scores),
            *self.losses(),
        ]

    def losses(self) -> list[Row]:
        logged = self.trainer.losses.items()
        return [{"step": step, "metric": "training_loss", "value": loss} for step, loss in logged]

    def sizes(self) -> dict[str, int]:
        parameters = self.trainer.method.parameters()
        if not isinstance(self.trainer, RLTrainer):
            kept = {"best_step": self.stopping.best_step} if self.stopping else {}
            return {"parameters": sum(parameter.numel() for parameter in parameters), **kept}
        trained = sum(parameter.numel() for parameter in parameters if parameter.requires_grad)
        return {"parameters": trained, "updates": self.trainer.updates}

    def state_dict(self) -> dict[str, Any]:
        return {
            "trainer": self.trainer.state_dict(),
            "training_seconds": self.training_seconds,
            "progress": self.progress,
            "examples": self.examples,
            "seconds_by_step": self.seconds_by_step,
            "stopping": self.stopping and self.stopping.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.trainer.load_state_dict(state["trainer"])
        self.training_seconds = state["training_seconds"]
        self.progress = state.get("progress", [])
        self.examples = state.get("examples", [])
        self.seconds_by_step = state.get("seconds_by_step", {})
        if self.stopping:
            self.stopping.load_state_dict(state["stopping"])
        self.unscored = sorted(self.trainer.scored_steps - set(map(int, self.seconds_by_step)))
