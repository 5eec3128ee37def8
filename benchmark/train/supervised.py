"""Supervised training: one method, one stream of batches, one optimiser."""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.distributions import Distribution

from baselines.blocks.optimizers import Adam
from benchmark.contracts import Batch, Evaluation, Method, MethodSettings, Points, Task
from benchmark.train.data_checks import BatchInspector, checked
from benchmark.train.seeding import generator, global_stream, seed_of, testing

LOGGED_LOSSES = 20
STAND_IN_BATCHES = 16  # for the training set of a task that makes its own without end


class Trainer:
    """Everything that changes during one seed's training. `stream` names its random streams."""

    def __init__(
        self,
        task: Task,
        method: type[Method],
        settings: MethodSettings,
        stream: tuple[str, int],
        device: str = "cpu",
    ) -> None:
        with global_stream(*stream, "weights"):
            self.method = method(settings, task.shapes).to(device)
        for layer in self.method.modules():
            if isinstance(layer, nn.Linear):
                layer.weight.data *= settings.init_gain
        self.task, self.stream, self.data = task, stream, generator(*stream, "data", device=device)
        self.method.noise = generator(*stream, "noise", device=device)
        self.draw_batch, steps = task.sampler(self.data), task.settings.steps
        if method.is_fitted_at_once:
            self.draw_batch, steps = partial(whole_batch, task, self.data), 1
        self.keeps_padding = device == "cuda" and method.capturable
        self.inspector = BatchInspector(stream[0], device)
        is_rounded = getattr(settings, "precision", None) == "bfloat16"
        self.precision = torch.autocast(device, torch.bfloat16, is_rounded, cache_enabled=False)

        parameters = list(self.method.parameters())
        self.steps = steps if parameters else 0
        self.scored_steps = log_spaced(self.steps, task.settings.scores_per_decade)
        self.example_steps = log_spaced(self.steps, 1)
        self.step, self.is_stopped = 0, False
        self.losses: dict[int, float] = {}
        self.latest_loss: Tensor | None = None
        self.lr = torch.tensor(settings.lr, device=device)  # a captured update reads it in place
        self.method.share_trained = self.share_trained = torch.zeros((), device=device)
        self.optimizer = Adam(
            [{"params": parameters}], lr=self.lr, fused=True, capturable=device == "cuda"
        )

    @staticmethod
    def uses_scores(task: Task) -> bool:
        """Whether a run is scored while it trains, for its learning curves or to stop early."""
        stops = type(task).stopping_evaluations is not Task.stopping_evaluations
        return stops or task.settings.scores_per_decade > 0 or task.validations > 0

    def stopping_evaluations(self) -> list[Evaluation]:
        name = self.stream[0]
        set_aside = self.task.stopping_evaluations(generator(name, "stopping"))
        return [checked(each, name) for each in set_aside] if self.steps > 1 else []

    @property
    def diverged(self) -> bool:
        return not all(map(math.isfinite, self.losses.values()))

    @property
    def finished(self) -> bool:
        return self.step == self.steps or self.is_stopped or self.diverged

    def advance(self) -> None:
        """Take the next step of the cosine schedule."""
        self.lr.fill_(
            self.method.settings.lr * (1 + math.cos(math.pi * self.step / self.steps)) / 2
        )
        self.share_trained.fill_(self.step / self.steps)
        if self.lr.is_cuda:
            torch.cuda.manual_seed(seed_of(*self.stream, "layers", self.step))
        with global_stream(*self.stream, "layers", self.step):
            self.latest_loss = loss = self.update()
        self.step += 1
        if self.step % math.ceil(self.steps / LOGGED_LOSSES) == 0 or self.step == self.steps:
            self.inspector.report()
            self.losses[self.step] = loss.item()

    def update(self) -> Tensor:
        batch = self.draw_batch()
        if self.keeps_padding:
            batch = self.inspector.cleaned(batch)
        else:
            batch = unpadded(self.inspector.checked(batch))
        with self.precision:
            return self.method.update(batch, self.optimizer)

    def synchronize(self) -> None:
        """Wait until the updates so far are done. On the CPU they always are."""

    def sizes(self) -> dict[str, int]:
        return {"parameters": sum(each.numel() for each in self.method.parameters())}

    def weights(self) -> dict[str, Tensor] | None:
        """The trained method's `state_dict`, or None if a copy made from it predicts otherwise."""
        method, weights = self.method, self.method.state_dict()
        if not self.steps:
            return weights
        with global_stream(*self.stream, "weights"):
            copy = type(method)(method.settings, self.task.shapes).to(self.lr.device)
        copy.noise, copy.share_trained = method.noise, self.share_trained
        try:
            copy.load_state_dict(weights)
            batch = self.inspector.cleaned(self.draw_batch())
            points = batch.context[:2], batch.target[:2]
            found = [predicted(each, *points, self.stream) for each in (copy, method)]
            torch.testing.assert_close(*found, equal_nan=True)
        except Exception:
            return None
        return weights

    def load_weights(self, weights: dict[str, Tensor], losses: dict[int, float]) -> None:
        """Become the finished training that had these weights and logged these losses."""
        self.method.load_state_dict(weights)
        self.step, self.losses = max(losses, default=0), losses
        self.share_trained.fill_(max(self.step - 1, 0) / max(self.steps, 1))

    def state_dict(self) -> dict[str, Any]:
        self.synchronize()
        return {
            "step": self.step,
            "losses": self.losses,
            "method": self.method.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "data": self.data.get_state(),
            "noise": self.method.noise.get_state(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.step, self.losses = state["step"], state["losses"]
        self.method.load_state_dict(state["method"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.optimizer.param_groups[0]["lr"] = self.lr  # loading put a copy in its place
        self.data.set_state(state["data"])
        self.method.noise.set_state(state["noise"])


def predicted(method: Method, context: Points, target: Points, stream: tuple[str, int]) -> Tensor:
    with testing(method, stream):
        prediction = method.predict(context, target.x)
        return prediction.log_prob(target.y) if isinstance(prediction, Distribution) else prediction


def concatenated(sets: list[Points], dim: int = 0) -> Points:
    """More tasks, or along dimension 1 more points."""
    parts = zip(*((each.x, each.y, each.mask) for each in sets), strict=True)
    return Points(*(torch.cat(part, dim) for part in parts))


def whole_batch(task: Task, data: torch.Generator) -> Batch:
    """A task's training set, all of it the context and none held out."""
    if not (points := task.training_set(data)):
        draw = task.sampler(data)
        points = concatenated([draw().target for _ in range(STAND_IN_BATCHES)])
    return Batch(points, points, points[:, :0])


def log_spaced(steps: int, per_decade: int) -> set[int]:
    """The steps before the last at which a run is scored."""
    if not (steps and per_decade):
        return set()
    powers = range(math.ceil(per_decade * math.log10(steps)))
    return {0, *(round(10 ** (power / per_decade)) for power in powers)} - {steps}


def unpadded(batch: Batch) -> Batch:
    """Drop the slots that are padding in every task. It changes no loss, and saves time."""

    def trim(points: Points) -> Points:
        used = points.mask.any(dim=0).nonzero().flatten().tolist()
        return points[:, used[0] : used[-1] + 1] if used else points

    return Batch(trim(batch.context), trim(batch.target), trim(batch.held_out))
