"""The forms in which numbers, times and dates are written. Each reads texts as floats, or NaN."""

import calendar
import re
import warnings
from collections.abc import Sequence
from typing import Literal, TypeAlias

import pandas as pd
from pandas.tseries.api import guess_datetime_format

Kind: TypeAlias = Literal["number", "time", "date", "category"]

POINT, COMMA, TIME, ISO, QUARTER, TEXT = ".", ",", "time", "ISO8601", "quarter", "text"
NAMED: dict[str, list[Sequence[str]]] = {
    "month": [calendar.month_name[1:], calendar.month_abbr[1:]],
    "weekday": [calendar.day_name[:], calendar.day_abbr[:]],
}
NUMBERS = [POINT, COMMA, *NAMED]
OPTIONS = {"number": POINT, "decimal-comma": COMMA, TEXT: TEXT}
"""What `--read` takes, besides the format of a date."""
YEAR = r"(1[89]|2[01])\d\d"
LIKE_NUMBERS = {"%Y%m%d": rf"{YEAR}\d{{4}}", "%Y%m": rf"{YEAR}\d\d", "%m.%Y": rf"\d\d?\.{YEAR}"}
DAYS = [
    f"{first}{mark}{second}{mark}%Y"
    for mark in "/.-"
    for first, second in (("%d", "%m"), ("%m", "%d"))
]
DATES = [ISO, QUARTER, "%b %Y", "%B %Y", "%b-%Y", "%m/%Y", "%m-%Y", "%d %b %Y", "%d %B %Y"]
DATES += [day + hour for day in DAYS for hour in ("", " %I:%M %p", " %I:%M:%S %p")]
CURRENCY = "[$€£¥₹]?"
EPOCH = pd.Timestamp(0, unit="s", tz="UTC")


def kind_of(form: str) -> Kind:
    return "number" if form in NUMBERS else "time" if form == TIME else "date"


def read_as(form: str, texts: pd.Series, any_prefix: bool = False) -> pd.Series:
    """Times and dates become seconds, and months and weekdays their numbers."""
    if form in NAMED:
        places = {name.lower(): n for names in NAMED[form] for n, name in enumerate(names, 1)}
        return texts.str.lower().map(places).astype(float)
    if form in (POINT, COMMA):
        return as_number(texts, form, r"[^\W\d]+[ _#]?" if any_prefix else CURRENCY)
    if form == TIME:
        return as_time(texts)
    if form == QUARTER:
        texts = texts.str.replace(r"(?i)^Q([1-4])\W?(\d{4})$", r"\2Q\1", regex=True)
        year, quarter = (part for _, part in texts.str.extract(r"(?i)^(\d{4})\W?Q([1-4])$").items())
        return as_date(
            year + quarter.map({"1": "-01", "2": "-04", "3": "-07", "4": "-10"}).astype(object),
            "%Y-%m",
        )
    return as_date(texts.where(texts.str.fullmatch(LIKE_NUMBERS.get(form, ".*"))), form)


def as_number(texts: pd.Series, mark: str, prefix: str) -> pd.Series:
    """Numbers may have separators of thousands, and a currency or a unit if all have the same."""
    separators = f"[{COMMA if mark == POINT else POINT} '\u2019\u00a0\u202f]"
    whole = rf"(?:[1-9]\d{{0,2}}(?:{separators}\d{{3}})+|\d*)"
    number = rf"[-+−]?(?=[{mark}]?\d){whole}(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    pattern = re.compile(
        rf"([-−]?)({prefix}|{CURRENCY}) ?({number})\s?([%°$€£¥₹]?[^\W\d]*(?:/[^\W\d]+)?)"
    )
    matches = [pattern.fullmatch(text) for text in texts]
    units = pd.Series([match and (match[2], match[4]) for match in matches], dtype=object)
    usual, dropped = next(iter(units.value_counts().index), None), re.compile(separators)

    def value(match: re.Match[str]) -> float:
        plain = dropped.sub("", match[3]).replace(mark, ".").replace("−", "-")
        return -float(plain) if match[1] else float(plain)

    found = [
        value(m) if m and unit == usual else None for m, unit in zip(matches, units, strict=True)
    ]
    return pd.Series(found, texts.index, float)


def as_time(texts: pd.Series) -> pd.Series:
    parts = texts.str.extract(
        r"(?i)^(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s?(?:([ap])\.?m\.?)?$"
    )
    hours, minutes, seconds = (parts[place].astype(float) for place in range(3))
    hours = hours.where(
        parts[3].isna(), hours.where(hours <= 12) % 12 + 12 * parts[3].isin(["p", "P"])
    )
    return 3600 * hours + 60 * minutes + seconds.fillna(0)


def as_date(values: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(values, format=form, utc=True, errors="coerce")
    return (dates - EPOCH).dt.total_seconds()


def date_forms(texts: pd.Series) -> list[str]:
    """The usual ones, and those that pandas sees in these texts. Each has a year of four digits."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas says when a date can be read in one way only
        seen = {guess_datetime_format(each, first) for each in texts for first in (False, True)}
    forms = [form for form in seen if form and "%Y" in form and not re.match("%Y.?%d", form)]
    # pandas takes the AM of midnight for a literal, and May for a whole name.
    forms = [re.sub(r"%H(.*)[AP]M", r"%I\1%p", form) for form in forms]
    return list(dict.fromkeys([*DATES, *sorted(forms), *(f.replace("%B", "%b") for f in forms)]))
