"""RL training: collect, update, and stop when the environment steps are spent."""

import math
from typing import Any

import torch
from torch import Tensor

from benchmark.contracts import Evaluation, Settings
from benchmark.rl_contracts import Agent, RLTask
from benchmark.train.episodes import Episodes
from benchmark.train.seeding import generator, global_stream

LOGGED_LOSSES = 20


def training_tasks(task: RLTask, stream: tuple[str, int]) -> Tensor:
    return task.tasks("training", task.settings.training_tasks, generator(*stream, "tasks"))


class RLTrainer:
    """Everything that changes during one seed's training. `stream` names its random streams."""

    def __init__(
        self,
        task: RLTask,
        method: type[Agent],
        settings: Settings,
        stream: tuple[str, int],
        device: str = "cpu",
    ) -> None:
        with global_stream(*stream, "weights"):
            self.method = method(settings, task.spaces).to(device)
        self.data = generator(*stream, "data")
        self.method.noise = generator(*stream, "noise", device=device)
        self.simulator = Episodes(
            task, training_tasks(task, stream), self.data, torch.device(device)
        )
        self.steps = task.settings.steps if list(self.method.parameters()) else 0
        scores = task.settings.scores
        self.scored_steps = {self.steps * n // scores for n in range(scores)} - {self.steps}
        self.example_steps: set[int] = set()
        self.updates = self.updates_due = 0
        self.losses: dict[int, float] = {}
        self.latest_loss: Tensor | None = None

    @staticmethod
    def uses_scores(task: RLTask) -> bool:
        return True

    def stopping_evaluations(self) -> list[Evaluation]:
        return []

    @property
    def step(self) -> int:
        """The last count of environment steps that collection has gone beyond.

        So the score at a step is taken after the collection that passes it, and before the updates
        that follow: whatever the size of a method's iterations, it has learned from no more.
        """
        return min(max(self.simulator.steps - 1, 0), self.steps)

    @property
    def diverged(self) -> bool:
        return not all(map(math.isfinite, self.losses.values()))

    @property
    def finished(self) -> bool:
        return self.step == self.steps or self.diverged

    def advance(self) -> None:
        """Take the next update, or else collect for the next iteration."""
        if not self.updates_due:
            self.collect()
            return
        self.latest_loss = loss = self.update()
        self.updates += 1
        self.updates_due -= 1
        if not self.updates_due:  # the log keeps the last loss of each twentieth of the run
            interval = math.ceil(self.steps / LOGGED_LOSSES)
            end = math.ceil(self.simulator.steps / interval) * interval
            self.losses[min(end, self.steps)] = loss.item()

    def collect(self) -> None:
        before = self.simulator.steps
        with torch.no_grad():
            self.method.collect(self.simulator)
        if self.simulator.steps == before:
            raise ValueError(f"{type(self.method).__name__}.collect took no step.")
        self.updates_due = self.method.updates

    def update(self) -> Tensor:
        return self.method.update()

    def synchronize(self) -> None:
        """Wait until the updates so far are done. On the CPU they always are."""

    def sizes(self) -> dict[str, int]:
        trained = (each for each in self.method.parameters() if each.requires_grad)
        return {"parameters": sum(each.numel() for each in trained), "updates": self.updates}

    def weights(self) -> None:
        """An agent keeps none: its `state_dict` holds replay buffers, which can be gigabytes."""

    def state_dict(self) -> dict[str, Any]:
        self.synchronize()
        return {
            "counts": (self.simulator.steps, self.updates, self.updates_due),
            "losses": self.losses,
            "method": self.method.state_dict(),
            "data": self.data.get_state(),
            "noise": self.method.noise.get_state(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.simulator.steps, self.updates, self.updates_due = state["counts"]
        self.losses = state["losses"]
        self.method.load_state_dict(state["method"])
        self.data.set_state(state["data"])
        self.method.noise.set_state(state["noise"])
