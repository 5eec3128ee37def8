"""Fitting one method to all the groups of a user's table."""

import warnings
from typing import Any

import pandas as pd
from tqdm import tqdm

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.config.comparisons import TASK
from benchmark.config.settings import resolve, settings_classes
from benchmark.errors import UserError
from benchmark.models import model_files
from benchmark.models.fitted import FittedModel, from_bytes, refuse_unless_frame
from benchmark.models.model_files import Description, Recipe
from benchmark.tasks.own_table import Division, OwnTable, OwnTableSettings
from benchmark.tasks.tabular.columns import Roles
from benchmark.tasks.tabular.groups import Groups
from benchmark.train.process import plain_torch
from benchmark.train.referee import Referee

PRIOR = "blind"


def fit(
    frame: pd.DataFrame,
    group: Any,
    x: Any,
    y: Any,
    method: str = "tnp",
    budget: str = "standard",
    *,
    forecast: bool = False,
    seed: int = 0,
    **settings: Any,
) -> FittedModel:
    """A model of the columns `y` from the columns `x`, with a series for each value of `group`."""
    refuse_unless_frame(frame)
    with plain_torch():
        cell = cell_for(method, budget, forecast, settings)
    groups = Groups.of(frame, Roles.of(group, x, y))
    if remarks := groups.remarks:
        warnings.warn(remarks, stacklevel=2)
    return fitted_to(groups, cell, seed)


def cell_for(method: str, budget: str, forecast: bool, settings: dict[str, Any]) -> Cell:
    return resolve(TASK, method, budget, settings | {"forecasting": forecast})


def fitted_to(groups: Groups, cell: Cell, seed: int) -> FittedModel:
    with plain_torch():
        blind = resolve(TASK, PRIOR, cell.budget).but(task_settings=cell.task_settings)
        learner, prior = (trained_on_all(groups, each, seed) for each in (cell, blind))
    description = Description(
        group=groups.roles.group,
        inputs=learner.task.inputs,
        outputs=learner.task.outputs,
        rows_seen=learner.task.settings.rows_seen,
        learner=Recipe(method=cell.method, settings=cell.method_settings),
        prior=Recipe(method=PRIOR, settings=blind.method_settings),
    ).with_todays_code()
    methods: list[Any] = [learner.trainer.method, prior.trainer.method]
    return from_bytes(model_files.as_bytes(description, *methods), "The model")


def trained_on_all(groups: Groups, cell: Cell, seed: int) -> Referee:
    """A first training, without some groups, finds how many steps the one on all should take."""
    some, steps = Division.of(groups, fold=None), cell.task_settings["steps"]
    trial = referee_for(groups, some, cell, seed, steps)
    if trial.stopping:
        train(trial, f"{cell.label}, finding when to stop")
        steps = trial.stopping.best_step or steps
    referee = referee_for(
        groups, Division(groups.shuffled, some.test, some.test), cell, seed, steps
    )
    train(referee, f"{cell.label}, on all groups")
    return referee


def referee_for(groups: Groups, division: Division, cell: Cell, seed: int, steps: int) -> Referee:
    task = OwnTable(OwnTableSettings(**cell.task_settings | {"steps": steps}), (groups, division))
    method = catalog.method_class(cell.method, TASK)
    if objection := method.objection(task):
        raise UserError(f"{cell.method} cannot do this table: {objection}.")
    return Referee(task, method, settings_classes(cell)[1](**cell.method_settings), TASK, seed)


def train(referee: Referee, name: str) -> None:
    trainer = referee.trainer
    with tqdm(desc=name, total=trainer.steps, unit="step", mininterval=0.5) as bar:
        while not trainer.finished:
            referee.advance()
            bar.update()
    if trainer.diverged:
        raise UserError(f"{name}: the training diverged. Try a lower lr, or another method.")
