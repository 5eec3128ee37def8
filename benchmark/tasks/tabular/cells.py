"""What the cells of a column mean: numbers, times of day, dates or categories.

A column has the form in which all of its cells can be read. If two forms give different values,
the file's own decimal mark settles it, then the form that a model remembers, and else the user.
"""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from benchmark.errors import UserError
from benchmark.tasks.tabular import forms
from benchmark.tasks.tabular.forms import COMMA, LIKE_NUMBERS, POINT, TEXT, Kind, kind_of, read_as

KINDS: tuple[Kind, ...] = ("number", "time", "date", "category")
MISSING = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "–", ".", "?"}
SAMPLE = 60  # texts, on which a form is tried first


class Cells(NamedTuple):
    values: pd.Series
    """Floats, which are seconds for times and dates, or else texts. An empty cell is NaN."""
    kind: Kind
    form: str = ""
    """The decimal mark or the format of the dates, if the cells or their file show it."""


def parsed(
    column: pd.Series, kinds: tuple[Kind, ...] = KINDS, remembered: str = "", told: str = ""
) -> Cells:
    """A column as one of these kinds. `told` is the user's word for its form.

    The column's `attrs` may hold the `separator` and the `decimal` mark of its file.
    """
    told = forms.OPTIONS.get(told, told)
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype) and not told
    if kinds == ("category",) or ("category" in kinds and (is_categorical or told == TEXT)):
        return Cells(as_names(column), "category")
    codes, distinct = pd.factorize(column)
    may_be_dates = "date" in kinds and (
        kind_of(told) == "date" if told else are_like_dates(distinct)
    )
    if (cells := already_typed(column)) and cells.kind in kinds and not may_be_dates:
        refuse_first(np.isinf(cells.values), column, "a finite number")
        return cells
    if (texts := given_texts(distinct)).empty:
        return Cells(pd.Series(np.nan, column.index), kinds[0])

    def by_row(values: pd.Series) -> pd.Series:
        return values.reindex(codes).set_axis(column.index)

    readings = readings_of(texts, kinds, remembered, told)
    form = max(readings, key=lambda each: np.isfinite(readings[each]).sum())
    is_read = np.isfinite(readings[form])
    if "category" in kinds and not told and is_read.mean() < 0.5:
        return Cells(as_names(column), "category")
    refuse_first(by_row(~is_read).eq(True), column, f"a {kind_of(form)}")
    whole = {k: by_row(values) for k, values in readings.items() if np.isfinite(values).all()}
    form = settled(whole, texts, column, remembered)
    is_shown = form == column.attrs.get("decimal") or len(whole) == 1 or kind_of(form) != "number"
    return Cells(whole[form], kind_of(form), form if is_shown else "")


def given_texts(distinct: Iterable[Any]) -> pd.Series:
    texts = pd.Series([as_text(each).strip() for each in distinct], dtype=object)
    return texts[~texts.str.lower().isin(MISSING)]


def readings_of(
    texts: pd.Series, kinds: tuple[Kind, ...], remembered: str, told: str
) -> dict[str, pd.Series]:
    """The texts in each form that reads a sample of them best."""
    sample = texts[:: 1 + len(texts) // SAMPLE]
    any_prefix = bool(told) or "category" not in kinds

    def best(candidates: list[str]) -> tuple[int, list[str]]:
        allowed = [form for form in candidates if told or kind_of(form) in kinds]
        counts = {form: read_as(form, sample, any_prefix).count() for form in allowed}
        most = max(counts.values(), default=-1)
        return most, [form for form in counts if counts[form] == most]

    count, chosen = best([told] if told else [*forms.NUMBERS, forms.TIME, *LIKE_NUMBERS])
    if count < len(sample) and "date" in kinds and not told:
        others = [*filter(None, [remembered]), *forms.date_forms(sample)]
        chosen = best([*chosen, *others])[1]
    return {form: read_as(form, texts, any_prefix) for form in chosen}


def settled(
    readings: Mapping[str, pd.Series], texts: pd.Series, column: pd.Series, remembered: str
) -> str:
    """The form to take, of those that read every cell."""
    first, *others = readings
    mark, separator = column.attrs.get("decimal", ""), column.attrs.get("separator")
    if not (rivals := [form for form in others if not readings[form].equals(readings[first])]):
        return mark if mark in readings else first
    choices: list[str] = [remembered, "%Y%m%d"]
    if {first, *rivals} == {POINT, COMMA}:  # as for 1.120
        plain = "" if texts.str.contains(",").any() else POINT
        has_fixed_decimals = separator != ";" and bool(texts.str.contains(r"\.").all())
        choices = [mark, plain * (separator == ","), remembered, plain * has_fixed_decimals]
    if form := next((each for each in choices if each in readings), None):
        return form
    rival = next((form for form in rivals if kind_of(form) != "number"), rivals[0])
    differs = readings[first].ne(readings[rival]) & readings[first].notna()
    words = {form: word for word, form in forms.OPTIONS.items()}
    values = {
        form: shown(readings[form][differs.to_numpy()].iloc[0], form) for form in (first, rival)
    }
    ways = [
        f"{value} ({option(column.name, words.get(form, form))})" for form, value in values.items()
    ]
    raise UserError(
        f"{place_of(differs, column)}, which can be read in two ways: as {' or as '.join(ways)}."
    )


def shown(value: float, form: str) -> str:
    return (
        f"{pd.Timestamp(value, unit='s'):%-d %B %Y}" if kind_of(form) == "date" else f"{value:.12g}"
    )


def option(name: object, word: str) -> str:
    return f'--read "{name}={word}"'


def decimal_mark(columns: Iterable[Iterable[Any]]) -> str:
    """The one that some of a file's columns must have, if none must have the other."""
    found = set()
    for texts in (given_texts(set(column)) for column in columns):
        marks = [mark for mark in (POINT, COMMA) if read_as(mark, texts).notna().all()]
        found |= set(marks) if len(marks) == 1 else set()
    return found.pop() if len(found) == 1 else ""


def are_like_dates(distinct: Any) -> bool:
    """Whether typed whole numbers may be dates, as 20240131 is."""
    is_number = len(distinct) and isinstance(distinct[0], Real) and distinct.dtype.kind in "iuf"
    return bool(is_number) and all(
        re.fullmatch(rf"{forms.YEAR}\d\d(\d\d)?", as_text(v)) for v in distinct
    )


def already_typed(column: pd.Series) -> Cells | None:
    if column.dtype == object:  # as a spreadsheet's is
        column = column.mask(column.isin(MISSING)).infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return Cells(forms.as_date(column, forms.ISO), "date")
    if column.dtype.kind == "m":
        return Cells(column.dt.total_seconds(), "time")
    return Cells(column.astype(float), "number") if column.dtype.kind in "iuf" else None


def as_text(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_names(column: pd.Series) -> pd.Series:
    """Texts. Only an empty cell is missing, since NA may be Namibia."""
    codes, distinct = pd.factorize(column)
    names = pd.Series(
        [normalize("NFC", as_text(v)).strip() or None for v in distinct], dtype=object
    )
    return names.reindex(codes).set_axis(column.index)


def looks_ordered(names: Iterable[str]) -> bool:
    """Whether most of three or more categories hold a number, as "Week 10" and "1/2/24" do."""
    has_digits = [bool(re.search(r"\d", name)) for name in names]
    return len(has_digits) > 2 and np.mean(has_digits).item() > 0.5


def lookalikes(names: Iterable[str]) -> tuple[str, str] | None:
    """Two names that differ only in case, spaces or punctuation, and so may be meant as one."""
    seen: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"(?<!\d)\W|\W(?!\d)", "", normalize("NFKC", name).casefold())
        if seen.setdefault(plain, name) != name:
            return seen[plain], name
    return None


def refuse_first(is_bad: pd.Series, column: pd.Series, wanted: str) -> None:
    if is_bad.any():
        raise UserError(f"{place_of(is_bad, column)}, which is not {wanted}.")


def place_of(is_meant: pd.Series, column: pd.Series) -> str:
    first = int(np.argmax(is_meant))
    return f"Row {column.index[first]} of {column.name!r} holds {str(column.iloc[first])[:60]!r}"
