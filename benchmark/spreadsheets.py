"""Keeping text in a CSV file from being run as a spreadsheet's formula."""

import re
from typing import Any

FORMULA = re.compile(r"'*[=+\-@\t\r]")
NUMBER = re.compile(r"-(\d+\.?\d*(e[-+]?\d+)?|inf)")


def escaped(cell: Any) -> Any:
    """A cell, with an apostrophe before it if it would be a formula."""
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def unescaped(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and FORMULA.match(cell) else cell
