"""A fitted model's belief about one group, in the table's own units."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from benchmark.errors import UserError
from benchmark.models.columns import columns_of, values_of
from benchmark.models.forecasts import Forecast
from benchmark.models.inputs import Array
from benchmark.tasks.tabular.groups import Indices
from benchmark.tasks.tabular.scalings import Scaling


@dataclass(frozen=True)
class Piece:
    """A forecast of standard values, for some of the points and some of the outputs."""

    points: Indices
    outputs: list[Scaling]
    standard: Forecast
    stretch: Array
    """(points, 1): its calibration, about the mean."""

    def restored(self, values: Array) -> Array:
        values = self.standard.mean + self.stretch * (values - self.standard.mean)
        return np.stack([each.restored(values[..., n]) for n, each in enumerate(self.outputs)], -1)

    def moments(self) -> Array:
        """(2, points, outputs)"""
        mean, sd = (
            self.standard.mean,
            self.stretch * (np.nan if self.standard.sd is None else self.standard.sd),
        )
        sd = np.broadcast_to(sd, mean.shape)
        return np.stack(
            [each.moments(mean[:, n], sd[:, n]) for n, each in enumerate(self.outputs)], -1
        )

    def log_prob(self, y: dict[str, Array]) -> Array:
        own = [(each, y[each.name][self.points]) for each in self.outputs]
        values, mean = (
            np.stack([each.standard(given) for each, given in own], -1),
            self.standard.mean,
        )
        slopes = sum(each.log_slope(given) - np.log(self.stretch[:, 0]) for each, given in own)
        return self.standard.log_prob(mean + (values - mean) / self.stretch) + slopes


@dataclass(frozen=True)
class TableForecast(Forecast):
    _pieces: list[Piece] = field(kw_only=True, repr=False)

    @classmethod
    def of(cls, pieces: list[Piece]) -> Forecast:
        mean, sd = joined(pieces, Piece.moments)
        return cls(mean, None if np.isnan(sd).any() else sd, _pieces=pieces)

    def quantile(self, level: Any) -> Array:
        return joined(self._pieces, lambda piece: piece.restored(piece.standard.quantile(level)))

    def log_prob(self, y: Any) -> Array:
        outputs = list(
            {each.name: each for piece in self._pieces for each in piece.outputs}.values()
        )
        columns = zip(outputs, columns_of("y", y, outputs), strict=True)
        given = {each.name: values_of(each, column).to_numpy() for each, column in columns}
        if any(
            len(values) != len(self.mean) or np.isnan(values).any() for values in given.values()
        ):
            raise UserError(f"y must have a value of each output at {len(self.mean):,} points.")
        found = np.zeros(len(self.mean))
        for piece in self._pieces:
            found[piece.points] += piece.log_prob(given)
        return found

    def sample(self, count: int = 1, seed: int | None = None) -> Array:
        seeds = iter(np.random.default_rng(seed).integers(2**62, size=len(self._pieces)).tolist())
        return joined(
            self._pieces, lambda piece: piece.restored(piece.standard.sample(count, next(seeds)))
        )


def joined(pieces: list[Piece], values_of_piece: Callable[[Piece], Array]) -> Array:
    """Each piece's values (..., points, outputs), in their places among all."""
    names = list(dict.fromkeys(each.name for piece in pieces for each in piece.outputs))
    parts = list(map(values_of_piece, pieces))
    found = np.empty(
        (*parts[0].shape[:-2], 1 + max(piece.points.max() for piece in pieces), len(names))
    )
    for piece, values in zip(pieces, parts, strict=True):
        found[..., piece.points[:, None], [names.index(each.name) for each in piece.outputs]] = (
            values
        )
    return found
