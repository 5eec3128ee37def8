"""Early stopping, on the tasks that a task sets aside for it."""

import math
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from benchmark.train.supervised import Trainer

CHECKS = 20  # in a whole training
PATIENCE = 8  # checks. While the learning rate is high, the loss wanders.


class EarlyStopping:
    """Ends a training that has ceased to improve, and puts back its best weights."""

    def __init__(self, trainer: Trainer, held_out_loss: Callable[[], float]) -> None:
        self.trainer, self.held_out_loss = trainer, held_out_loss
        self.interval = math.ceil(trainer.steps / CHECKS)
        self.best_loss, self.best_step = math.inf, 0
        self.best_weights: dict[str, Any] | None = None

    def after_a_step(self) -> None:
        trainer = self.trainer
        if trainer.step % self.interval and not trainer.finished:
            return
        trainer.synchronize()
        if (loss := self.held_out_loss()) < self.best_loss:
            self.best_loss, self.best_step = loss, trainer.step
            self.best_weights = deepcopy(trainer.method.state_dict())
        trainer.is_stopped = trainer.step - self.best_step >= PATIENCE * self.interval
        if trainer.finished and self.best_weights:
            trainer.method.load_state_dict(self.best_weights)

    def state_dict(self) -> dict[str, Any]:
        best = self.best_loss, self.best_step, self.best_weights
        return {"best": best, "is_stopped": self.trainer.is_stopped}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.best_loss, self.best_step, self.best_weights = state["best"]
        self.trainer.is_stopped = state["is_stopped"]
