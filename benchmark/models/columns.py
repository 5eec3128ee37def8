"""From the columns that a user gives a fitted model to the numbers that its methods take."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmark.errors import UserError, choose
from benchmark.tasks.tabular.cells import parsed, refuse_first
from benchmark.tasks.tabular.scalings import Scaling

FAR, UNRESOLVED = 10, 1e6  # in sds from the mean of training


def columns_of(name: str, values: Any, scalings: list[Scaling]) -> list[pd.Series]:
    """By name if they have names, and else in order. A lone column may have any name."""
    names = [each.name for each in scalings]
    if hasattr(values, "detach"):
        values = values.detach().cpu().double().numpy()
    frame = pd.DataFrame([] if values is None else [values] if np.isscalar(values) else values)
    if frame.empty:
        frame = pd.DataFrame(columns=names)
    elif not isinstance(frame.columns, pd.RangeIndex) and (frame.shape[1], len(names)) != (1, 1):
        frame = frame.rename(columns=str)
        frame = frame[[choose(f"column of {name}", each, frame.columns) for each in names]]
    if frame.shape[1] != len(names):
        raise UserError(
            f"{name} must have a row for each point, and the columns {', '.join(names)}."
        )
    return [frame.iloc[:, place].rename(each) for place, each in enumerate(names)]


def values_of(scaling: Scaling, column: pd.Series, told: str = "") -> pd.Series:
    # Format 1 had a name of its own for a decimal point with separators of thousands.
    return parsed(column, (scaling.kind,), scaling.form.replace("1,000.5", "."), told).values


def as_numbers(
    scalings: list[Scaling], columns: list[pd.Series], told: Mapping[str, str] | None = None
) -> NDArray[np.float32]:
    """Scaled columns side by side. An empty cell is NaN."""
    parts = []
    for scaling, column in zip(scalings, columns, strict=True):
        values = values_of(scaling, column, (told or {}).get(str(column.name), ""))
        if scaling.kind == "category":
            is_new = values.notna() & ~values.isin(scaling.levels)
        else:
            distance = np.abs(scaling.standard(values))
            refuse_first(distance > UNRESOLVED, column, "anywhere near the values of training")
            is_new = (distance > FAR) | (scaling.is_positive & (values < 0))
        if is_new.any():
            example = str(column[is_new.to_numpy()].iloc[0])[:60]
            problem = f"{column.name!r} holds values unlike any in training, such as {example!r}."
            warnings.warn(problem, stacklevel=3)
        parts.append(np.where(values.isna().to_numpy()[:, None], np.nan, scaling.scaled(values)))
    return np.hstack(parts).astype(np.float32)
