"""Scores of a trained method on held-out tasks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import torch
from torch import Tensor
from torch.distributions import Distribution

from benchmark.contracts import Evaluation, Method, Points, Task
from benchmark.errors import UserError
from benchmark.score.batching import joined, of_equal_shape
from benchmark.score.gate_scores import assignment_accuracy, experts_in_use
from benchmark.score.point_scores import calibration_scores, mean_of, point_scores
from benchmark.score.predicting import Predictor
from benchmark.score.search import regrets
from benchmark.score.tallies import Row, Scored, means_over_tasks, rows_by_task
from benchmark.train.data_checks import checked
from benchmark.train.seeding import generator

GATED_EVALUATIONS, GATED_TASKS = 12, 16  # the first, over which a gate's weights are averaged
GATES = ("prior_gate", "posterior_gate")
BLOW_UP = 1e6  # times the error of predicting zero, plus one


class Scorer:
    """Scores a method. Every seed of every method meets the same held-out tasks of a split."""

    def __init__(self, task: Task, method: Method, stream: tuple[str, int]) -> None:
        self.task, self.method, self.predictor = task, method, Predictor(task, method, stream)
        self.held_out = (stream[0], task.split)
        self.kept: list[Evaluation] = []
        self.last: list[Scored] = []
        """Of each evaluation, after the last step."""
        self.blew_up = False

    def evaluations(self) -> Iterable[Evaluation]:
        """The held-out tasks. They are kept if scored many times, and otherwise made lazily."""
        if self.kept:
            return self.kept
        made = self.task.evaluations(generator(*self.held_out))
        sound = (checked(each, self.held_out[0]) for each in made)
        if self.task.settings.scores_per_decade:
            self.kept = list(sound)
        return self.kept or sound

    def scores(self, limit: int | None = None, is_last: bool = False) -> list[Row]:
        """One row per metric and set of conditions, from all evaluations or the first few.

        The last scoring adds the CRPS, the coverages and the joint log-likelihood.
        """
        parts = self.scored(islice(self.evaluations(), limit), is_last)
        if is_last:
            if not any(any(part.is_scored) for part in parts):
                raise UserError(f"No held-out task of {self.held_out[0]} has a point to score.")
            self.last = parts
        return means_over_tasks(parts)

    def validation_scores(self) -> list[Row]:
        """Named apart from the test's scores, so that no table can take one for the other."""
        name = self.held_out[0]
        made = self.task.validation_evaluations(generator(name, "validation"))
        evaluations = [checked(each, name) for each in made]
        rows = means_over_tasks(self.scored(evaluations)) + self.gate_scores(evaluations)
        return [row | {"metric": f"validation_{row['metric']}"} for row in rows]

    def by_task(self) -> list[Row]:
        """The last scores of each held-out task."""
        return rows_by_task(self.last)

    def timings(self) -> dict[str, float]:
        seconds, tasks = self.predictor.seconds, self.predictor.tasks
        return {"seconds_per_prediction": float(f"{seconds / tasks:.3g}")} if tasks else {}

    def loss_on(self, evaluations: list[Evaluation]) -> float:
        """The mean NLL, or the squared error of a point estimate."""
        parts = self.scored(evaluations)
        sign, metric = (-1, "log_likelihood") if "log_likelihood" in parts[0].values else (1, "mse")
        return sign * torch.cat([p.values[metric][p.is_scored] for p in parts]).mean().item()

    def scored(self, evaluations: Iterable[Evaluation], is_last: bool = False) -> list[Scored]:
        found: dict[int, Scored] = {}
        jointly: dict[int, int] = {}
        error = of_zero = 0.0
        for group in self.groups(self.noting_first_tasks(evaluations, jointly)):
            for place, part in zip(
                group, self.score(*group.values(), is_last=is_last), strict=True
            ):
                found[place] = part
                if is_last and jointly[place] and "log_likelihood" in part.values:
                    part.joint.update(
                        self.predictor.joint_log_likelihoods(group[place], jointly[place])
                    )
                if is_last:
                    error += part.values["mse"].mean().item()
                    of_zero += group[place].points.y.square().mean().item() + 1
        self.blew_up |= not error <= BLOW_UP * of_zero  # as when it is NaN
        return [part for _, part in sorted(found.items())]

    def noting_first_tasks(
        self, evaluations: Iterable[Evaluation], jointly: dict[int, int]
    ) -> Iterator[Evaluation]:
        """Pass evaluations on, and note by place how many tasks of each get a joint score."""
        left: dict[str, int] = defaultdict(lambda: self.task.settings.jointly_scored)
        for place, each in enumerate(evaluations):
            has_targets = each.context_size < each.points.slots
            jointly[place] = has_targets * min(len(each.points.x), left[str(each.conditions)])
            left[str(each.conditions)] -= jointly[place]
            yield each

    def groups(self, evaluations: Iterable[Evaluation]) -> Iterator[dict[int, Evaluation]]:
        if self.predictor.is_oracle:  # it needs each evaluation's own secret
            return ({place: each} for place, each in enumerate(evaluations))
        return of_equal_shape(evaluations, self.predictor.points_per_call)

    def last_scores(self) -> list[Row]:
        """What is measured only at the end of training, and not task by task."""
        return self.gate_scores(self.evaluations()) + self.search_scores()

    def search_scores(self) -> list[Row]:
        if self.predictor.is_oracle:
            return []
        found = defaultdict(list)
        for each in self.task.objectives(generator(*self.held_out, "objectives")):
            if (regret := regrets(self.predictor, each)) is None:
                return []
            found[tuple(each.conditions.items())].append(regret)
        rows = []
        for conditions, parts in found.items():
            means = torch.cat(parts).mean(dim=0).tolist()
            rows.append({"metric": "last_regret", "value": means[-1], **dict(conditions)})
            rows += [
                {"metric": "regret", "value": mean, **dict(conditions), "trial": trial}
                for trial, mean in enumerate(means)
            ]
        return rows

    def gate_scores(self, evaluations: Iterable[Evaluation]) -> list[Row]:
        if not self.method.is_gated:
            return []
        weights = []
        for evaluation in islice(evaluations, GATED_EVALUATIONS):
            points = evaluation.points[:GATED_TASKS]
            part = Evaluation(points, evaluation.context_size)
            real = scored_points(self.task, part).mask.bool()
            weights.append(self.predictor.diagnostics(part)["prior_gate"][real])
        return [{"metric": "experts_in_use", "value": experts_in_use(torch.cat(weights))}]

    def score(self, *alike: Evaluation, is_last: bool = False) -> list[Scored]:
        """The scores of each of some evaluations of equal shape."""
        whole, sizes = joined(*alike), [len(each.points.x) for each in alike]
        errors = {k: v.split(sizes) for k, v in self.errors(whole, whole.context, is_last).items()}
        is_scored = scored_points(self.task, whole).mask.any(dim=1).split(sizes)
        found = []
        for place, each in enumerate(alike):
            values = {metric: parts[place] for metric, parts in errors.items()}
            if is_scored[place].any():
                values = values | {k: v for k, v in self.extras(each).items() if k not in values}
            labels = each.conditions, each.task_names, each.output_units
            found.append(Scored(*labels, is_scored[place].tolist(), values))
        return found

    def extras(self, evaluation: Evaluation) -> dict[str, Tensor]:
        """The further scores that an evaluation asks for."""
        scores = {}
        if evaluation.swap_contexts:
            others = evaluation.context[torch.arange(len(evaluation.points.x)).roll(1)]
            scores["mse_wrong_context"] = self.errors(evaluation, others)["mse"]
        if evaluation.diagnostics or evaluation.groups is not None:
            scored = scored_points(self.task, evaluation)
            for name, values in self.predictor.diagnostics(evaluation).items():
                if evaluation.diagnostics and values.ndim == 2:
                    scores.setdefault(name, scored.mean(values.double()))
                elif evaluation.groups is not None and name in GATES:
                    real = scored.mask.bool()
                    accuracy = assignment_accuracy(values[real], evaluation.groups[real])
                    scores[f"{name}_accuracy"] = torch.full(
                        [len(real)], accuracy, dtype=torch.float64
                    )
        return scores

    def errors(
        self, evaluation: Evaluation, context: Points, is_last: bool = False
    ) -> dict[str, Tensor]:
        """Per-point scores, averaged within each task."""
        scored, by_output = scored_points(self.task, evaluation), bool(evaluation.output_units)
        if not (self.task.scores_context or self.predictor.is_oracle):
            scored = scored[:, evaluation.context_size :]  # predicting the rest would be wasted
        if not scored.slots:
            return {"mse": torch.zeros(len(scored.x))}  # which no mean will count
        per_task = defaultdict(list)
        for tasks, prediction in self.predictor.predictions(evaluation, context, scored):
            part = scored[tasks]
            y, weights = part.y.to(mean_of(prediction).device), part.weights.double()
            found = point_scores(prediction, y, by_output)
            for metric, values in (calibration_scores(prediction, y) if is_last else {}).items():
                found[metric] = values if by_output else values.float().mean(dim=-1)
            for metric, values in found.items():
                shares = weights.unsqueeze(-1) if by_output else weights
                per_task[metric].append((values.cpu() * shares).where(shares > 0, 0).sum(dim=1))
        return {metric: torch.cat(values) for metric, values in per_task.items()}

    def example(self) -> list[Row]:
        """The task's example, with what the method makes of it."""
        if (example := self.task.example(generator(*self.held_out, "example"))) is None:
            return []
        example = checked(example, self.held_out[0])
        by_chunk = self.predictor.predictions(example, example.context, example.points)
        predictions = [prediction for _, prediction in by_chunk]
        columns = {"x": example.points.x, "y": example.points.y}
        if example.groups is not None:
            columns["group"] = example.groups
        columns["mean"] = torch.cat([mean_of(prediction) for prediction in predictions])
        if spreads := [each.stddev for each in predictions if isinstance(each, Distribution)]:
            columns["sd"] = torch.cat(spreads)
        found = columns | self.predictor.diagnostics(example)
        return self.task.example_rows(example, {name: each.cpu() for name, each in found.items()})


def scored_points(task: Task, evaluation: Evaluation) -> Points:
    points = evaluation.points
    first = 0 if task.scores_context else evaluation.context_size
    return points.masked(torch.arange(points.slots) >= first)
