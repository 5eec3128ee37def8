"""A model of a user's table. It takes and gives values in the table's own units."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from benchmark.contracts import Points
from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.models import model_files
from benchmark.models.columns import as_numbers, columns_of
from benchmark.models.forecasts import Forecast
from benchmark.models.model import Model
from benchmark.models.model_files import Description, Part
from benchmark.models.table_forecasts import Piece, TableForecast
from benchmark.score.table_rows import SUMMARIES, in_units, placed, predicted
from benchmark.tasks.tabular.cells import parsed
from benchmark.tasks.tabular.groups import Indices
from benchmark.tasks.tabular.reading import refuse_too_long
from benchmark.tasks.tabular.roles import Roles
from benchmark.tasks.tabular.splits import Split, nearest
from benchmark.train.process import plain_torch

Values = NDArray[np.float32]


@dataclass(frozen=True)
class FittedModel:
    description: Description
    models: list[Model]
    """Each part's learner, and then its prior."""

    def __repr__(self) -> str:
        roles = self.description.roles
        labels = dict.fromkeys(
            model.method.label or part.learner.method for part, model, _ in self.parts
        )
        columns = f"{', '.join(roles.y)} from {', '.join(roles.x)}, by {roles.group}"
        return f"<{' and '.join(labels)} of {columns}>"

    def __reduce__(self) -> Any:
        return from_bytes, (self.as_bytes(), "The pickled model")

    @property
    def parts(self) -> list[tuple[Part, Model, Model]]:
        return list(zip(self.description.parts, self.models[::2], self.models[1::2], strict=True))

    def as_bytes(self) -> bytes:
        return model_files.as_bytes(self.description, [model.method for model in self.models])

    def save(self, path: str | Path) -> None:
        model_files.refuse_to_replace(Path(path))
        write_atomically({Path(path): self.as_bytes()})

    def fill(self, frame: pd.DataFrame, read: dict[str, str] | None = None) -> pd.DataFrame:
        """A copy with a mean, an sd and two quantiles for each missing y, from its group."""
        refuse_unless_frame(frame)
        refuse_too_long(len(frame))
        usual, named = self.description.roles, frame.rename(columns=str)
        roles = Roles.of(usual.group, usual.x, usual.y, read).spelled_as_in(frame)
        spelled, told = dict(zip(usual.y, roles.y, strict=True)), dict(roles.read)
        added = {
            f"{name}_{each}": np.full(len(frame), np.nan) for name in roles.y for each in SUMMARIES
        }
        if taken := [name for name in added if name in named]:
            raise UserError(f"The table already has a column {taken[0]!r}. Remove or rename it.")
        groups, _ = pd.factorize(parsed(named[roles.group], ("category",)).values)
        for part, *models in self.parts:
            x = as_numbers(part.inputs, [named[name] for name in roles.x], told)
            y = as_numbers(part.outputs, [named[spelled[each.name]] for each in part.outputs], told)
            is_placed = (groups >= 0) & ~np.isnan(x).any(axis=1)
            if count := (
                ~is_placed & ((groups >= 0) | ~np.isnan(np.hstack([x, y])).all(axis=1))
            ).sum():
                problem = (
                    f"Rows neither used nor filled, for want of a group or an input: {count:,}."
                )
                warnings.warn(problem, stacklevel=2)
            with plain_torch():
                for output, rows in filled(part, models, np.where(is_placed, groups, -1), x, y):
                    for each in SUMMARIES:
                        added[f"{spelled[output]}_{each}"][rows.row] = rows[each]
        return frame.assign(**added)

    def predict(self, context_x: Any, context_y: Any, x: Any) -> Forecast:
        """One group's y at x. Each argument has the model's columns, by name or in order."""
        outputs = [each for part in self.description.parts for each in part.outputs]
        given = {column.name: column for column in columns_of("context_y", context_y, outputs)}
        pieces: list[Piece] = []
        for part, learner, prior in self.parts:
            seen_x = as_numbers(part.inputs, columns_of("context_x", context_x, part.inputs))
            seen_y = as_numbers(part.outputs, [given[each.name] for each in part.outputs])
            asked = as_numbers(part.inputs, columns_of("x", x, part.inputs))
            if len(seen_x) != len(seen_y):
                raise UserError("context_x and context_y must have the same number of points.")
            if not len(asked) or np.isnan(asked).any():
                raise UserError("x must have at least one point, and no empty value.")
            keep = ~np.isnan(np.hstack([seen_x, seen_y])).any(axis=1)
            with plain_torch():
                pieces += pieces_of(
                    part, learner if keep.any() else prior, seen_x[keep], seen_y[keep], asked
                )
        return TableForecast.of(pieces)


def splits_of(groups: Indices, x: Values, y: Values) -> tuple[Indices, list[Split]]:
    """An order of the rows, and in that order each group's complete rows and its others."""
    order = np.lexsort(
        [*np.nan_to_num(np.hstack([x, y])).T[::-1], groups]
    )  # so the table's decides nothing
    order = order[groups[order] >= 0]
    is_complete = ~np.isnan(y[order]).any(axis=1)
    of_groups = np.split(np.arange(len(order)), np.flatnonzero(np.diff(groups[order])) + 1)
    sides = [(rows[is_complete[rows]], rows[~is_complete[rows]]) for rows in of_groups]
    return order, [(torch.from_numpy(a), torch.from_numpy(b)) for a, b in sides if len(b)]


def filled(
    part: Part, models: list[Model], groups: Indices, x: Values, y: Values
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each output's name, with predictions of the rows that lack it. Those of group -1 get none."""
    order, splits = splits_of(groups, x, y)
    inputs, labels = (torch.from_numpy(np.nan_to_num(each[order])) for each in (x, y))
    for model, recipe in zip(models, (part.learner, part.prior), strict=True):
        own = [split for split in splits if bool(len(split[0])) == (recipe is part.learner)]
        rows = predicted(model.method, model.stream, inputs, labels, own, part.rows_seen)
        if not np.isfinite(rows["mean"]).all():
            raise UserError("A prediction is not finite: the model diverged on these rows.")
        rows = recipe.calibration.applied(rows).assign(row=order[rows.row])
        for place, output in enumerate(part.outputs):
            yield (
                output.name,
                in_units(rows[(rows.output == place) & np.isnan(y[rows.row, place])], output),
            )


def pieces_of(
    part: Part, model: Model, seen_x: Values, seen_y: Values, asked: Values
) -> Iterator[Piece]:
    x, y = (
        np.vstack([seen_x, asked]),
        np.vstack([seen_y, np.full((len(asked), len(part.outputs)), np.nan)]),
    )
    order, (split,) = splits_of(np.zeros(len(x), int), x, y)
    for context, targets in (
        (order[a.numpy()], order[b.numpy()]) for a, b in nearest(split, part.rows_seen)
    ):
        seen_at = context if len(context) else targets[:1]  # a prior reads no context
        standard, seen = (
            model.predict(x[seen_at], np.nan_to_num(y[seen_at]), x[targets]),
            torch.from_numpy(x[None, context]),
        )
        side, distance = placed(Points.of(seen, seen), torch.from_numpy(x[None, targets]))
        sd = np.nan if standard.sd is None else standard.sd[:, 0]
        rows = pd.DataFrame({"side": side[0].numpy(), "distance": distance[0].numpy(), "sd": sd})
        stretch = (part.learner if len(context) else part.prior).calibration.stretch(rows)
        yield Piece(targets - len(seen_x), part.outputs, standard, stretch[:, None])


def from_bytes(content: bytes, source: object) -> FittedModel:
    return FittedModel(*model_files.restored(content, source))


def from_file(path: Path) -> FittedModel:
    return from_bytes(model_files.content_of(path), path)


def refuse_unless_frame(frame: Any) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise UserError(f"The table must be a pandas DataFrame, not a {type(frame).__name__}.")
