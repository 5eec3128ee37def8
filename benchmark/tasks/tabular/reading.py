"""Reading CSV, TSV, Parquet and xlsx. Rows are indexed by their numbers in the file."""

import csv
import io
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
from bs4 import UnicodeDammit

from benchmark.errors import UserError, letters
from benchmark.tasks.tabular.cells import decimal_mark

MAX_ROWS = 5_000_000
MAX_MEGABYTES = {".xlsx": 100, "": 1000}
SEPARATORS = ("\t", ";", "|", ",", " ")
ROWS_ABOVE_HEADER = 30  # such as a title, or comments
ROWS_AT_ONCE = 100_000
ROWS_FOR_THE_MARK = 1000
PARQUET, EXCEL = (".parquet", ".pq"), (".xlsx",)
OTHER_SPREADSHEETS = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers")


def read(path: Path, named: Collection[str], only_named: bool = False) -> pd.DataFrame:
    """A table whose header is the row that has most of these names. Text is kept as it was typed.

    With `only_named`, the other columns of a text file are kept empty, to save memory. The `attrs`
    of a text file's table hold its `separator`, its `decimal` mark and its `encoding`.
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
    except (ValueError, KeyError, OSError, SyntaxError, csv.Error, zipfile.BadZipFile) as error:
        raise UserError(
            f"{path} cannot be read as a table: {str(error).strip().rstrip('.')}."
        ) from None


def read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow.parquet import read_metadata

    refuse_too_long(read_metadata(path).num_rows)
    frame = pd.read_parquet(path, dtype_backend="numpy_nullable")  # a gap makes no integer a float
    frame = frame.reset_index(drop=frame.index.names == [None])
    return frame.set_axis(frame.index + 1)


def read_excel(path: Path, named: Collection[str]) -> pd.DataFrame:
    """The sheet that has the columns. A cell that is merged over several rows is in each."""
    import openpyxl

    with pd.ExcelFile(path, engine="openpyxl") as book:
        tops = book.parse(None, header=None, nrows=ROWS_ABOVE_HEADER, dtype=object, na_filter=False)
        headers = {
            (name, n): row for name, top in tops.items() for n, row in enumerate(top.to_numpy())
        }
        name, above = max(headers, key=lambda at: len(matches(headers[at], named)), default=(0, 0))
        sheet = book.parse(name, header=None, dtype=object, na_filter=False)
    if sheet[above + 1 :].eq("").any(axis=None):
        for cells in openpyxl.load_workbook(path)[name].merged_cells.ranges:
            left, top, _, bottom = cells.bounds
            if above + 1 < top <= len(sheet) and left <= sheet.shape[1]:
                sheet.iloc[top:bottom, left - 1] = sheet.iloc[top - 1, left - 1]
    if len(sheet) < above + 2:
        raise ValueError("it has no rows under a header")
    body = sheet[above + 1 :].set_axis(list(map(str, sheet.iloc[above])), axis="columns")
    return body.set_axis(body.index + 1)


def read_text(path: Path, named: Collection[str], only_named: bool) -> pd.DataFrame:
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    lines = io.StringIO(decoded.unicode_markup, newline="")
    separator, above = header_among(top := list(islice(lines, ROWS_ABOVE_HEADER)), named)
    rows = rows_in(chain(top[above:], lines), separator, above, f'{separator} "' in top[above])
    _, header = next(rows)
    parts, mark = list[pd.DataFrame](), ""
    while numbered := dict(islice(rows, ROWS_AT_ONCE)):
        part = pd.DataFrame(numbered.values(), numbered.keys(), dtype=object)
        if not parts:
            mark = decimal_mark(column for _, column in part[:ROWS_FOR_THE_MARK].items())
        for place, name in enumerate(header):
            if only_named and not matches([name], named):
                part[place] = pd.Categorical.from_codes(part.index * 0, [""])
        parts.append(part)
        refuse_too_long(sum(map(len, parts)))
    if not parts:
        raise ValueError("it has no rows under a header")
    frame = pd.concat(parts).set_axis(header, axis="columns")
    frame.attrs = {"separator": separator, "decimal": mark, "encoding": decoded.original_encoding}
    return frame


def rows_in(
    lines: Iterable[str], separator: str, above: int, is_padded: bool
) -> Iterator[tuple[int, list[str]]]:
    """The header and then each row, all of one width, with the numbers of their lines."""
    is_spaced = separator == " "
    reader = csv.reader(
        map(str.strip, lines) if is_spaced else lines,
        delimiter=separator,
        skipinitialspace=is_spaced or is_padded,
    )
    rows = ((above + reader.line_num - "".join(row).count("\n"), row) for row in reader)
    (_, header), first = next(rows), list(islice(rows, 2))
    # R writes the rows' names first, with no heading.
    names = {row[0] for _, row in first if len(row) == len(header) + 1 and row[-1]}
    header = [""] * (len(names) == len(first)) + header
    yield above + 1, header
    for line, row in chain(first, rows):
        if (
            any("\n" in cell and cell.count(separator) >= len(header) - 1 for cell in row)
            and not is_spaced
        ):
            raise ValueError(f'the quote (") in line {line} runs on into the rows below it')
        if any(row[len(header) :]) or (is_spaced and 0 < len(row) < len(header)):
            raise ValueError(f"line {line} has {len(row)} cells, and the header {len(header)}")
        yield line, (row + [""] * len(header))[: len(header)]


def header_among(lines: list[str], named: Collection[str]) -> tuple[str, int]:
    """The separator of a text file, and the number of lines above its header."""
    if not any(map(str.strip, lines)):
        raise ValueError("it is empty")

    def likeness_at(choice: tuple[str, int]) -> tuple[int, bool, int]:
        (cells,) = csv.reader([lines[choice[1]]], delimiter=choice[0], skipinitialspace=True)
        # Spaces are everywhere, so they separate only if the names say so.
        return len(matches(cells, named)), choice[0] != " " and len(cells) > 1, -choice[1]

    return max(((each, n) for n in range(len(lines)) for each in SEPARATORS), key=likeness_at)


def matches(cells: Iterable[Any], named: Collection[str]) -> set[str]:
    return set(map(letters, cells)) & set(map(letters, named))


def refuse_too_long(rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"The table has more rows than the limit of {MAX_ROWS:,}.")
