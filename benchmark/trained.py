"""Trained supervised models, for prediction on your own points."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.distributions import Distribution

from benchmark import catalog
from benchmark.contracts import Method, Points, Shapes
from benchmark.errors import UserError
from benchmark.resolving import build, resolve
from benchmark.running import checkpoints
from benchmark.running.scoring import mean_of
from benchmark.running.seeding import generator, global_stream, testing
from benchmark.workflow.supplies import Supplies

__all__ = ["Forecast", "Model", "load"]


@dataclass(frozen=True)
class Forecast:
    mean: NDArray[np.float64]
    """(points, y)"""
    sd: NDArray[np.float64] | None
    """The same, or None for a method that gives only a point estimate."""


@dataclass(frozen=True)
class Model:
    method: Method
    """The PyTorch module, for batches of tasks and for `diagnose`."""
    shapes: Shapes
    stream: tuple[str, int]

    def predict(self, context_x: ArrayLike, context_y: ArrayLike, x: ArrayLike) -> Forecast:
        """One task's y at x. Arrays have a row for each point, or are flat if it is one number."""
        given = (
            rows("context_x", context_x, self.shapes.x),
            rows("context_y", context_y, self.shapes.y),
        )
        if given[0].shape[1] != given[1].shape[1]:
            raise UserError("context_x and context_y must have the same number of points.")
        with testing(self.method, self.stream):
            prediction = self.method.predict(Points.of(*given), rows("x", x, self.shapes.x))
        sd = prediction.stddev[0].double().numpy() if isinstance(prediction, Distribution) else None
        return Forecast(mean_of(prediction)[0].double().numpy(), sd)


def load(task: str, method: str, seed: int = 0, budget: str = "standard", **settings: Any) -> Model:
    """The model of a run that was made in this folder, named as `npsuite run` names it."""
    cell = resolve(task, method, budget, settings)
    if catalog.is_rl(cell.task) or cell.method == "oracle":
        raise UserError("Only trained methods of supervised tasks can be loaded.")
    run = Supplies().supplied(cell).run(seed)
    if not run.weights_path().exists():
        raise UserError(f"There are no weights of {run} here. Make them: {run.command} --force")
    problem, method_class, method_settings = build(cell)
    with global_stream(*run.stream, "weights"):  # so that the caller's random numbers are spared
        made = method_class(method_settings, problem.shapes)
    made.load_state_dict(checkpoints.load(run.weights_path())["method"])
    made.noise = generator(*run.stream, "noise")
    return Model(made, problem.shapes, run.stream)


def rows(name: str, values: ArrayLike, width: int) -> Tensor:
    """As a batch of one task."""
    found = torch.tensor(np.asarray(values, np.float32))
    if found.ndim == 1 and width == 1:
        found = found.unsqueeze(1)
    if found.ndim != 2 or found.shape[1] != width or not len(found):
        raise UserError(f"{name} must have shape (points, {width}), not {tuple(found.shape)}.")
    if not found.isfinite().all():
        raise UserError(f"{name} holds a value that is not finite.")
    return found.unsqueeze(0)
