"""A table of related series, such as patients or countries. `npsuite compare` runs it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from torch import Generator

from benchmark.contracts import Batch, Evaluation, Points, Shapes, Task, TaskSettings
from benchmark.errors import UserError
from benchmark.paths import EXAMPLE_TABLE
from benchmark.tasks.tabular import FOLDS
from benchmark.tasks.tabular.cells import parsed
from benchmark.tasks.tabular.groups import MIN_GROUPS, Groups, Indices, groups_in
from benchmark.tasks.tabular.roles import Roles
from benchmark.tasks.tabular.scalings import Scaling, scaled
from benchmark.tasks.tabular.splits import MAX_TARGETS, Rows, Split, alike_in_size, at_most, nearest

VALIDATION_SHARE, FEWEST_VALIDATED = 0.15, 2
STOPPING_TASKS = 128  # splits of the validation groups, each of which is used again if they are few
FITTED_AT_ONCE = 2000  # groups, or stretches of long ones


class OwnTableSettings(TaskSettings):
    table_file: str = ""
    """The path of the table. If empty, the Gapminder example."""
    group_column: str = "country"
    """The column that says which series a row belongs to."""
    x_columns: tuple[str, ...] = ("year",)
    """The inputs. Rows of a group that share the first are never split."""
    y_columns: tuple[str, ...] = ("lifeExp",)
    """The output. A comparison of several has runs for each."""
    column_forms: dict[str, str] = {}  # noqa: RUF012
    """How to read a column that could be read in two ways."""
    after: str = ""
    """For a backtest, the last value of the first input that is learned from."""
    forecasting: bool = False
    """Whether a context is a group's earliest rows, and not a random part."""
    held_out_fold: int = Field(1, ge=1, le=FOLDS)
    """The fifth of the groups that is tested on."""
    rows_seen: int = Field(128, ge=2, le=2048)
    """The most rows of a group in an update, or in a context. A longer group gives a stretch."""


@dataclass(frozen=True)
class Division:
    """The groups of each use."""

    training: Indices
    validation: Indices
    test: Indices

    @classmethod
    def of(cls, groups: Groups, fold: int | None) -> "Division":
        """One fold's division. With none, no group is tested on."""
        order = groups.shuffled
        is_test = np.arange(len(order)) % FOLDS + 1 == fold
        rest = order[~is_test]
        count = max(FEWEST_VALIDATED, round(VALIDATION_SHARE * groups.can_be_split[rest].sum()))
        return cls(training=rest[count:], validation=rest[:count], test=order[is_test])

    @classmethod
    def whole(cls, groups: Groups) -> "Division":
        return cls(groups.shuffled, groups.shuffled[:0], groups.shuffled[:0])


class OwnTable(Task):
    settings: OwnTableSettings
    task_kind = Task.task_kind._replace(scorer="benchmark.score.tables:TableScorer")
    scores_context = False
    requires = ("pandas",)

    def __init__(
        self, settings: OwnTableSettings, given: tuple[Groups, Division] | None = None
    ) -> None:
        super().__init__(settings)
        if given is None:
            roles = Roles.of(
                settings.group_column, settings.x_columns, settings.y_columns, settings.column_forms
            )
            groups, *others = groups_in(Path(settings.table_file or EXAMPLE_TABLE), roles)
            if others:
                raise UserError("A run has one output. List each by itself under `y`.")
            given = groups, Division.of(groups, settings.held_out_fold)
        groups, division = given
        self.groups = groups
        self.is_forecast = settings.forecasting or bool(settings.after)
        first, (output,) = groups.roles.x[0], groups.roles.y
        if self.is_forecast and groups.cells[first].kind == "category":
            raise UserError(f"A forecast needs an order, and {first!r} holds text.")
        self.known = known = until(groups, settings.after) if settings.after else groups
        """The rows that may be learned from."""
        training, validation = (
            of[known.sizes[of] > 0] for of in (division.training, division.validation)
        )
        self.division = Division(
            training, validation[known.can_be_split[validation]], division.test
        )
        rows = np.isin(known.group_of_row, np.concatenate([training, validation]))
        self.inputs = [Scaling.learned(name, known.cells[name], rows) for name in groups.roles.x]
        self.output = Scaling.of_output(output, known.cells[output], rows, known.group_of_row)
        self.shapes = Shapes(x=sum(each.width for each in self.inputs), y=1)
        self.slots = min(settings.rows_seen, int(known.sizes[training].max()))

    def data_digest(self) -> str:
        return self.groups.digest

    @cached_property
    def rows(self) -> Rows:
        return self.rows_of(self.known)

    @cached_property
    def all_rows(self) -> Rows:
        return self.rows if self.known is self.groups else self.rows_of(self.groups)

    def rows_of(self, groups: Groups) -> Rows:
        x, y = (scaled(each, groups.values) for each in (self.inputs, [self.output]))
        return Rows(*map(torch.from_numpy, (x, y, groups.occasions, groups.starts, groups.sizes)))

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        settings, training, device = self.settings, self.division.training, generator.device
        pool = torch.from_numpy(training[self.known.can_be_split[training]]).to(device)
        rows = self.rows.to(device)

        def draw() -> Batch:
            lots = torch.randint(
                len(pool), (settings.batch_size,), generator=generator, device=device
            )
            return rows.batch(pool[lots], self.slots, self.is_forecast, generator)

        return draw

    @property
    def learned_from(self) -> Indices:
        """With the validation groups, as a method that is fitted at once needs no stopping."""
        spare = [self.division.validation] * (self.split == "test")
        return np.concatenate([self.division.training, *spare])

    def training_set(self, generator: Generator) -> Points:
        return self.points_of(self.learned_from).to(generator.device)

    def points_of(self, groups: Indices) -> Points:
        """Their rows. A long group is cut into stretches, which are spread among the others'."""
        groups = groups[:FITTED_AT_ONCE]
        counts = -(-self.known.sizes[groups] // self.slots)
        turns = np.concatenate(
            [
                np.random.default_rng(group).permutation(count)
                for group, count in zip(groups, counts, strict=True)
            ]
        )
        order = np.argsort(np.concatenate(list(map(np.arange, counts))), kind="stable")[
            :FITTED_AT_ONCE
        ]
        chosen, turn = (torch.from_numpy(each[order]) for each in (groups.repeat(counts), turns))
        skipped = (turn * self.slots).minimum((self.rows.sizes[chosen] - self.slots).relu())
        return self.rows.points(*self.rows.stretches(chosen, skipped, self.slots))

    @property
    def held_out(self) -> Indices:
        return self.division.test if self.split == "test" else self.division.validation

    def test_split(self, group: int, generator: Generator) -> Split:
        if not self.settings.after:
            return self.rows.split(group, self.is_forecast, generator)
        rows, known = (
            int(self.groups.starts[group]) + torch.arange(self.groups.sizes[group]),
            self.known.sizes[group],
        )
        return rows[:known], at_most(MAX_TARGETS * bool(known), rows[known:], generator)

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        return self.halved(self.held_out, generator)

    def stopping_evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        if len(groups := self.division.validation) and not self.is_forecast:
            groups = np.resize(groups, STOPPING_TASKS)
        return self.halved(groups[:STOPPING_TASKS], generator)

    def halved(self, groups: Indices, generator: Generator) -> Iterator[Evaluation]:
        """Each group's halves, or one stretch of them if it is long."""
        halves: list[Split] = []
        for group in groups[self.known.can_be_split[groups]]:
            parts = [*nearest(self.rows.split(group, self.is_forecast, generator), self.slots)]
            context, targets = parts[len(halves) % len(parts)]
            halves.append((context, targets[: self.slots]))
        for places in alike_in_size(np.array([sum(map(len, each)) for each in halves])):
            yield Evaluation(*self.rows.padded([halves[place] for place in places]))


def until(groups: Groups, after: str) -> Groups:
    """The rows of a backtest's training. `after` is written as the first input is."""
    first = groups.cells[name := groups.roles.x[0]]
    typed = pd.Series([after], ["after"], name=name)
    known = groups.until(parsed(typed, (first.kind,), first.form).values.item())
    if known.can_be_split.sum() < MIN_GROUPS or len(known.values) == len(groups.values):
        raise UserError(
            f"A backtest needs {MIN_GROUPS} groups with two values of {name!r} up to {after}, "
            "and some rows after it."
        )
    return known
