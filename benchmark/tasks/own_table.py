"""A table of related series, such as patients or countries. `npsuite compare` runs it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Generator, Tensor

from benchmark.contracts import Batch, Evaluation, Points, Shapes, Task, TaskSettings
from benchmark.errors import UserError
from benchmark.paths import EXAMPLE_TABLE
from benchmark.tasks.tabular import FOLDS
from benchmark.tasks.tabular.columns import Roles, scaled
from benchmark.tasks.tabular.groups import Groups, Indices, groups_in
from benchmark.tasks.tabular.splits import Rows, alike_in_size

VALIDATION_SHARE, FEWEST_VALIDATED = 0.15, 2
STOPPING_TASKS = 128  # splits of the validation groups, each of which is used again if they are few
FITTED_AT_ONCE = 2000  # groups


class OwnTableSettings(TaskSettings):
    table_file: str = ""
    """The path of the table. If empty, the Gapminder example."""
    group_column: str = "country"
    """The column that says which series a row belongs to."""
    x_columns: tuple[str, ...] = ("year",)
    """The inputs. Rows of a group that share the first are never split."""
    y_columns: tuple[str, ...] = ("lifeExp",)
    """The outputs."""
    forecasting: bool = False
    """Whether a context is a group's earliest rows, and not a random part."""
    held_out_fold: int = Field(1, ge=1, le=FOLDS)
    """The fifth of the groups that is tested on."""
    rows_seen: int = Field(128, ge=2, le=2048)
    """The most rows of a group in an update, or in a context. A longer group gives a sample."""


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


@dataclass(frozen=True)
class Shown(Evaluation):
    """One group, with the number of each of its rows."""

    rows: list[int] = field(kw_only=True)


class OwnTable(Task):
    settings: OwnTableSettings
    scores_context = False
    requires = ("pandas",)

    def __init__(
        self, settings: OwnTableSettings, given: tuple[Groups, Division] | None = None
    ) -> None:
        super().__init__(settings)
        if given is None:
            roles = Roles.of(settings.group_column, settings.x_columns, settings.y_columns)
            groups = groups_in(Path(settings.table_file or EXAMPLE_TABLE), roles)
            given = groups, Division.of(groups, settings.held_out_fold)
        self.groups, self.division = groups, division = given
        if settings.forecasting and groups.cells[groups.roles.x[0]].kind == "category":
            raise UserError(f"A forecast needs an order, and {groups.roles.x[0]!r} holds text.")
        self.inputs = groups.scalings(groups.roles.x, division.training)
        self.outputs = groups.scalings(groups.roles.y, division.training)
        self.shapes = Shapes(x=sum(each.width for each in self.inputs), y=len(self.outputs))
        self.slots = min(settings.rows_seen, int(groups.sizes[division.training].max()))

    def data_digest(self) -> str:
        return self.groups.digest

    @cached_property
    def rows(self) -> Rows:
        groups = self.groups
        x, y = (scaled(each, groups.values) for each in (self.inputs, self.outputs))
        return Rows(*map(torch.from_numpy, (x, y, groups.occasions, groups.starts, groups.sizes)))

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        settings, training, device = self.settings, self.division.training, generator.device
        pool = torch.from_numpy(training[self.groups.can_be_split[training]]).to(device)
        rows = self.rows.to(device)

        def draw() -> Batch:
            lots = torch.randint(
                len(pool), (settings.batch_size,), generator=generator, device=device
            )
            return rows.batch(pool[lots], self.slots, settings.forecasting, generator)

        return draw

    def training_set(self, generator: Generator) -> Points:
        """With the validation groups, as a method that is fitted at once needs no stopping."""
        spare = [self.division.validation] * (self.split == "test")
        groups = np.concatenate([self.division.training, *spare])[:FITTED_AT_ONCE]
        rows = self.rows.to(generator.device)
        chosen = torch.from_numpy(groups).to(generator.device)
        return rows.points(*rows.thinned(chosen, self.slots, generator))

    @property
    def held_out(self) -> Indices:
        return self.division.test if self.split == "test" else self.division.validation

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        return self.halved(self.held_out, generator)

    def stopping_evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        if len(groups := self.division.validation) and not self.settings.forecasting:
            groups = np.resize(groups, STOPPING_TASKS)
        return self.halved(groups[:STOPPING_TASKS], generator)

    def halved(self, groups: Indices, generator: Generator) -> Iterator[Evaluation]:
        halves = [self.halves(group, generator) for group in groups]
        units = {each.name: each.sd for each in self.outputs}
        for places in alike_in_size(np.array([sum(map(len, each)) for each in halves])):
            points, size = self.rows.padded([halves[place] for place in places])
            names = [self.groups.names[group] for group in groups[places]]
            yield Evaluation(points, size, task_names=names, output_units=units)

    def halves(self, group: int, generator: Generator) -> tuple[Tensor, Tensor]:
        return self.rows.halves(
            group, self.settings.rows_seen, self.settings.forecasting, generator
        )

    def example(self, generator: Generator) -> Evaluation:
        """The first held-out group that is at least as long as most."""
        sizes = self.groups.sizes[self.held_out]
        context, target = self.halves(
            self.held_out[np.argmax(sizes >= np.median(sizes))], generator
        )
        target = target[: self.settings.rows_seen]
        return Shown(
            *self.rows.padded([(context, target)]), rows=[*context.tolist(), *target.tolist()]
        )

    def example_rows(
        self, example: Evaluation, found: Mapping[str, Tensor]
    ) -> list[dict[str, Any]]:
        """A row for each point and output, in the table's own units."""
        assert isinstance(example, Shown)
        values, first = self.groups.values.iloc[example.rows], self.inputs[0]
        group = self.groups.names[self.groups.group_of_row[example.rows[0]]]
        return [
            {"group": group, "output": output.name, "is_context": point < example.context_size}
            | {"x_name": first.name, "x_kind": first.kind, "x": values[first.name].iloc[point]}
            | {"y": values[output.name].iloc[point]}
            | {
                name: shift + output.sd * found[name][0, point, place].item()
                for name, shift in (("mean", output.mean), ("sd", 0))
                if name in found
            }
            for place, output in enumerate(self.outputs)
            for point in range(len(values))
        ]
