"""A table's rows, sorted into groups."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmark.errors import UserError
from benchmark.tasks.tabular import reading
from benchmark.tasks.tabular.cells import Cells, lookalikes, looks_ordered, option, parsed
from benchmark.tasks.tabular.roles import MAX_LEVELS, WIDE, Roles

Indices = NDArray[np.int64]

MIN_GROUPS, MAX_GROUPS = 10, 200_000
MAX_INPUT_VALUES = 200_000_000  # rows × inputs, with one input for each level of a category
READ_AS = {"number": "numbers", "time": "times", "date": "dates", "category": "categories"}


@dataclass(frozen=True)
class Groups:
    """Rows are sorted by their groups' names and then by their values."""

    roles: Roles
    cells: dict[str, Cells]
    """The inputs and outputs."""
    names: list[str]
    group_of_row: Indices
    empty_cells: dict[str, int]
    rows_left_out: int

    @classmethod
    def of(cls, frame: pd.DataFrame, roles: Roles) -> Self:
        reading.refuse_too_long(len(frame))
        roles = roles.spelled_as_in(frame)
        frame = frame.rename(columns=str)
        cells = {roles.group: parsed(frame[roles.group], ("category",))}
        told = dict(roles.read)
        cells |= {name: parsed(frame[name], told=told.get(name, "")) for name in roles.x}
        cells |= {
            name: parsed(frame[name], ("number",), told=told.get(name, "")) for name in roles.y
        }
        first = frame[roles.x[0]]
        if not isinstance(first.dtype, pd.CategoricalDtype) and (
            doubt := doubt_of_order(roles, roles.x[0], cells[roles.x[0]])
        ):
            raise UserError(doubt)
        values = pd.DataFrame({name: each.values.array for name, each in cells.items()})
        is_empty = values.isna()[values.notna().any(axis="columns")]  # a blank line is no row
        values = values.dropna().sort_values(roles.names, ignore_index=True)
        group_of_row, names = pd.factorize(values[roles.group])
        groups = cls(
            roles,
            {name: cells[name]._replace(values=values[name]) for name in roles.names[1:]},
            list(names),
            group_of_row,
            {name: int(count) for name, count in is_empty.sum().items() if count},
            int(is_empty.any(axis="columns").sum()),
        )
        groups.refuse_unfit()
        return groups

    def until(self, last: float) -> Self:
        """The same groups, without the rows after this value of the first input."""
        keep = self.values[self.roles.x[0]].to_numpy() <= last
        cells = {
            k: v._replace(values=v.values[keep].reset_index(drop=True))
            for k, v in self.cells.items()
        }
        return replace(self, cells=cells, group_of_row=self.group_of_row[keep])

    def refuse_unfit(self) -> None:
        group, first = self.roles.group, self.roles.x[0]
        usable, inputs = int(self.can_be_split.sum()), 0
        if len(self.names) > MAX_GROUPS:
            raise UserError(
                f"{group!r} has {len(self.names):,} groups; the limit is {MAX_GROUPS:,}."
            )
        if len(self.names) >= MIN_GROUPS and not usable:
            raise UserError(f"No group of {group!r} has two values of {first!r}. {WIDE}")
        if usable < MIN_GROUPS:
            raise UserError(
                f"Learning across groups needs {MIN_GROUPS} with two or more values of {first!r}, "
                f"and {group!r} gives {usable}. Group by a finer column, or add data. {self.gaps}"
            )
        for name in self.roles.x:
            cells = self.cells[name]
            inputs += (levels := cells.values.nunique() if cells.kind == "category" else 1)
            if levels > MAX_LEVELS:
                raise UserError(
                    f"{name!r} holds text such as {cells.values[0][:60]!r}, in {levels:,} forms. "
                    f"An input must be numbers, dates, times, or at most {MAX_LEVELS} categories."
                )
        for name in (
            name for name in self.roles.y if {*self.cells[name].values.unique()[:3]} == {0, 1}
        ):
            raise UserError(
                f"{name!r} holds only 0 and 1. These methods predict quantities, and would give "
                "intervals that no such outcome can fill. Use a classifier, or compare proportions."
            )
        if inputs * len(self.group_of_row) > MAX_INPUT_VALUES:
            raise UserError(f"Its rows times its {inputs} inputs pass {MAX_INPUT_VALUES:,}.")

    @cached_property
    def values(self) -> pd.DataFrame:
        return pd.DataFrame({name: cells.values for name, cells in self.cells.items()})

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.group_of_row, minlength=len(self.names))

    @cached_property
    def starts(self) -> Indices:
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def occasions(self) -> Indices:
        """A number for each row, which rises whenever the group or the first input changes."""
        first = self.values[self.roles.x[0]]
        return np.cumsum(
            first.ne(first.shift()).to_numpy() | (np.diff(self.group_of_row, prepend=0) > 0)
        )

    @cached_property
    def can_be_split(self) -> NDArray[np.bool_]:
        """Whether each group has two occasions, and so a context and a target."""
        is_new = np.diff(self.occasions, prepend=0) > 0
        return np.bincount(self.group_of_row[is_new], minlength=len(self.names)) > 1

    @cached_property
    def shuffled(self) -> Indices:
        """The groups in an order that their names decide. Those that can be split come first."""
        lots = [hashlib.sha256(name.encode()).hexdigest() for name in self.names]
        return np.lexsort((np.array(lots), ~self.can_be_split))

    @cached_property
    def digest(self) -> str:
        found = hashlib.sha256(ascii(self.names).encode() + self.group_of_row.tobytes())
        for cells in self.cells.values():
            is_text = cells.kind == "category"
            found.update(
                ascii(list(cells.values)).encode() if is_text else cells.values.to_numpy().tobytes()
            )
        return found.hexdigest()[:12]

    @property
    def gaps(self) -> str:
        counts = ", ".join(f"{count:,} in {name!r}" for name, count in self.empty_cells.items())
        return counts and f"Rows left out for empty cells: {self.rows_left_out:,} ({counts})."

    @property
    def remarks(self) -> str:
        """What a user should know of how the table was read."""
        texts = (each.values.unique() for each in self.cells.values() if each.kind == "category")
        pairs = filter(None, map(lookalikes, [self.names, *texts]))
        doubts = [
            f"{first!r} and {second!r} look alike, and count as two." for first, second in pairs
        ]
        doubts += [doubt_of_order(self.roles, name, self.cells[name]) for name in self.roles.x[1:]]
        return " ".join(filter(None, [self.gaps, *doubts]))

    def __str__(self) -> str:
        inputs = ", ".join(f"{name!r} as {READ_AS[self.cells[name].kind]}" for name in self.roles.x)
        size = f"{len(self.group_of_row):,} rows in {len(self.names):,} groups"
        return f"Read {size} for {self.roles.y[0]!r}, with {inputs}. {self.remarks}".strip()


def doubt_of_order(roles: Roles, name: str, cells: Cells) -> str:
    """Both ways to read an input of categories that look ordered, unless the user has chosen."""
    levels = cells.values.dropna().unique() if cells.kind == "category" else []
    if name in dict(roles.read) or not looks_ordered(levels):
        return ""
    return (
        f"{name!r} holds text such as {levels[0][:60]!r}, which looks ordered. Say whether it is "
        f"categories without an order ({option(name, 'text')}), numbers ({option(name, 'number')}) "
        f"or dates (as in {option(name, '%d/%m/%y')})."
    )


def by_output(frame: pd.DataFrame, roles: Roles) -> list[Groups]:
    """Each output has all the rows that give it, whatever others they lack."""
    roles = roles.spelled_as_in(frame)
    return [Groups.of(frame, roles.with_output(name)) for name in roles.y]


def groups_in(path: Path, roles: Roles) -> list[Groups]:
    """The groups of a file, by output. It is read once while it stays as it is."""
    status = path.stat() if path.exists() else None
    version = status and (status.st_ino, status.st_size, status.st_mtime_ns)
    return _groups_in(path, roles, version)


@lru_cache(maxsize=2)
def _groups_in(path: Path, roles: Roles, _version: object) -> list[Groups]:
    frame = reading.read(path, roles.possible_names, only_named=True)
    try:
        return by_output(frame, roles)
    except UserError as error:
        raise UserError(f"{path}: {str(error).strip()}") from None
