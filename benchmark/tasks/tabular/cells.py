"""What the cells of a column mean: numbers, times of day, dates or categories."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal, NamedTuple, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from benchmark.errors import UserError

Kind: TypeAlias = Literal["number", "time", "date", "category"]
Reader: TypeAlias = Callable[[pd.Series], pd.Series]

KINDS: tuple[Kind, ...] = ("number", "time", "date", "category")
MISSING = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "–", ".", "?"}
DECIMAL_POINT, DECIMAL_COMMA = ".", ","
EPOCH = pd.Timestamp(0, unit="s", tz="UTC")
HOW_TO_MEND = {
    "number": "Write its numbers with a decimal point, and no separator of thousands",
    "date": "Write its dates as 2024-01-31",
}


class Cells(NamedTuple):
    values: pd.Series
    """Floats, which are seconds for times and dates, or else texts. An empty cell is NaN."""
    kind: Kind
    form: str = ""
    """The decimal mark or the format of the dates."""


def parsed(column: pd.Series, kinds: tuple[Kind, ...] = KINDS, usual_form: str = "") -> Cells:
    """A column as the first of these kinds that most of its cells are. The others are refused."""
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype) and "category" in kinds
    if kinds == ("category",) or is_categorical:
        return Cells(as_names(column), "category")
    if (cells := already_typed(column)) and cells.kind in kinds:
        refuse_first(np.isinf(cells.values), column, "a finite number")
        return cells
    codes, distinct = pd.factorize(column)
    texts = pd.Series(distinct.astype(str)).str.strip()
    texts = texts[~texts.str.lower().isin(MISSING)]

    def by_row(values: pd.Series) -> pd.Series:
        return values.reindex(codes).set_axis(column.index)

    is_given = np.isin(codes, texts.index)
    for kind in (each for each in kinds if each != "category"):
        readings = {}
        for form, reader in readers(kind, texts, usual_form):
            readings[form] = by_row(reader(texts).astype(float))
            if form == DECIMAL_POINT and np.isfinite(readings[form][is_given]).all():
                break
        counts = {form: int(np.isfinite(values).sum()) for form, values in readings.items()}
        if 2 * max(counts.values()) >= is_given.sum() or kind == kinds[-1]:
            best = {form: readings[form] for form in counts if counts[form] == max(counts.values())}
            form = usual_form if usual_form in best else next(iter(best))
            refuse_first(is_given & ~np.isfinite(best[form]), column, f"a {kind}")
            if form != usual_form:
                refuse_ambiguous(list(best.values()), column, kind)
            return Cells(best[form], kind, form)
    has_short_year = by_row(texts.str.fullmatch(r"\d\d?([/.-])\d\d?[/.-]\d\d")).eq(True)
    refuse_first(has_short_year, column, f"a clear date. {HOW_TO_MEND['date']}")
    return Cells(as_names(column), "category")


def already_typed(column: pd.Series) -> Cells | None:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return Cells(as_date(column, "ISO8601"), "date")
    if column.dtype.kind == "m":
        return Cells(column.dt.total_seconds(), "time")
    return Cells(column.astype(float), "number") if column.dtype.kind in "iuf" else None


def as_names(column: pd.Series) -> pd.Series:
    """Texts. Only an empty cell is missing, since NA may be Namibia."""
    codes, distinct = pd.factorize(column)
    whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in distinct)
    names = pd.Series([normalize("NFC", str(each)).strip() or None for each in whole], dtype=object)
    return names.reindex(codes).set_axis(column.index)


def lookalikes(names: Iterable[str]) -> tuple[str, str] | None:
    """Two names that differ only in case, spaces or punctuation, and so may be meant as one."""
    seen: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"(?<!\d)\W|\W(?!\d)", "", normalize("NFKC", name).casefold())
        if seen.setdefault(plain, name) != name:
            return seen[plain], name
    return None


def readers(kind: Kind, texts: pd.Series, usual_form: str) -> Iterator[tuple[str, Reader]]:
    """The ways in which texts of a kind may be written."""
    if kind == "number":
        yield DECIMAL_POINT, partial(pd.to_numeric, errors="coerce")
        yield "1,000.5", partial(as_number, mark=".", separators=", '\u00a0\u202f")
        yield DECIMAL_COMMA, partial(as_number, mark=",", separators=". '\u00a0\u202f")
    elif kind == "time":
        yield "", as_time
    else:
        for form in dict.fromkeys(filter(None, ["ISO8601", usual_form, *guessed_forms(texts)])):
            yield form, partial(as_date, form=form)


def as_number(texts: pd.Series, mark: str, separators: str) -> pd.Series:
    texts = texts.str.replace("−", "-")
    whole = rf"(\d*|[1-9]\d{{0,2}}([{separators}]\d{{3}})+)"
    fits = texts.str.fullmatch(rf"[-+]?{whole}({re.escape(mark)}\d*)?([eE][-+]?\d+)?")
    plain = texts.str.replace(f"[{separators}]", "", regex=True).str.replace(mark, ".")
    return pd.to_numeric(plain.where(fits), errors="coerce")


def as_time(texts: pd.Series) -> pd.Series:
    parts = texts.str.extract(r"^(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$").astype(float)
    return 3600 * parts[0] + 60 * parts[1] + parts[2].fillna(0)


def guessed_forms(texts: pd.Series) -> list[str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas says when a date can be read in one way only
        forms = [
            guess_datetime_format(each, first) for each in texts[:5] for first in (False, True)
        ]
    return [form for form in forms if form and "%Y" in form and not re.match("%Y.?%d", form)]


def as_date(values: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(values, format=form, utc=True, errors="coerce")
    return (dates - EPOCH).dt.total_seconds()


def refuse_first(is_bad: pd.Series, column: pd.Series, wanted: str) -> None:
    if is_bad.any():
        raise UserError(f"{place_of(is_bad, column)}, which is not {wanted}.")


def refuse_ambiguous(readings: list[pd.Series], column: pd.Series, kind: Kind) -> None:
    for other in readings[1:]:
        if (differs := (other != readings[0]) & other.notna()).any():
            problem = f"{place_of(differs, column)}, which can be read in two ways."
            raise UserError(f"{problem} {HOW_TO_MEND[kind]}.")


def place_of(is_meant: pd.Series, column: pd.Series) -> str:
    first = int(np.argmax(is_meant))
    return f"Row {column.index[first]} of {column.name!r} holds {str(column.iloc[first])[:60]!r}"
