"""Which columns of a table are used, and how each is turned into numbers of about unit size."""

from collections.abc import Sequence
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel

from benchmark.errors import UserError, choose, letters
from benchmark.tasks.tabular.cells import Cells, Kind

Array: TypeAlias = NDArray[np.float64]

MAX_LEVELS, MAX_COLUMNS = 100, 100
WIDE = (
    "If the table is wide, with a column for each time, make it long first: a row for each "
    "measurement, as pandas' melt gives."
)


class Roles(BaseModel, frozen=True):
    """The names of the columns."""

    group: str
    x: tuple[str, ...]
    y: tuple[str, ...]

    @classmethod
    def of(cls, group: Any, x: Any, y: Any) -> Self:
        """`x` and `y` are each a name, or several."""
        x, y = ([each] if np.isscalar(each) else each for each in (x, y))
        return cls(group=str(group), x=tuple(map(str, x)), y=tuple(map(str, y)))

    @property
    def names(self) -> list[str]:
        return [self.group, *self.x, *self.y]

    @property
    def possible_names(self) -> list[str]:
        """A name with commas may be a list of names, until the header shows otherwise."""
        return self.names + [part for name in self.names for part in name.split(",")]

    def spelled_as_in(self, frame: pd.DataFrame) -> "Roles":
        header = [str(name) for name in frame.columns]
        group = choose("column", self.group, header)

        def spelled(given: Sequence[str]) -> tuple[str, ...]:
            known = set(map(letters, header))
            parts = ([name] if letters(name) in known else name.split(",") for name in given)
            return tuple(choose("column", name, header) for of in parts for name in of if name)

        try:
            roles = Roles(group=group, x=spelled(self.x), y=spelled(self.y))
        except UserError as error:
            is_wide = len(frame) > 1 and frame.iloc[:, header.index(group)].is_unique
            raise UserError(f"{error}\n{WIDE}" if is_wide else str(error)) from None
        if not (roles.x and roles.y and len(roles.names) <= MAX_COLUMNS):
            raise UserError(f"Name at least one x and one y, and at most {MAX_COLUMNS} columns.")
        for name in roles.names:
            if header.count(name) > 1:
                raise UserError(f"Two columns are named {name!r}. Rename one.")
            if roles.names.count(name) > 1:
                raise UserError(f"The column {name!r} is named twice, and can have only one role.")
        return roles


class Scaling(BaseModel):
    """How one column becomes numbers: standardised, or with an indicator for each category."""

    name: str
    kind: Kind
    form: str = ""
    mean: float = 0.0
    sd: float = 1.0
    levels: list[str] = []

    @classmethod
    def learned(cls, name: str, cells: Cells, rows: NDArray[np.bool_]) -> Self:
        values = cells.values[rows]
        if cells.kind == "category":
            return cls(name=name, kind=cells.kind, levels=sorted(values.unique()))
        size = values.abs().max() or 1.0  # the square of a value itself might overflow
        mean, sd = size * (values / size).mean(), size * (values / size).std(ddof=0)
        return cls(name=name, kind=cells.kind, form=cells.form, mean=mean, sd=sd or 1.0)

    @property
    def width(self) -> int:
        return len(self.levels) or 1

    def scaled(self, values: pd.Series) -> NDArray[np.float32]:
        """(rows, width). A category that training never saw has no indicator."""
        if self.kind == "category":
            places = pd.Index(self.levels).get_indexer(values)
            return (places[:, None] == np.arange(self.width)).astype(np.float32)
        return ((values.to_numpy(float) - self.mean) / self.sd).astype(np.float32)[:, None]


def scaled(scalings: Sequence[Scaling], values: pd.DataFrame) -> NDArray[np.float32]:
    return np.hstack([each.scaled(values[each.name]) for each in scalings])


def means_and_sds(scalings: Sequence[Scaling]) -> tuple[Array, Array]:
    return np.array([each.mean for each in scalings]), np.array([each.sd for each in scalings])
