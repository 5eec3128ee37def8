"""Trained supervised models, for prediction on your own points."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from benchmark.config import catalog
from benchmark.config.cells import Cell, assignments
from benchmark.config.experiments import single_targets
from benchmark.config.layers import among
from benchmark.config.protocols import own_trials, protocol
from benchmark.config.resolving import differences, resolve
from benchmark.errors import UserError, choose, letters
from benchmark.models.forecasts import Forecast
from benchmark.models.model import Model, examples_of, restored
from benchmark.planning.data import StoredData
from benchmark.planning.rows import cell_in
from benchmark.running.process import plain_torch
from benchmark.store.finding import Store, Weights
from benchmark.store.runs import Run

if TYPE_CHECKING:
    from benchmark.models.fitted import FittedModel

__all__ = ["Forecast", "Model", "load"]


@overload
def load(task: str | Path) -> "FittedModel": ...
@overload
def load(
    task: str, method: str, seed: int = 0, budget: str = "standard", **settings: Any
) -> Model: ...
def load(
    task: str | Path,
    method: str | None = None,
    seed: int = 0,
    budget: str = "standard",
    **settings: Any,
) -> "Model | FittedModel":
    """The model of a run that was made in this folder, named as `npsuite run` names it.

    `task` may instead name an experiment, whose settings then apply; give `variant` if it has any.
    Alone, it is the path of a model that `fit` made.
    """
    if method is None:
        from benchmark.models.fitted import from_file  # which imports pandas

        if str(task) in catalog.task_names() and not Path(task).is_file():
            raise UserError(f"Name a method too, as in load({task!r}, 'cnp').")
        return from_file(Path(task))
    with plain_torch():
        cells = cells_named(str(task), method, budget, settings)
        is_plain = not settings and letters(task) == letters(cells[0].task)
        return model_from(*weights_for(cells, seed, settings, is_plain), seed)


def weights_for(
    cells: list[Cell], seed: int, named: dict[str, Any], is_plain: bool
) -> tuple[Weights, Cell]:
    """The user's weights under today's settings, or under earlier defaults, or else shipped ones.

    A plain request, of a task and a method alone, takes shipped weights of any settings.
    """
    if catalog.is_rl(cells[0].task) or cells[0].method == "oracle":
        raise UserError("Only trained methods of supervised tasks can be loaded.")
    store, data = Store(), StoredData()
    for cell in map(data.attached, cells):
        if weights := store.find_weights(cell, seed):
            return weights, cell
    for cell in map(data.attached, cells):
        then = as_it_was(cell, seed, named, store)
        if then and (weights := store.find_weights(then, seed)):
            changes = " ".join(assignments(differences(then.settings, cell.settings)))
            warnings.warn(f"{weights.path} has earlier defaults: {changes}.", stacklevel=3)
            return weights, then
    if shipped := store.find_shipped_weights(cells[0], seed, exactly=not is_plain):
        return shipped
    run = Run(cell=cells[0], seed=seed)
    raise UserError(
        f"There are no weights of {run} here. Make them: {run.command} --force\n"
        "If an experiment trained it with settings of its own, give that name in place of the task."
    )


def as_it_was(cell: Cell, seed: int, named: dict[str, Any], store: Store) -> Cell | None:
    """The cell that the same request meant before a task was tuned again or given more steps."""
    own = [name for trial in own_trials(cell.task, cell.method) or [] for name in trial]
    tuned = among(dict.fromkeys([*protocol(cell.task).tuned_names, *own]), cell.settings)
    free = {"steps", *tuned} - among(named, cell.settings).keys()
    if not (stored := store.find_under_earlier_defaults(cell, seed, free)):
        return None
    then = resolve(cell.task, cell.method, cell.budget, stored.settings, tuned=False)
    return then.but(data=cell.data)


def cells_named(name: str, method: str, budget: str, settings: dict[str, Any]) -> list[Cell]:
    """The cell of the task with this name, and that of the experiment, if there is one of each."""
    tasks = catalog.task_names()
    tables = single_targets()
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
    stored, examples = weights.load(), examples_of(cell)
    try:
        model = restored(cell, seed, stored, weights.older_code, examples)
    except RuntimeError as error:
        raise UserError(
            f"{weights.path} was made by older code, whose layers had other names or sizes. "
            f"Train it again: {cell.command(str(seed))} --force"
        ) from error
    if weights.older_code:
        warnings.warn(f"{weights.path} was made by older code.", stacklevel=3)
    return model
