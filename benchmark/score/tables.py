"""Scores on a user's table: calibrated on some held-out groups, and then taken on others."""

import math
from typing import Any

import numpy as np
import pandas as pd
import torch

from benchmark.contracts import Batch, Method
from benchmark.errors import UserError
from benchmark.score.calibration import Calibration
from benchmark.score.supervised import BLOW_UP, Scorer
from benchmark.score.table_rows import in_units, predicted, scores_of
from benchmark.score.tallies import Row, Scored, means_over_tasks
from benchmark.tasks.own_table import OwnTable
from benchmark.tasks.tabular import FOLDS
from benchmark.tasks.tabular.groups import Indices
from benchmark.tasks.tabular.splits import Split, at_most
from benchmark.train.seeding import generator

CALIBRATING_GROUPS, CALIBRATING_SPLITS, CALIBRATING_TARGETS = (
    300,
    120,
    64,
)  # at most, about, a split
SHARES = (0.5, 0.7, 0.3, 0.85)  # of a group that its context is, in turn


class TableScorer(Scorer):
    task: OwnTable
    calibration = Calibration()

    def scores(self, limit: int | None = None, is_last: bool = False) -> list[Row]:
        task, draws = self.task, generator(*self.held_out)
        if is_last:
            self.calibration = Calibration.fitted(self.held_out_errors())
        splits = [task.test_split(group, draws) for group in task.held_out]
        rows, y = self.calibrated(splits)
        if rows.empty:
            raise UserError("No held-out group has both a context and a row to predict.")
        self.blew_up |= not ((rows["mean"] - task.output.standard(y)) ** 2).mean() <= BLOW_UP
        by_group = scores_of(rows, y, task.output).groupby(rows.split).mean()
        is_scored = np.isin(range(len(splits)), by_group.index).tolist()
        values = by_group.reindex(range(len(splits))).items()
        columns = {str(name): torch.tensor(each.to_numpy()).unsqueeze(-1) for name, each in values}
        names = [task.groups.names[group] for group in task.held_out]
        self.last = [Scored({}, names, {task.output.name: 1.0}, is_scored, columns)]
        return means_over_tasks(self.last)

    def calibrated(self, splits: list[Split]) -> tuple[pd.DataFrame, Any]:
        """The predictions of some splits' targets, and their true values."""
        task = self.task
        rows = self.predicted(self.method, task.all_rows, splits)
        return self.calibration.applied(rows), task.groups.values[task.output.name].to_numpy()[
            rows.row
        ]

    def predicted(self, method: Method, rows: Any, splits: list[Split]) -> pd.DataFrame:
        return predicted(
            method, self.predictor.stream, rows.x, rows.y, splits, self.task.settings.rows_seen
        )

    def held_out_errors(self) -> pd.DataFrame:
        """Predictions of groups that the method has not learned from, with their standard `y`.

        A network has its validation groups. Other methods are cross-validated outside the test.
        """
        task, method = self.task, self.method
        if list(method.parameters()) and not method.is_fitted_at_once:
            return self.errors_on(task.division.validation, method, len(task.division.validation))
        pool, found = task.learned_from, []
        tried = pool[:CALIBRATING_GROUPS]
        for part in (tried[fold::FOLDS] for fold in range(FOLDS)):
            if method.is_fitted_at_once:
                method = type(method)(method.settings, task.shapes).to(self.predictor.device)
                method.noise = generator(
                    *self.predictor.stream, "calibration", device=str(self.predictor.device)
                )
                points = task.points_of(pool[~np.isin(pool, part)]).to(self.predictor.device)
                method.update(Batch(points, points, points[:, :0]), None)  # type: ignore[arg-type]
            found.append(self.errors_on(part, method, len(tried)))
        return pd.concat(found, ignore_index=True)

    def errors_on(self, groups: Indices, method: Method, count: int) -> pd.DataFrame:
        """Each group is split in several ways, the more the smaller the `count` of all groups."""
        task, splits, about = self.task, [], []
        # A comparison is known to ask from half of a group. A fitted model can be asked anything.
        shares = SHARES[:1] if len(task.division.test) and not task.settings.after else SHARES
        turns = range(min(8, math.ceil(CALIBRATING_SPLITS / max(count, 1))))
        for group in groups[task.known.can_be_split[groups]][:CALIBRATING_GROUPS]:
            for turn, is_forecast in ((turn, each) for turn in turns for each in (False, True)):
                draws = generator("calibration", task.groups.names[group], turn)
                context, targets = task.rows.split(
                    group, is_forecast, draws, shares[(group + turn) % len(shares)]
                )
                splits.append((context, at_most(CALIBRATING_TARGETS, targets, draws)))
                about.append((group, turn, is_forecast))
        rows = self.predicted(method, task.rows, splits)
        rows = rows.join(pd.DataFrame(about, columns=["group", "turn", "is_forecast"]), on="split")
        return rows.assign(y=task.rows.y[:, 0].numpy()[rows.row])

    def example(self) -> list[Row]:
        """The first held-out group that is at least as long as most, in the table's own units."""
        task, draws, first = self.task, generator(*self.held_out, "example"), self.task.inputs[0]
        splits = [task.test_split(group, draws) for group in task.held_out[:CALIBRATING_GROUPS]]
        sizes = np.array([sum(map(len, split)) * bool(len(split[1])) for split in splits])
        context, targets = splits[place := int(np.argmax(sizes >= max(1, np.median(sizes))))]
        shown = torch.cat([context, targets]).sort().values
        start = max(0, int(torch.searchsorted(shown, targets[0])) - task.settings.rows_seen)
        rows, y = self.calibrated([(context, shown[start : start + 2 * task.settings.rows_seen])])
        columns = {"group": task.groups.names[task.held_out[place]], "output": task.output.name}
        columns |= {
            "is_context": np.isin(rows.row, context),
            "x_name": first.name,
            "x_kind": first.kind,
        }
        columns |= {"x": task.groups.values[first.name].to_numpy()[rows.row], "y": y}
        found = in_units(rows, task.output)[["mean", "sd", "q05", "q95"]].dropna(
            axis="columns", how="all"
        )
        return pd.DataFrame(
            columns | dict(found.items()) | {"mean": found.get("mean", math.nan)}
        ).to_dict("records")
