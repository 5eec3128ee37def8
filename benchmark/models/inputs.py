"""From the arrays that users hold to the tensors that a method takes."""

import warnings
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from benchmark.errors import UserError

Array: TypeAlias = NDArray[np.float64]

FAR = 0.5  # beyond the range of training, in widths of that range
UNRESOLVED = 1e4  # likewise. There float32 cannot tell apart a thousandth of the range.


def as_rows(name: str, values: Any, width: int, most: int) -> np.ma.MaskedArray:
    """The values as (points, width). They may be flat if a point is one number."""
    if isinstance(values, Tensor):
        values = values.detach().cpu().double().numpy()
    try:
        rows = np.ma.asarray([] if values is None else values)
        if rows.dtype.kind in "mMc":
            raise TypeError(f"it holds values of type {rows.dtype}")
        rows = rows.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise UserError(f"{name} must hold real numbers, with none missing: {error}.") from error
    if (rows.ndim < 2 and width == 1) or not rows.size:
        rows = rows.reshape(-1, width)
    if rows.ndim != 2 or rows.shape[1] != width:
        raise UserError(f"{name} must have shape (points, {width}), not {rows.shape}.")
    if len(rows) > most:
        raise UserError(f"{name} has {len(rows):,} points, and the limit is {most:,}.")
    return rows


def as_tasks(**arrays: Any) -> list[tuple[Any, ...]]:
    """Each task's part of some arrays (tasks, points, width)."""
    for name, values in arrays.items():
        if getattr(values, "ndim", 0) != 3:
            raise UserError(f"For a batch of tasks, {name} must have shape (tasks, points, width).")
    if len(counts := set(map(len, arrays.values()))) > 1 or not min(counts):
        raise UserError(
            f"{', '.join(arrays)} must have the same number of tasks, and at least one."
        )
    return list(zip(*arrays.values(), strict=True))


def hidden(rows: np.ma.MaskedArray) -> NDArray[np.bool_]:
    """The points of which any value is masked."""
    return np.ma.getmaskarray(rows).any(axis=1)


def finite(name: str, rows: np.ma.MaskedArray) -> Array:
    values = rows.filled(np.nan)
    if not (is_sound := np.isfinite(values).all(axis=1)).all():
        raise UserError(f"{name} holds a value that is not finite, at point {is_sound.argmin()}.")
    return values


def check_range(name: str, values: Array, trained_on: Tensor) -> None:
    """Warn of values far from those of training (points, width), and refuse absurd ones."""
    low, high = (each.double().numpy() for each in trained_on.aminmax(dim=0))
    beyond = np.maximum(low - values, values - high) / np.where(high > low, high - low, 1)
    if not values.size or beyond.max() <= FAR:
        return
    point, column = np.unravel_index(beyond.argmax(), beyond.shape)
    problem = (
        f"{name} holds {values[point, column]:g}, but the model was trained on about "
        f"{low[column]:.2g} to {high[column]:.2g}. Shift and scale your data to that range."
    )
    if beyond.max() > UNRESOLVED:
        raise UserError(problem)
    warnings.warn(problem, stacklevel=3)


def as_batch(values: Array) -> Tensor:
    """A batch of one task: (1, points, width)."""
    return torch.from_numpy(values.astype(np.float32)).unsqueeze(0)
