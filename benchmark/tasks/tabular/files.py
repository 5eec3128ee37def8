"""Reading and writing CSV, TSV, Parquet and xlsx. Rows are indexed by their numbers in the file."""

import csv
import io
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from benchmark.errors import UserError, letters

MAX_ROWS = 5_000_000
MAX_MEGABYTES = {".xlsx": 100, "": 1000}
SEPARATORS = ("\t", ";", "|", ",", " ")
ROWS_ABOVE_HEADER = 30  # such as a title, or comments
ROWS_AT_ONCE = 100_000
PARQUET, EXCEL = (".parquet", ".pq"), (".xlsx",)
OTHER_SPREADSHEETS = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers")
EXCEL_ROWS = 1_048_575


def read(path: Path, named: Collection[str], only_named: bool = False) -> pd.DataFrame:
    """A table whose header is the row that has most of these names. Text is kept as it was typed.

    With `only_named`, the other columns of a text file are kept empty, to save memory.
    """
    suffix, limit = path.suffix.lower(), MAX_MEGABYTES.get(path.suffix.lower(), MAX_MEGABYTES[""])
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if suffix in OTHER_SPREADSHEETS:
        raise UserError(f"{path} is of a kind that cannot be read. Save it as xlsx or as CSV.")
    if path.stat().st_size > limit * 10**6:
        raise UserError(f"{path} is larger than the limit of {limit:,} MB.")
    with explained(path):
        if suffix in PARQUET:
            return read_parquet(path)
        return read_excel(path, named) if suffix in EXCEL else read_text(path, named, only_named)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise UserError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8", or as xlsx.') from None
    except (ValueError, KeyError, csv.Error, zipfile.BadZipFile) as error:
        cause = str(error).rpartition("C error: ")[2].strip().rstrip(".")
        raise UserError(f"{path} cannot be read as a table: {cause}.") from None


def read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow.parquet import read_metadata

    refuse_too_long(read_metadata(path).num_rows)
    frame = pd.read_parquet(path)
    frame = frame.reset_index(drop=frame.index.names == [None])
    return frame.set_axis(frame.index + 1)


def read_excel(path: Path, named: Collection[str]) -> pd.DataFrame:
    sheet = pd.read_excel(path, header=None, dtype=object, na_filter=False, engine="openpyxl")
    rows = sheet.head(ROWS_ABOVE_HEADER).to_numpy().tolist()
    above = max(range(len(rows)), key=lambda place: likeness(rows[place], named), default=0)
    return under_header(sheet[above:], above)


def read_text(path: Path, named: Collection[str], only_named: bool) -> pd.DataFrame:
    separator, above = header_of(path, named)
    parts: list[pd.DataFrame] = []
    with pd.read_csv(
        path,
        sep=separator,
        skiprows=above,
        header=None,
        dtype=str,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        encoding="utf-8-sig",
        chunksize=ROWS_AT_ONCE,
    ) as chunks:
        for chunk in chunks:
            header = (parts[0] if parts else chunk).iloc[0]
            for place, name in header.items():
                if only_named and not matches([name], named):
                    chunk[place] = pd.Categorical.from_codes(chunk.index * 0, [name])
            parts.append(chunk)
            refuse_too_long(chunk.index[-1])
    return under_header(pd.concat(parts), above)


def header_of(path: Path, named: Collection[str]) -> tuple[str, int]:
    """The separator of a text file, and the number of lines above its header."""
    with path.open(encoding="utf-8-sig", newline=None) as file:
        lines = list(islice(file, ROWS_ABOVE_HEADER))
    if not any(map(str.strip, lines)):
        raise UserError(f"{path} is empty.")

    def likeness_at(choice: tuple[str, int]) -> tuple[int, bool, int]:
        (cells,) = csv.reader([lines[choice[1]]], delimiter=choice[0], skipinitialspace=True)
        # Spaces are everywhere, so they separate only if the names say so.
        return likeness(cells, named), choice[0] != " " and len(cells) > 1, -choice[1]

    return max(((each, n) for n in range(len(lines)) for each in SEPARATORS), key=likeness_at)


def likeness(cells: Iterable[Any], named: Collection[str]) -> int:
    return len(matches(cells, named))


def matches(cells: Iterable[Any], named: Collection[str]) -> set[str]:
    return set(map(letters, cells)) & set(map(letters, named))


def under_header(rows: pd.DataFrame, above: int) -> pd.DataFrame:
    if len(rows) < 2:
        raise ValueError("it has no rows under a header")
    body = rows[1:].set_axis([str(name) for name in rows.iloc[0]], axis="columns")
    return body.set_axis(range(above + 2, above + 1 + len(rows)))


def refuse_too_long(rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"The table has more rows than the limit of {MAX_ROWS:,}.")


def holds_text(path: Path) -> bool:
    return path.suffix.lower() not in PARQUET + EXCEL


def as_file(frame: pd.DataFrame, path: Path, separator: str, decimal: str) -> bytes:
    """The content of a file of the kind that its name says. No text in it can act as a formula."""
    suffix, content = path.suffix.lower(), io.BytesIO()
    if suffix in PARQUET:
        with explained(path):
            frame.apply(typed).to_parquet(content, index=False)
    elif suffix in EXCEL:
        write_excel(frame.apply(typed), content)
    else:
        inert = frame.apply(without_formulas).set_axis(
            without_formulas(frame.columns.to_series()), axis="columns"
        )
        own = {".tsv": "\t", ".csv": separator if separator in ";|" else ","}
        inert.to_csv(content, sep=own.get(suffix, separator), decimal=decimal, index=False)
    return content.getvalue()


def write_excel(frame: pd.DataFrame, content: io.BytesIO) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(frame) > EXCEL_ROWS:
        raise UserError(f"An xlsx file holds at most {EXCEL_ROWS:,} rows. Write CSV or Parquet.")
    try:
        with pd.ExcelWriter(content, engine="openpyxl") as writer:
            frame.to_excel(writer, index=False)
            for cell in (cell for row in writer.book.active for cell in row):
                if cell.data_type in (
                    "f",
                    "e",
                ):  # openpyxl takes "=1" and "#N/A" for more than text
                    cell.data_type = "s"
    except (IllegalCharacterError, ValueError) as error:
        raise UserError(f"xlsx cannot hold this table ({error}). Write CSV or Parquet.") from None


def is_text(column: pd.Series) -> bool:
    return column.dtype == object or isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype)


def typed(column: pd.Series) -> pd.Series:
    """A column of text as numbers, if that loses nothing: 007 stays as it is."""
    if not is_text(column):
        return column
    given = column.astype(object).mask(column == "").infer_objects()
    texts = given.dropna().astype(str)
    if texts.str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?").all():
        return pd.to_numeric(given)
    return given.astype("string") if is_text(given) else given


def without_formulas(column: pd.Series) -> pd.Series:
    """With an apostrophe before any text, other than a number, that a spreadsheet would run."""
    if not is_text(column):
        return column
    texts = column.astype("string").fillna("")
    is_formula = texts.str.match(r"[=+\-@\t\r]") & ~texts.str.fullmatch(
        r"[-+][\d.,]*([eE][-+]?\d+)?"
    )
    return texts.mask(is_formula, "'" + texts)
