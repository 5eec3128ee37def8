"""Trained supervised models, for prediction on your own points."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from benchmark.config import catalog
from benchmark.config.cells import Cell, assignments
from benchmark.config.experiments import single_targets
from benchmark.config.layers import among
from benchmark.config.rows import cell_in
from benchmark.config.settings import differences, resolve, resolve_stored
from benchmark.config.task_files import own_trials, task_file
from benchmark.contracts import Task
from benchmark.errors import UserError, choose, letters
from benchmark.models.forecasts import Forecast
from benchmark.models.model import Model, examples_of, restored
from benchmark.store import finding, shipped_weights
from benchmark.store.data import StoredData
from benchmark.store.notes import Note
from benchmark.store.runs import Run
from benchmark.store.weights import load_weights
from benchmark.train.process import plain_torch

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
        note, cell = weights_for(cells, seed, settings, is_plain)
        return restored(cell, seed, load_weights(note), examples_of(cell))


def weights_for(
    cells: list[Cell], seed: int, named: dict[str, Any], is_plain: bool
) -> tuple[Note, Cell]:
    """The user's weights under today's settings, or under earlier defaults, or else shipped ones.

    A plain request, of a task and a method alone, takes shipped weights of any settings.
    """
    if not issubclass(catalog.task_class(cells[0].task), Task) or cells[0].method == "oracle":
        raise UserError("Only trained methods of supervised tasks can be loaded.")
    cells = list(map(StoredData().attached, cells))
    run = Run(cells[0], seed)
    own = sorted(finding.notes_of(run, *finding.WEIGHTS), key=lambda note: note.finished)[::-1]
    found = [(note, cell) for cell in cells for note in own if note.has_settings_of(cell)]
    found = found or [
        (note, with_settings_of(note, cell))
        for cell in cells
        for note in own
        if note.has_settings_of(cell, changeable_defaults(cell, named) - note.cell.changes.keys())
    ]
    found = found or [
        (note, with_settings_of(note, run.cell))
        for note in shipped_weights.shipped(run)
        if is_plain or note.has_settings_of(run.cell)
    ]
    for note, cell in found:
        if not finding.changes_since(note, cell):
            if note in own and cell not in cells:
                changes = " ".join(assignments(differences(cell.settings, run.cell.settings)))
                warnings.warn(f"{note.path} has earlier defaults: {changes}.", stacklevel=3)
            return note, cell
    if found:
        changes = finding.in_words(finding.changes_since(*found[0]))
        raise UserError(
            f"Since {run} was trained, {changes}. Train it again: {run.command}\n"
            "If an edit changed no result, say so with `npsuite keep`."
        )
    raise UserError(
        f"There are no weights of {run} here. Make them: {run.command} --force\n"
        "If an experiment trained it with settings of its own, give that name in place of the task."
    )


def changeable_defaults(cell: Cell, named: dict[str, Any]) -> set[str]:
    """The settings that tuning again, or more steps, would change without the caller's naming."""
    own = [name for trial in own_trials(cell.task, cell.method) or [] for name in trial]
    tuned = among(dict.fromkeys([*task_file(cell.task).tuned_names, *own]), cell.settings)
    return {"steps", *tuned} - among(named, cell.settings).keys()


def with_settings_of(note: Note, cell: Cell) -> Cell:
    return resolve_stored(note.cell).but(data=cell.data, training_data=cell.training_data)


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
