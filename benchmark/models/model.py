"""A trained method, which predicts from plain arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Distribution

from benchmark.config.cells import Cell, assignments
from benchmark.config.settings import resolve_stored
from benchmark.contracts import Method, Points, Prediction, Shapes
from benchmark.errors import UserError
from benchmark.models.forecasts import Forecast, Forecasts, Question
from benchmark.models.inputs import as_batch, as_rows, as_tasks, check_range, finite, hidden
from benchmark.score import marginals
from benchmark.score.predicting import POINTS_PER_CALL
from benchmark.store.finding import code_changes, in_words
from benchmark.train.building import build, task_of
from benchmark.train.process import plain_torch
from benchmark.train.seeding import generator, global_stream, testing
from benchmark.train.supervised import concatenated

MAX_CONTEXT, MAX_TARGETS = 1_000_000, 10_000_000
EXAMPLES = 128
SUBSETS, HELD_OUT = 8, 128  # of a context that is larger than any in training


@dataclass(frozen=True)
class Model:
    method: Method = field(repr=False)
    """The PyTorch module, in evaluation mode, for batches of tasks and for `diagnose`."""
    shapes: Shapes
    stream: tuple[str, int]
    cell: Cell | None = None
    examples: Points | None = field(default=None, repr=False)
    """Contexts like those of training. They give its range of values, and its prior."""

    def __repr__(self) -> str:
        if not self.cell:
            return f"<{type(self.method).__name__}>"
        cell, changes = self.cell, "".join(f", {each}" for each in assignments(self.cell.changes))
        run = f"seed {self.stream[1]}, {cell.budget} budget{changes}"
        return f"<{cell.label} on {cell.task}: {run}>"

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Pickle the cell and the weights: a host's and a plug-in's classes are made on demand."""
        if not self.cell:
            return super().__reduce_ex__(protocol)
        weights = self.method.state_dict()
        return restored, (self.cell, self.stream[1], weights, self.examples)

    @property
    def largest_context(self) -> int:
        return self.examples.slots if self.examples else 0

    def predict(self, context_x: Any, context_y: Any, x: Any) -> Forecast:
        """One task's y at x. Arrays have a row for each point, or are flat if it is one number.

        Masked context points are left out. With no context, it gives the prior. If the arrays
        have three axes, the first counts tasks, and so it does in the forecast.
        """
        if getattr(context_y, "ndim", 0) == 3:
            tasks = as_tasks(context_x=context_x, context_y=context_y, x=x)
            return Forecasts.of([self.predict(*each) for each in tasks])
        seen_x = as_rows("context_x", context_x, self.shapes.x, MAX_CONTEXT)
        seen_y = as_rows("context_y", context_y, self.shapes.y, MAX_CONTEXT)
        if len(seen_x) != len(seen_y):
            raise UserError("context_x and context_y must have the same number of points.")
        is_given = ~(hidden(seen_x) | hidden(seen_y))
        arrays = {
            "context_x": finite("context_x", seen_x[is_given]),
            "context_y": finite("context_y", seen_y[is_given]),
            "x": finite("x", as_rows("x", x, self.shapes.x, MAX_TARGETS)),
        }
        if not len(arrays["x"]):
            raise UserError("x has no points.")
        with plain_torch():
            if examples := self.examples:
                real = examples.mask > 0
                for name, values in arrays.items():
                    check_range(name, values, (examples.y if "y" in name else examples.x)[real])
            *context, targets = map(as_batch, arrays.values())
            contexts = Points.of(*context) if is_given.any() else self.examples
            if contexts is None:
                raise UserError("context_x has no points.")
            return self.forecast(Question(self, self.best_use_of(contexts), targets))

    def best_use_of(self, context: Points) -> Points:
        """A context, or subsets as large as those of training, if they predict some of it better.

        A network can fail on more points than it has ever seen.
        """
        size, held_out = self.largest_context, min(HELD_OUT, context.slots // 4)
        if not (0 < size < context.slots - held_out and list(self.method.parameters())):
            return context
        draws = generator("subsets")
        order = torch.from_numpy(
            np.lexsort(context.pairs[0].numpy().T)
        )  # so the caller's order decides nothing
        shuffled = context[:, order[torch.randperm(context.slots, generator=draws)]]
        tried, rest = shuffled[:, :held_out], shuffled[:, held_out:]

        def subsets(points: Points) -> Points:
            lots = (torch.randperm(points.slots, generator=draws) for _ in range(SUBSETS))
            return concatenated([points[:, each[:size]] for each in lots])

        def misfit(contexts: Points) -> float:
            forecast, y = self.forecast(Question(self, contexts, tried.x)), tried.y[0].numpy()
            return (
                (forecast.mean - y) ** 2 if forecast.sd is None else -forecast.log_prob(y)
            ).mean()

        return context if misfit(rest) <= misfit(subsets(rest)) else subsets(shuffled)

    def forecast(self, question: Question) -> Forecast:
        means, sds = [], []
        for prediction in self.predictions(question.contexts, question.x):
            if isinstance(prediction, Distribution):
                mean, sd = marginals.moments_of_mixture(prediction)
                sds.append(sd)
            else:
                mean = prediction.double().mean(dim=0)
            means.append(mean)
        if any(each.isnan().any() for each in sds) or not torch.cat(means).isfinite().all():
            raise UserError("The prediction is not finite: the model diverged here or in training.")
        return Forecast(torch.cat(means).numpy(), torch.cat(sds).numpy() if sds else None, question)

    def predictions(self, contexts: Points, x: Tensor) -> Iterator[Prediction]:
        """Each context's prediction at x (1, points, x), a few points at a time."""
        tasks = len(contexts.x)
        for part in x.split(max(1, POINTS_PER_CALL // tasks), dim=1):
            with testing(self.method, self.stream):
                prediction = self.method.predict(contexts, part.repeat(tasks, 1, 1))
            yield prediction


def restored(cell: Cell, seed: int, weights: dict[str, Tensor], examples: Points | None) -> Model:
    with plain_torch():
        if changes := code_changes(cell.code, resolve_stored(cell).code, {}):
            raise UserError(f"Since {cell.label} was trained, {in_words(changes)}.")
        (task, method_class, settings), stream = build(cell), (cell.task, seed)
        method = with_weights(method_class, settings, task.shapes, weights, stream)
        return Model(method, task.shapes, stream, cell, examples)


def with_weights(
    kind: type[Method],
    settings: Any,
    shapes: Shapes,
    weights: dict[str, Tensor],
    stream: tuple[str, int],
) -> Method:
    with global_stream(*stream, "weights"):  # so that the caller's random numbers are spared
        method = kind(settings, shapes)
    method.load_state_dict(weights)
    method.noise = generator(*stream, "noise")
    return method.eval()


def examples_of(cell: Cell) -> Points:
    """The contexts of some training batches."""
    with plain_torch():
        task = task_of(cell)
        draw = task.sampler(generator(cell.task, "examples"))
        batches = [draw().context for _ in range(-(-EXAMPLES // task.settings.batch_size))]
        slots = min(each.slots for each in batches)  # a plug-in's may vary
        return concatenated([each[:, :slots] for each in batches])[:EXAMPLES]
