"""How a column becomes numbers of about unit size, and how predictions get its units back."""

from collections.abc import Sequence
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel

from benchmark.tasks.tabular.cells import Cells
from benchmark.tasks.tabular.forms import Kind

Array: TypeAlias = NDArray[np.float64]

ROUNDING = 1e-12  # a column that varies by less, relative to its size, is constant
OFFSETS = (0.01, 0.1, 1)  # that are tried before a logarithm, as shares of the median
CLEAR_GAIN, CLEAR_GAIN_PER_ROW = 5, 0.02  # in log-likelihood, for a logarithm to be taken
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(24)
WIDEST_LOG_SD = 1.5


class Scaling(BaseModel):
    """One column: standardised, or with an indicator for each category."""

    name: str
    kind: Kind
    form: str = ""
    mean: float = 0.0
    sd: float = 1.0
    levels: list[str] = []
    offset: float | None = None
    """If there is one, it is ln(value + offset) that is standardised."""
    is_positive: bool = False
    """Whether no value was negative, so that no prediction is."""

    @classmethod
    def learned(cls, name: str, cells: Cells, rows: NDArray[np.bool_]) -> Self:
        values = cells.values[rows]
        if cells.kind == "category":
            return cls(name=name, kind=cells.kind, levels=sorted(values.unique()))
        return cls(name=name, kind=cells.kind, form=cells.form).standardising(values.to_numpy())

    @classmethod
    def of_output(
        cls, name: str, cells: Cells, rows: NDArray[np.bool_], groups: NDArray[np.int64]
    ) -> Self:
        values = cells.values.to_numpy()[rows]
        is_positive = bool(values.min() >= 0 < values.max())
        offset = best_offset(values, groups[rows]) if is_positive else None
        made = cls(
            name=name, kind="number", form=cells.form, offset=offset, is_positive=is_positive
        )
        return made.standardising(made.transformed(values))

    def standardising(self, values: Array) -> Self:
        size = np.abs(values).max() or 1.0  # the square of a value itself might overflow
        mean, sd = (values / size).mean(), (values / size).std()
        return self.model_copy(
            update={"mean": float(size * mean), "sd": float(size * (sd if sd > ROUNDING else 1))}
        )

    @property
    def width(self) -> int:
        return len(self.levels) or 1

    def transformed(self, values: Array) -> Array:
        return (
            values
            if self.offset is None
            else np.log(np.maximum(values + self.offset, self.offset / 2))
        )

    def standard(self, values: Array) -> Array:
        return (self.transformed(values) - self.mean) / self.sd

    def scaled(self, values: pd.Series) -> NDArray[np.float32]:
        """(rows, width). A category that training never saw has no indicator."""
        if self.kind == "category":
            places = pd.Index(self.levels).get_indexer(values)
            return (places[:, None] == np.arange(self.width)).astype(np.float32)
        return self.standard(values.to_numpy(float)).astype(np.float32)[:, None]

    def restored(self, standard: Array) -> Array:
        values = self.mean + self.sd * standard
        values = values if self.offset is None else np.exp(values.clip(max=300)) - self.offset
        return values.clip(min=0) if self.is_positive else values

    def log_slope(self, values: Array) -> Array:
        """What a log density of standard values gains in the column's own units."""
        return -np.log(self.sd) - (0 * values if self.offset is None else self.transformed(values))

    def moments(self, mean: Array, sd: Array) -> tuple[Array, Array]:
        """In the column's units, those of a Gaussian of standard values. Its sd may be NaN."""
        if self.offset is not None:  # or a vague prediction's mean would lie far past its interval
            sd = np.minimum(sd, WIDEST_LOG_SD / self.sd)
        shares, centre = WEIGHTS / WEIGHTS.sum(), self.restored(mean)
        first, second = np.zeros_like(centre), np.zeros_like(centre)
        for node, share in zip(NODES, shares, strict=True):
            step = (self.restored(mean + node * np.nan_to_num(sd)) - centre) / self.sd
            first, second = first + share * step, second + share * step**2
        return centre + self.sd * first, self.sd * np.sqrt((second - first**2).clip(min=0)) + 0 * sd


def best_offset(values: Array, groups: NDArray[np.int64]) -> float | None:
    """That of a logarithm under which the steps within groups are clearly more alike in size.

    It is Box and Cox's likelihood (JRSS B, 1964), of each row's departure from its two neighbours.
    """
    is_inner = groups[:-2] == groups[2:]
    values = values / (median := np.median(values[values > 0]))

    def log_likelihood(transformed: Array, log_slopes: Array) -> float:
        departures = np.diff(transformed, 2)[is_inner]
        return log_slopes[1:-1][is_inner].sum() - len(departures) * np.log(departures.std() + 1e-9)

    if not is_inner.any():
        return None
    scores = {c: log_likelihood(np.log(values + c), -np.log(values + c)) for c in OFFSETS}
    best, needed = (
        max(scores, key=scores.__getitem__),
        max(CLEAR_GAIN, CLEAR_GAIN_PER_ROW * is_inner.sum()),
    )
    return (
        float(best * median) if scores[best] > log_likelihood(values, 0 * values) + needed else None
    )


def scaled(scalings: Sequence[Scaling], values: pd.DataFrame) -> NDArray[np.float32]:
    return np.hstack([each.scaled(values[each.name]) for each in scalings])
