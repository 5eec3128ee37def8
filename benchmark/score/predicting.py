"""Asking a method about held-out tasks, a few at a time."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.distributions import Distribution, LowRankMultivariateNormal, MultivariateNormal

from baselines.blocks.chains import block_chain
from baselines.oracle import Oracle
from benchmark.contracts import Evaluation, Method, Points, Prediction, Task
from benchmark.score.point_scores import log_prob, mean_of
from benchmark.train.seeding import testing

POINTS_PER_CALL = 4096  # bounds memory, whatever the number of held-out tasks
POINTS_PER_CALL_ON_GPU = 32_768  # which waits for the host in a smaller call
JOINT_TARGETS = 50  # the first beyond the context. Each can cost a prediction.


@dataclass
class Predictor:
    task: Task
    method: Method
    stream: tuple[str, int]
    seconds: float = 0.0
    tasks: int = 0
    """How long `predictions` has taken, and for how many held-out tasks."""

    @property
    def is_oracle(self) -> bool:
        return isinstance(self.method, Oracle)

    @property
    def device(self) -> torch.device:
        return self.method.noise.device

    @property
    def points_per_call(self) -> int:
        return POINTS_PER_CALL_ON_GPU if self.device.type == "cuda" else POINTS_PER_CALL

    def chunks(self, points: Points) -> list[slice]:
        size = max(1, self.points_per_call // points.slots)
        return [slice(start, start + size) for start in range(0, len(points.x), size)]

    def predictions(
        self, evaluation: Evaluation, context: Points, target: Points
    ) -> Iterator[tuple[slice, Prediction]]:
        """The method is shown the context and the target's inputs, never its labels."""
        if self.is_oracle:
            yield slice(None), self.task.oracle(evaluation)
            return
        for tasks in self.chunks(evaluation.points):
            started = time.perf_counter()
            prediction = self.predict(context[tasks], target.x[tasks])
            self.tasks += len(mean_of(prediction).cpu())  # which waits for a GPU
            self.seconds += time.perf_counter() - started
            yield tasks, prediction

    def predict(self, context: Points, x: Tensor) -> Prediction:
        with testing(self.method, self.stream):
            return self.method.predict(context.to(self.device), x.to(self.device))

    def diagnostics(self, evaluation: Evaluation) -> dict[str, Tensor]:
        parts = []
        for tasks in self.chunks(evaluation.points):
            points = evaluation.points[tasks].to(self.device)
            with testing(self.method, self.stream):
                parts.append(self.method.diagnose(points[:, : evaluation.context_size], points))
        return {name: torch.cat([part[name] for part in parts]).cpu() for name in parts[0]}

    def joint_log_likelihoods(self, evaluation: Evaluation, count: int) -> dict[int, float]:
        """ln p of a task's targets together, per target, for those of the first that have any."""
        size = evaluation.context_size
        points = evaluation.points[:count, : size + JOINT_TARGETS]
        if self.is_oracle:
            each = self.oracle_in_turn(evaluation, points.slots)[:count]
        else:
            each = torch.cat([self.in_turn(points[tasks], size) for tasks in self.chunks(points)])
        mask = points.mask[:, size:]
        means = (each.double().where(mask > 0, 0).sum(dim=1) / mask.sum(dim=1)).tolist()
        return {task: mean for task, mean in enumerate(means) if mask[task].any()}

    def in_turn(self, points: Points, size: int) -> Tensor:
        """ln p (tasks, targets) of each point beyond the context, given all before it."""
        context, target = points[:, :size].to(self.device), points[:, size:].to(self.device)
        with testing(self.method, self.stream):
            own = in_turn_of(self.method, context, target)
        if own is not None:
            return log_prob(own, target.y).cpu()
        turns = [
            density(self.predict(points[:, :slot], points.x[:, [slot]]), points.y[:, [slot]])
            for slot in range(size, points.slots)
        ]
        return torch.cat(turns, dim=1)

    def oracle_in_turn(self, evaluation: Evaluation, slots: int) -> Tensor:
        turns = [
            density(self.task.oracle(replace(evaluation, context_size=slot)), evaluation.points.y)
            [:, slot]
            for slot in range(evaluation.context_size, slots)
        ]  # fmt: skip
        return torch.stack(turns, dim=1)


def in_turn_of(method: Method, context: Points, target: Points) -> Distribution | None:
    """A method's own joint density, as each target's distribution given those before it."""
    own = method.predict_in_turn(context, target)
    if isinstance(own, MultivariateNormal | LowRankMultivariateNormal) and own.mean.ndim == 2:
        return block_chain(own.mean.double(), own.covariance_matrix.double(), target)
    return own


def density(prediction: Prediction, y: Tensor) -> Tensor:
    assert isinstance(prediction, Distribution)
    return log_prob(prediction, y.to(prediction.mean.device)).cpu()
