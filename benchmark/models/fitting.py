"""Fitting a method to all the groups of a user's table, and choosing that method."""

import sys
import warnings
from dataclasses import dataclass
from typing import Any

import pandas as pd
from tqdm import tqdm

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.config.comparisons import TASK
from benchmark.config.layers import among
from benchmark.config.settings import resolve, settings_classes
from benchmark.errors import UserError, letters, unknown
from benchmark.models import model_files
from benchmark.models.fitted import FittedModel, from_bytes, refuse_unless_frame
from benchmark.models.model_files import Description, Part, Recipe
from benchmark.score.calibration import Calibration
from benchmark.score.table_rows import scores_of
from benchmark.tasks.own_table import Division, OwnTable, OwnTableSettings
from benchmark.tasks.tabular.groups import Groups, by_output
from benchmark.tasks.tabular.roles import Roles
from benchmark.train.process import plain_torch
from benchmark.train.referee import Referee

AUTO, PRIOR = "auto", "blind"
CANDIDATES = ["pooled_gp", "mixed_model", "interpolation", "gp", "context_mean", "tnp"]
FEWEST_FOR_A_NETWORK = 40  # groups. With fewer, its validation groups could show no clear lead.


def fit(
    frame: pd.DataFrame,
    group: Any,
    x: Any,
    y: Any,
    method: str = AUTO,
    budget: str = "standard",
    *,
    forecast: bool = False,
    read: dict[str, str] | None = None,
    seed: int = 0,
    **settings: Any,
) -> FittedModel:
    """A model of the columns `y` from the columns `x`, with a series for each value of `group`."""
    with plain_torch():
        cells = cells_for(method, budget, forecast, settings)
    return fitted_to(groups_of(frame, Roles.of(group, x, y, read)), cells, seed)


def groups_of(frame: pd.DataFrame, roles: Roles) -> list[Groups]:
    refuse_unless_frame(frame)
    found = by_output(frame, roles)
    for remarks in dict.fromkeys(groups.remarks for groups in found if groups.remarks):
        warnings.warn(remarks, stacklevel=3)
    return found


def cells_for(method: str, budget: str, forecast: bool, settings: dict[str, Any]) -> list[Cell]:
    """The method's cell, or each candidate's with the settings that it has."""
    settings = settings | {"forecasting": forecast}
    if letters(method) != AUTO:
        return [resolve(TASK, method, budget, settings)]
    names = {each: catalog.setting_names(TASK, each) for each in CANDIDATES}
    known = [name for of_method in names.values() for name in of_method]
    for name in (name for name in settings if letters(name) not in map(letters, known)):
        raise unknown("setting of any method that auto tries", name, dict.fromkeys(known))
    return [resolve(TASK, each, budget, among(settings, names[each])) for each in CANDIDATES]


@dataclass
class Trial:
    """A method, with what it predicts of groups that it has not learned from."""

    cell: Cell
    referee: Referee
    errors: pd.DataFrame

    @classmethod
    def of(cls, groups: Groups, cell: Cell, seed: int) -> "Trial":
        """A network is trained without some groups, which also say when to stop."""
        referee = referee_for(groups, Division.of(groups, fold=None), cell, seed)
        if referee.stopping:
            train(referee, f"{cell.label}, finding when to stop")
        else:
            referee = referee_for(groups, Division.whole(groups), cell, seed)
        return cls(cell, referee, referee.scorer.held_out_errors())

    @property
    def crps(self) -> pd.Series:
        """Of its calibrated predictions of the kind that is wanted, by group and turn."""
        task, rows = self.referee.task, Calibration.fitted(self.errors).applied(self.errors)
        rows = rows[rows.is_forecast == task.is_forecast]
        y = task.groups.values[task.output.name].to_numpy()[rows.row]
        return (
            scores_of(rows, y, task.output).crps.groupby([rows.group, rows.turn]).mean(skipna=False)
        )

    def finished(
        self, groups: Groups, seed: int, calibration: Calibration
    ) -> tuple[Recipe, Referee]:
        """The method, trained on all groups."""
        cell, stopping = self.cell, self.referee.stopping
        if stopping and stopping.best_step:
            cell = cell.but(task_settings=cell.task_settings | {"steps": stopping.best_step})
        referee = referee_for(groups, Division.whole(groups), cell, seed)
        train(referee, f"{cell.label}, on all groups")
        return Recipe(
            method=cell.method, settings=cell.method_settings, calibration=calibration
        ), referee


def fitted_to(outputs: list[Groups], cells: list[Cell], seed: int) -> FittedModel:
    parts, methods = [], []
    with plain_torch():
        blind = resolve(TASK, PRIOR, cells[0].budget).but(task_settings=cells[0].task_settings)
        for groups in outputs:
            best = chosen(groups, cells, seed) if cells[1:] else Trial.of(groups, cells[0], seed)
            unseen = Trial.of(groups, blind, seed)
            learner, trained = best.finished(groups, seed, Calibration.fitted(best.errors))
            prior, untold = unseen.finished(
                groups, seed, Calibration.fitted(unseen.errors.assign(side=0, distance=0.0))
            )
            task = trained.task
            scalings = {"inputs": task.inputs, "outputs": [task.output]}
            parts.append(
                Part(**scalings, rows_seen=task.settings.rows_seen, learner=learner, prior=prior)
            )
            methods += [trained.trainer.method, untold.trainer.method]
    description = Description(group=outputs[0].roles.group, parts=parts).with_todays_code()
    return from_bytes(model_files.as_bytes(description, methods), "The model")


def chosen(groups: Groups, cells: list[Cell], seed: int) -> Trial:
    """The simple method with the lowest cross-validated CRPS, unless the network is ahead."""
    *simple, network = cells
    trials = {cell.label: Trial.of(groups, cell, seed) for cell in tqdm(simple, "Cross-validating")}
    means = pd.Series({label: trial.crps.mean(skipna=False) for label, trial in trials.items()})
    best = trials[means.idxmin()]
    listed = ", ".join(f"{label} {value:.4g}" for label, value in means.sort_values().items())
    remark = f"{network.label} needs {FEWEST_FOR_A_NETWORK} groups."
    if groups.can_be_split.sum() >= FEWEST_FOR_A_NETWORK:
        trial = Trial.of(groups, network, seed)
        both = (
            pd.concat([trial.crps, best.crps], axis="columns", join="inner").groupby("group").mean()
        )
        ours, theirs = both.mean()
        remark = (
            f"On {len(both)} groups that it never saw, {network.label} has {ours:.4g}, "
            f"against {theirs:.4g}."
        )
        best = trial if theirs - ours > both.diff(axis="columns").iloc[:, 1].sem() else best
    choice = f"Chose {best.cell.label} for {groups.roles.y[0]!r}."
    print(f"{choice} Cross-validated CRPS: {listed}. {remark}", file=sys.stderr)
    return best


def referee_for(groups: Groups, division: Division, cell: Cell, seed: int) -> Referee:
    settings = OwnTableSettings(**cell.task_settings)
    task, method = OwnTable(settings, (groups, division)), catalog.method_class(cell.method, TASK)
    if objection := method.objection(task):
        raise UserError(f"{cell.method} cannot do this table: {objection}.")
    return Referee(task, method, settings_classes(cell)[1](**cell.method_settings), TASK, seed)


def train(referee: Referee, name: str) -> None:
    trainer = referee.trainer
    with tqdm(
        desc=name, total=trainer.steps, unit="step", mininterval=0.5, disable=trainer.steps < 2
    ) as bar:
        while not trainer.finished:
            referee.advance()
            bar.update()
    if trainer.diverged:
        raise UserError(f"{name}: the training diverged. Try a lower lr, or another method.")
