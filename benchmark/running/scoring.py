"""Scores of a trained method. It is shown contexts and target inputs, never target labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.distributions import Distribution

from baselines.oracle import Oracle
from benchmark.contracts import Evaluation, Method, Points, Prediction, Task
from benchmark.running.batching import chunks, joined, of_equal_shape
from benchmark.running.seeding import generator, testing

Row: TypeAlias = dict[str, Any]

GATED_EVALUATIONS, GATED_TASKS = 12, 16  # the first, over which a gate's weights are averaged
GATES = ("prior_gate", "posterior_gate")


class Scorer:
    """Scores a method. Every seed of every method meets the same held-out tasks of a split."""

    def __init__(self, task: Task, method: Method, stream: tuple[str, int], split: str) -> None:
        self.task, self.method, self.stream = task, method, stream
        self.held_out = (stream[0], split)
        self.device = method.noise.device
        self.kept: list[Evaluation] = []

    def evaluations(self) -> Iterable[Evaluation]:
        """The held-out tasks. They are kept if scored many times, and otherwise made lazily."""
        if self.task.settings.scores_per_decade and not self.kept:
            self.kept = list(self.task.evaluations(generator(*self.held_out)))
        return self.kept or self.task.evaluations(generator(*self.held_out))

    def scores(self, limit: int | None = None) -> list[Row]:
        """One row per metric and set of conditions, from all evaluations or the first few."""
        scored = {}
        for group in self.groups(islice(self.evaluations(), limit)):
            for (place, each), scores in zip(
                group.items(), self.score(*group.values()), strict=True
            ):
                scored[place] = each.conditions, len(each.points.x), scores
        found: dict[tuple[Any, ...], list[tuple[float, int]]] = defaultdict(list)
        for _, (conditions, tasks, scores) in sorted(scored.items()):
            for metric, value in scores.items():
                found[metric, *conditions.items()].append((value, tasks))
        return [
            {"metric": metric, "value": mean_over_tasks(values), **dict(conditions)}
            for (metric, *conditions), values in found.items()
        ]

    def groups(self, evaluations: Iterable[Evaluation]) -> Iterator[dict[int, Evaluation]]:
        if isinstance(self.method, Oracle):  # it needs each evaluation's own secret
            return ({place: each} for place, each in enumerate(evaluations))
        return of_equal_shape(evaluations)

    def last_scores(self) -> list[Row]:
        """What is measured only at the end of training."""
        if not self.method.is_gated:
            return []
        weights = []
        for evaluation in islice(self.evaluations(), GATED_EVALUATIONS):
            points = evaluation.points[:GATED_TASKS]
            part = Evaluation(points, evaluation.context_size)
            real = scored_points(self.task, part).mask.bool()
            weights.append(self.diagnostics(part)["prior_gate"][real])
        return [{"metric": "experts_in_use", "value": experts_in_use(torch.cat(weights))}]

    def score(self, *alike: Evaluation) -> list[dict[str, float]]:
        """The scores of each of some evaluations of equal shape."""
        whole, sizes = joined(*alike), [len(each.points.x) for each in alike]
        errors = {k: v.split(sizes) for k, v in self.errors(whole, whole.context).items()}
        return [
            self.with_extras(each, {k: parts[place].mean().item() for k, parts in errors.items()})
            for place, each in enumerate(alike)
        ]

    def with_extras(self, evaluation: Evaluation, scores: dict[str, float]) -> dict[str, float]:
        """Its scores, and the further ones that an evaluation asks for."""
        if evaluation.swap_contexts:
            others = evaluation.context[torch.arange(len(evaluation.points.x)).roll(1)]
            scores["mse_wrong_context"] = self.errors(evaluation, others)["mse"].mean().item()
        if evaluation.diagnostics or evaluation.groups is not None:
            scored = scored_points(self.task, evaluation)
            for name, values in self.diagnostics(evaluation).items():
                if evaluation.diagnostics and values.ndim == 2:
                    scores.setdefault(name, scored.mean(values.double()).mean().item())
                elif evaluation.groups is not None and name in GATES:
                    real = scored.mask.bool()
                    accuracy = assignment_accuracy(values[real], evaluation.groups[real])
                    scores[f"{name}_accuracy"] = accuracy
        return scores

    def errors(self, evaluation: Evaluation, context: Points) -> dict[str, Tensor]:
        """Per-point scores, averaged within each task."""
        scored = scored_points(self.task, evaluation)
        if not (self.task.scores_context or isinstance(self.method, Oracle)):
            scored = scored[:, evaluation.context_size :]  # predicting the rest would be wasted
        per_task = defaultdict(list)
        for tasks, prediction in self.predictions(evaluation, context, scored):
            for metric, values in point_scores(prediction, scored.y[tasks]).items():
                per_task[metric].append(scored[tasks].mean(values.cpu().double()))
        return {metric: torch.cat(values) for metric, values in per_task.items()}

    def predictions(
        self, evaluation: Evaluation, context: Points, target: Points
    ) -> Iterator[tuple[slice, Prediction]]:
        if isinstance(self.method, Oracle):
            yield slice(None), self.task.oracle(evaluation)
            return
        for tasks in chunks(evaluation.points):
            with testing(self.method, self.stream):
                x = target.x[tasks].to(self.device)
                prediction = self.method.predict(context[tasks].to(self.device), x)
            yield tasks, prediction

    def diagnostics(self, evaluation: Evaluation) -> dict[str, Tensor]:
        parts = []
        for tasks in chunks(evaluation.points):
            points = evaluation.points[tasks].to(self.device)
            with testing(self.method, self.stream):
                parts.append(self.method.diagnose(points[:, : evaluation.context_size], points))
        return {name: torch.cat([part[name] for part in parts]).cpu() for name in parts[0]}

    def example(self) -> list[Row]:
        """The task's example, with what the method makes of it."""
        example = self.task.example(generator(*self.held_out, "example"))
        if example is None:
            return []
        by_chunk = self.predictions(example, example.context, example.points)
        predictions = [prediction for _, prediction in by_chunk]
        columns = {"x": example.points.x, "y": example.points.y}
        if example.groups is not None:
            columns["group"] = example.groups
        columns["mean"] = torch.cat([mean_of(prediction) for prediction in predictions])
        if spreads := [each.stddev for each in predictions if isinstance(each, Distribution)]:
            columns["sd"] = torch.cat(spreads)
        found = columns | self.diagnostics(example)
        return self.task.example_rows(example, {name: each.cpu() for name, each in found.items()})


def scored_points(task: Task, evaluation: Evaluation) -> Points:
    points = evaluation.points
    first = 0 if task.scores_context else evaluation.context_size
    return points.masked(torch.arange(points.slots) >= first)


def mean_over_tasks(parts: list[tuple[float, int]]) -> float:
    """The mean over all tasks, from each evaluation's mean and its number of tasks."""
    total = sum(tasks for _, tasks in parts)
    return sum(mean * (tasks / total) for mean, tasks in parts)


def mean_of(prediction: Prediction) -> Tensor:
    return prediction.mean if isinstance(prediction, Distribution) else prediction


def point_scores(prediction: Prediction, y: Tensor) -> dict[str, Tensor]:
    """(tasks, points) each: the squared error averaged over outputs, and their joint ln p."""
    mean = mean_of(prediction)
    if mean.shape != y.shape:
        raise ValueError(f"`predict` gave shape {tuple(mean.shape)}; y has {tuple(y.shape)}.")
    y = y.to(mean.device)
    scores = {"mse": (mean - y).square().mean(dim=-1)}
    if isinstance(prediction, Distribution):
        scores["log_likelihood"] = prediction.log_prob(y).reshape(*y.shape[:2], -1).sum(dim=-1)
    return scores


def experts_in_use(gate: Tensor) -> float:
    """exp of the entropy of a gate's mean weights (points, K): from 1 if it has collapsed, to K."""
    return torch.special.entr(gate.double().mean(dim=0)).sum().exp().item()


def assignment_accuracy(gate: Tensor, groups: Tensor) -> float:
    """How often a gate (points, K) picks a point's group, under the best one-to-one relabelling."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and few tasks need it

    if not gate.isfinite().all():
        return torch.nan
    counts = torch.zeros(gate.shape[-1], int(groups.max()) + 1, dtype=torch.long)
    counts.index_put_((gate.argmax(dim=-1), groups), torch.tensor(1), accumulate=True)
    return counts.numpy()[linear_sum_assignment(counts.numpy(), maximize=True)].sum() / len(groups)
