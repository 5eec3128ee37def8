"""The contract tests, which `npsuite check` runs on a user's file and pytest runs on ours."""

from collections.abc import Callable
from types import ModuleType
from typing import Any


class NotApplicableError(Exception):
    pass


def checks_in(module: ModuleType) -> dict[str, Callable[[Any], None]]:
    """A module's functions named `check_…`, by the rest of their names."""
    found = {name: value for name, value in vars(module).items() if name.startswith("check_")}
    return {name.removeprefix("check_").replace("_", " "): check for name, check in found.items()}
