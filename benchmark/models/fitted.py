"""A model of a user's table. It takes and gives values in the table's own units."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.models import filling, model_files
from benchmark.models.forecasts import Forecast, ScaledForecast
from benchmark.models.model import Model
from benchmark.models.model_files import Description
from benchmark.tasks.tabular import files
from benchmark.tasks.tabular.cells import parsed, refuse_first
from benchmark.tasks.tabular.columns import Scaling, means_and_sds
from benchmark.train.process import plain_torch

FAR, UNRESOLVED = 10, 1e6  # in sds from the mean of training


@dataclass(frozen=True)
class FittedModel:
    description: Description
    learner: Model
    prior: Model
    """A network that sees no context, for a group that has none."""

    def __repr__(self) -> str:
        roles, label = self.description.roles, self.learner.method.label
        columns = f"{', '.join(roles.y)} from {', '.join(roles.x)}, by {roles.group}"
        return f"<{label or self.description.learner.method} of {columns}>"

    def __reduce__(self) -> Any:
        return from_bytes, (self.as_bytes(), "The pickled model")

    def as_bytes(self) -> bytes:
        return model_files.as_bytes(self.description, self.learner.method, self.prior.method)

    def save(self, path: str | Path) -> None:
        model_files.refuse_to_replace(Path(path))
        write_atomically({Path(path): self.as_bytes()})

    def fill(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A copy with a mean, an sd and two quantiles for each missing y.

        A group's context is its complete rows.
        """
        refuse_unless_frame(frame)
        files.refuse_too_long(len(frame))
        inputs, outputs = self.description.inputs, self.description.outputs
        roles, named = self.description.roles.spelled_as_in(frame), frame.rename(columns=str)
        added = [f"{name}_{each}" for name in roles.y for each in filling.SUMMARIES]
        if taken := [name for name in added if name in named]:
            raise UserError(f"The table already has a column {taken[0]!r}. Remove or rename it.")
        groups, _ = pd.factorize(parsed(named[roles.group], ("category",)).values)
        x = as_numbers(inputs, [named[name] for name in roles.x])
        y = as_numbers(outputs, [named[name] for name in roles.y])
        is_placed = (groups >= 0) & ~np.isnan(x).any(axis=1)
        is_blank = (groups < 0) & np.isnan(np.hstack([x, y])).all(axis=1)
        if count := (~is_placed & ~is_blank).sum():
            problem = f"Rows neither used nor filled, for want of a group or an input: {count:,}."
            warnings.warn(problem, stacklevel=2)
        with plain_torch():
            found = filling.summaries(
                self.learner,
                self.prior,
                np.where(is_placed, groups, -1),
                x,
                y,
                self.description.rows_seen,
            )
        mean, sd = (each[:, None] for each in means_and_sds(outputs))
        found = found * sd + mean * (np.array(filling.SUMMARIES) != "sd")
        found[~np.isnan(y)] = np.nan
        return frame.assign(**dict(zip(added, found.reshape(-1, len(added)).T, strict=True)))

    def predict(self, context_x: Any, context_y: Any, x: Any) -> Forecast:
        """One group's y at x. Each argument has the model's columns, by name or in order."""
        inputs, outputs = self.description.inputs, self.description.outputs
        seen_x = as_numbers(inputs, columns_of("context_x", context_x, inputs))
        seen_y = as_numbers(outputs, columns_of("context_y", context_y, outputs))
        asked = as_numbers(inputs, columns_of("x", x, inputs))
        if len(seen_x) != len(seen_y):
            raise UserError("context_x and context_y must have the same number of points.")
        pairs = np.hstack([seen_x, seen_y])
        order = np.lexsort(pairs.T[::-1])
        rows = filling.thinned(
            order[~np.isnan(pairs[order]).any(axis=1)], self.description.rows_seen
        )
        if len(rows):
            forecast = self.learner.predict(seen_x[rows], seen_y[rows], asked)
        else:
            unread = np.zeros((1, pairs.shape[1]))
            forecast = self.prior.predict(
                unread[:, : asked.shape[1]], unread[:, asked.shape[1] :], asked
            )
        return ScaledForecast.of(forecast, *means_and_sds(outputs))


def from_bytes(content: bytes, source: object) -> FittedModel:
    return FittedModel(*model_files.restored(content, source))


def from_file(path: Path) -> FittedModel:
    return from_bytes(model_files.content_of(path), path)


def refuse_unless_frame(frame: Any) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise UserError(f"The table must be a pandas DataFrame, not a {type(frame).__name__}.")


def columns_of(name: str, values: Any, scalings: list[Scaling]) -> list[pd.Series]:
    names = [each.name for each in scalings]
    if hasattr(values, "detach"):
        values = values.detach().cpu().double().numpy()
    frame = pd.DataFrame([] if values is None else [values] if np.isscalar(values) else values)
    frame = frame.rename(columns=str)
    if set(names) <= set(frame.columns) or frame.empty:
        frame = frame.reindex(columns=names)
    if frame.shape[1] != len(names):
        raise UserError(
            f"{name} must have a row for each point, and the columns {', '.join(names)}."
        )
    return [frame.iloc[:, place].rename(each) for place, each in enumerate(names)]


def as_numbers(scalings: list[Scaling], columns: list[pd.Series]) -> NDArray[np.float32]:
    """Scaled columns side by side. An empty cell is NaN."""
    parts = []
    for scaling, column in zip(scalings, columns, strict=True):
        values = parsed(column, (scaling.kind,), scaling.form).values
        if scaling.kind == "category":
            is_new = values.notna() & ~values.isin(scaling.levels)
        else:
            distance = (values - scaling.mean).abs() / scaling.sd
            refuse_first(distance > UNRESOLVED, column, "anywhere near the values of training")
            is_new = distance > FAR
        if is_new.any():
            example = str(column[is_new.to_numpy()].iloc[0])[:60]
            problem = f"{column.name!r} holds values unlike any in training, such as {example!r}."
            warnings.warn(problem, stacklevel=3)
        parts.append(np.where(values.isna().to_numpy()[:, None], np.nan, scaling.scaled(values)))
    return np.hstack(parts).astype(np.float32)
