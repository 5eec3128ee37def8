"""What a trace holds: numbers, exact texts, and sketches of whole arrays."""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray

from benchmark.config.sources import digest

Reading: TypeAlias = float | str | list[float]
Readings: TypeAlias = dict[str, Reading]

RELATIVE, ABSOLUTE = 2e-4, 1e-6  # library versions and processors round differently
FOLD = 8191  # a prime, so that no array's rows line up with it


@cache
def directions() -> NDArray[np.float64]:
    return np.random.RandomState(0).standard_normal((4, FOLD))  # NumPy has frozen this stream


def sketch(*arrays: Any) -> list[float]:
    """Four random projections. A change of any value, sign or order moves them in proportion."""
    parts = [
        torch.as_tensor(each, dtype=torch.float64).detach().flatten().numpy() for each in arrays
    ]
    values = np.nan_to_num(np.concatenate([[], *parts]), nan=-1, posinf=2, neginf=-2)
    folded = np.pad(values, (0, -len(values) % FOLD)).reshape(-1, FOLD).sum(axis=0)
    return [float(f"{each:.9g}") for each in directions() @ folded]


def columns(prefix: str, rows: Iterable[Mapping[str, Any]]) -> Readings:
    """A sketch of each column of numbers, and a hash of each other column."""
    by_name: dict[str, list[Any]] = {}
    for row in rows:
        for name, value in row.items():
            by_name.setdefault(f"{prefix}.{name}", []).append(value)
    return {
        name: sketch(values) if all(isinstance(v, float) for v in values) else exactly(values)
        for name, values in by_name.items()
    }


def exactly(value: Any) -> str:
    return digest(ascii(value))


def agree(then: Reading, today: Reading | None) -> bool:
    if isinstance(then, list) and isinstance(today, list):
        return math.dist(then, today) <= RELATIVE * math.hypot(*then) + ABSOLUTE
    if isinstance(then, int | float) and isinstance(today, int | float):
        both_nan = math.isnan(then) and math.isnan(today)
        return both_nan or math.isclose(then, today, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    return then == today
