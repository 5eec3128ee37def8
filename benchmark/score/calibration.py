"""Stretching a method's intervals until they hold 90% of the values of held-out groups.

Predictions are frames of standard values, with the columns `mean`, `sd`, `q05` and `q95`. `side`
says whether a row is before its context (−1), within it or after it, and `distance` how far it is
from the nearest row of that context.
"""

import math
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import ndtri, stdtrit

from benchmark.tasks.tabular.scalings import Array

LEVEL = 0.9
SIDES = (-1, 0, 1)
FEWEST_ROWS = 30  # of a side, or else it is calibrated with all of them
GROWTHS = (0, 0.25, 0.5, 1, 2, 4, 16)  # in typical sds, at a typical distance
FREEDOM_PER_GROUP = 3


class Stretch(BaseModel):
    """An sd becomes scale × √(sd² + (growth × distance)²)."""

    scale: float = 1.0
    growth: float = 0.0
    reach: float | None = None
    """The longest distance that was tried. Past it, the variance also grows in proportion."""

    def of(self, rows: pd.DataFrame) -> Array:
        further = (rows.distance / self.reach).clip(lower=1) if self.reach else 1
        return (
            self.scale
            * np.sqrt((1 + (self.growth * rows.distance / rows.sd) ** 2) * further).to_numpy()
        )

    @classmethod
    def fitted(cls, rows: pd.DataFrame) -> Self:
        """Of those that cover 90% of these rows' `y`, the one with the best interval score."""
        error = rows.y - rows["mean"]
        half = (rows.q95 - rows["mean"]).where(error > 0, rows["mean"] - rows.q05).clip(lower=1e-12)
        typical, scores = rows.sd.median() / (rows.distance.mean() or math.inf), {}
        for growth in typical * np.array(GROWTHS):
            widths = half * cls(growth=growth).of(rows)
            scale = np.quantile(error.abs() / widths, LEVEL)
            misses = (error.abs() - scale * widths).clip(lower=0)
            scores[scale, growth] = (scale * widths + misses / (1 - LEVEL)).mean()
        scale, growth = min(scores, key=scores.__getitem__)
        # Few groups give an uncertain scale, so it is widened as Student's t is.
        tail = (1 + LEVEL) / 2
        caution = stdtrit(FREEDOM_PER_GROUP * rows.group.nunique(), tail) / ndtri(tail)
        return cls(scale=max(scale * caution, 1e-3), growth=growth)


class Calibration(BaseModel):
    sides: dict[int, Stretch] = {}

    @classmethod
    def fitted(cls, rows: pd.DataFrame) -> Self:
        """None is fitted to a point estimate, or to a method that has diverged."""
        if rows.empty or not np.isfinite(rows[["mean", "sd", "q05", "q95"]]).all(axis=None):
            return cls()
        sides = {}
        for side in SIDES:
            own = rows[rows.side == side] if (rows.side == side).sum() >= FEWEST_ROWS else rows
            sides[side] = Stretch.fitted(own)
            sides[side].reach = float(own.distance.max()) if side else None
        return cls(sides=sides)

    def stretch(self, rows: pd.DataFrame) -> Array:
        found = np.ones(len(rows))
        for side, each in self.sides.items():
            found[rows.side == side] = each.of(rows[rows.side == side])
        return found

    def applied(self, rows: pd.DataFrame) -> pd.DataFrame:
        mean, stretch = rows["mean"], self.stretch(rows)
        ends = {name: mean + stretch * (rows[name] - mean) for name in ("q05", "q95")}
        return rows.assign(sd=stretch * rows.sd, **ends)
