"""Trained supervised models, for prediction on your own points."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.distributions import Distribution

from benchmark.config import catalog
from benchmark.config.cells import Cell, assignments
from benchmark.config.experiments import targets
from benchmark.config.layers import among
from benchmark.config.protocols import protocol
from benchmark.config.resolving import differences, resolve
from benchmark.contracts import Method, Points, Shapes
from benchmark.errors import UserError, choose
from benchmark.planning.data import StoredData
from benchmark.planning.rows import cell_in
from benchmark.running.building import build
from benchmark.running.scoring import mean_of
from benchmark.running.seeding import generator, global_stream, testing
from benchmark.store import checkpoints
from benchmark.store.finding import Store, Weights
from benchmark.store.runs import Run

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
    older_code: bool = False
    """Whether it was trained by code that behaved differently from today's."""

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
    """The model of a run that was made in this folder, named as `npsuite run` names it.

    `task` may instead name an experiment, whose settings then apply; give `variant` if it has any.
    """
    cells = cells_named(task, method, budget, settings)
    if catalog.is_rl(cells[0].task) or cells[0].method == "oracle":
        raise UserError("Only trained methods of supervised tasks can be loaded.")
    store, data = Store(), StoredData()
    for cell in map(data.attached, cells):
        if weights := store.find_weights(cell, seed):
            return model_from(weights, cell, seed)
    for cell in map(data.attached, cells):
        then = as_it_was(cell, seed, settings, store)
        if then and (weights := store.find_weights(then, seed)):
            changes = " ".join(assignments(differences(then.settings, cell.settings)))
            warnings.warn(f"{weights.path} has earlier defaults: {changes}.", stacklevel=2)
            return model_from(weights, then, seed)
    run = Run(cell=cells[0], seed=seed)
    raise UserError(
        f"There are no weights of {run} here. Make them: {run.command} --force\n"
        "If an experiment trained it with settings of its own, give that name in place of the task."
    )


def as_it_was(cell: Cell, seed: int, named: dict[str, Any], store: Store) -> Cell | None:
    """The cell that the same request meant before a task was tuned again or given more steps."""
    free = {"steps", *protocol(cell.task).tuned_names} - among(named, cell.settings).keys()
    if not (stored := store.find_under_earlier_defaults(cell, seed, free)):
        return None
    then = resolve(cell.task, cell.method, cell.budget, stored.settings, tuned=False)
    return then.but(data=cell.data)


def cells_named(name: str, method: str, budget: str, settings: dict[str, Any]) -> list[Cell]:
    """The cell of the task with this name, and that of the experiment, if there is one of each."""
    tasks = catalog.task_names()
    tables = {target: names[0] for target, names in targets().items() if len(names) == 1}
    name = choose("task or experiment", name, [*tasks, *tables])
    cells = [resolve(name, method, budget, settings)] if name in tasks else []
    if name in tables:
        changes = {key: value for key, value in settings.items() if key != "variant"}
        try:
            cells.append(cell_in(tables[name], method, budget, settings.get("variant"), changes))
        except UserError:
            if not cells:
                raise
    return cells


def model_from(weights: Weights, cell: Cell, seed: int) -> Model:
    problem, method_class, method_settings = build(cell)
    stream = (cell.task, seed)
    with global_stream(*stream, "weights"):  # so that the caller's random numbers are spared
        made = method_class(method_settings, problem.shapes)
    try:
        made.load_state_dict(checkpoints.load(weights.path)["method"])
    except RuntimeError as error:
        raise UserError(
            f"{weights.path} was made by older code, whose layers had other names or sizes. "
            f"Train it again: {cell.command(str(seed))} --force"
        ) from error
    if weights.older_code:
        warnings.warn(f"{weights.path} was made by older code.", stacklevel=3)
    made.noise = generator(*stream, "noise")
    return Model(made, problem.shapes, stream, weights.older_code)


def rows(name: str, values: ArrayLike, width: int) -> Tensor:
    """The values as a batch of one task: (1, points, width)."""
    found = torch.tensor(np.asarray(values, np.float32))
    if found.ndim == 1 and width == 1:
        found = found.unsqueeze(1)
    if found.ndim != 2 or found.shape[1] != width or not len(found):
        raise UserError(f"{name} must have shape (points, {width}), not {tuple(found.shape)}.")
    if not found.isfinite().all():
        raise UserError(f"{name} holds a value that is not finite.")
    return found.unsqueeze(0)
