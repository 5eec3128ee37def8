"""Writing a user's table back, with each of their cells as it was."""

import io
from pathlib import Path

import pandas as pd

from benchmark.errors import UserError
from benchmark.tasks.tabular.reading import EXCEL, PARQUET, explained

EXCEL_ROWS = 1_048_575


def as_file(frame: pd.DataFrame, path: Path, decimal: str = ".") -> bytes:
    """The content of a file of the kind that its name says. No text in it can act as a formula."""
    suffix, content, separator = path.suffix.lower(), io.BytesIO(), frame.attrs.get("separator")
    # Excel needs a byte-order mark to see that a file which it saved has become UTF-8.
    encoding = "utf-8" if frame.attrs.get("encoding", "utf-8") == "utf-8" else "utf-8-sig"
    if suffix in PARQUET + EXCEL and separator:
        frame = frame.apply(typed)
    frame.attrs = {}
    if suffix in PARQUET:
        with explained(path):
            frame.apply(of_one_type).to_parquet(content, index=False)
    elif suffix in EXCEL:
        write_excel(frame, content)
    else:
        header = without_formulas(frame.columns.to_series())
        usual = {".tsv": "\t", ".csv": separator if separator in (";", "|") else ","}
        separator = usual.get(suffix, separator or ",")
        inert = frame.apply(without_formulas).set_axis(header, axis="columns")
        inert.to_csv(content, sep=separator, decimal=decimal, index=False, encoding=encoding)
    return content.getvalue()


def write_excel(frame: pd.DataFrame, content: io.BytesIO) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(frame) > EXCEL_ROWS:
        raise UserError(f"An xlsx file holds at most {EXCEL_ROWS:,} rows. Write CSV or Parquet.")
    try:
        with pd.ExcelWriter(content, engine="openpyxl") as writer:
            frame.to_excel(writer, index=False)
            for cell in (cell for row in writer.book.active for cell in row):
                # openpyxl takes "=1" and "#N/A" for more than text, and Excel keeps 15 digits.
                if cell.data_type in "fe" or (
                    isinstance(cell.value, int) and abs(cell.value) >= 1e15
                ):
                    cell.value, cell.data_type = str(cell.value), "s"
    except (IllegalCharacterError, ValueError) as error:
        raise UserError(f"xlsx cannot hold this table ({error}). Write CSV or Parquet.") from None


def is_text(column: pd.Series) -> bool:
    return column.dtype == object or isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype)


def typed(column: pd.Series) -> pd.Series:
    """A column of text as numbers, if each would be written as it is: 007 and 1.10 would not."""
    if not is_text(column):
        return column
    texts = column[column != ""].drop_duplicates()
    if not texts.str.fullmatch(r"-?\d{1,15}(\.\d+)?").all():
        return column
    numbers = {text: float(text) if "." in text else int(text) for text in texts}
    is_exact = all(repr(number) == text for text, number in numbers.items())
    return (
        column.map(numbers).convert_dtypes()
        if is_exact and len({*numbers.values()}) == len(texts)
        else column
    )


def of_one_type(column: pd.Series) -> pd.Series:
    if column.dtype != object:
        return column
    given = column.mask(column == "").infer_objects()
    return given.astype("string") if pd.api.types.infer_dtype(given).startswith("mixed") else given


def without_formulas(column: pd.Series) -> pd.Series:
    """With an apostrophe before any text that a spreadsheet would run. +44 20 and -5% it cannot."""
    if not is_text(column):
        return column
    texts = column.astype("string").fillna("")
    is_inert = texts.str.fullmatch(r"[-+][-\d .,%()]*([eE][-+]?\d+)?")
    return texts.mask(texts.str.match(r"[=+\-@\t\r]") & ~is_inert, "'" + texts)
