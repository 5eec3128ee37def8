"""Which columns of a table are used, and what the user says of their forms."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from benchmark.errors import UserError, choose, letters
from benchmark.tasks.tabular.forms import OPTIONS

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
    read: tuple[tuple[str, str], ...] = ()
    """Names, each with the form that its column is to be read in."""

    @classmethod
    def of(cls, group: Any, x: Any, y: Any, read: Mapping[Any, str] | None = None) -> Self:
        """`x` and `y` are each a name, or several."""
        x, y = ([each] if np.isscalar(each) else each for each in (x, y))
        told = tuple(
            (str(name), form if "%" in form else choose("form", form, [*OPTIONS, "%d/%m/%Y"]))
            for name, form in (read or {}).items()
        )
        return cls(group=str(group), x=tuple(map(str, x)), y=tuple(map(str, y)), read=told)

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
        told = tuple(
            (choose("column to read", name, roles.names), form) for name, form in self.read
        )
        return roles.model_copy(update={"read": told})

    def with_output(self, name: str) -> "Roles":
        told = tuple(pair for pair in self.read if pair[0] == name or pair[0] not in self.y)
        return self.model_copy(update={"y": (name,), "read": told})
