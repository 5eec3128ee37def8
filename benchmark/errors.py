"""Mistakes that a user can mend, told in a line or two."""

import difflib
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache


class UserError(Exception):
    pass


class DataError(UserError):
    """A data set is missing or unusable. `needs` says so in a few words, and names no path."""

    def __init__(self, message: str, needs: str) -> None:
        super().__init__(message)
        self.needs = needs


@contextmanager
def reported() -> Iterator[None]:
    """End the process with a message, not a traceback, when the cause is outside the code."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"npsuite: {error}")


@cache
def warn(problem: str) -> None:
    """Print a problem that stops nothing, once in a process."""
    print(f"npsuite: {problem}", file=sys.stderr)


def refuse_newer(source: object, found: int, known: int) -> None:
    if found > known:
        raise UserError(f"{source} has format {found}; upgrade npsuite to read it.")


def choose(kind: str, given: object, valid: Collection[str]) -> str:
    """The valid name that was meant, whatever its case or punctuation: MoE-NP is moe_np."""
    if isinstance(given, str) and given in valid:
        return given
    for name in valid:
        if letters(name) == letters(given):
            return name
    raise unknown(kind, given, valid)


def unknown(kind: str, given: object, valid: Collection[str]) -> UserError:
    by_letters = {letters(name): name for name in valid}
    nearest = difflib.get_close_matches(letters(given), by_letters, n=1, cutoff=0.5)
    hint = f" Did you mean {by_letters[nearest[0]]!r}?" if nearest else ""
    return UserError(f"Unknown {kind} {given!r}.{hint}\nChoose from: {', '.join(valid)}.")


def letters(name: object) -> str:
    """A name without its case and punctuation."""
    return re.sub(r"[\s_-]", "", str(name).casefold())
