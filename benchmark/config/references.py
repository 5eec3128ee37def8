"""The BibTeX entries of methods and data: ours, and those in the user's plugins/references.bib."""

import re
from collections.abc import Iterable
from pathlib import Path

from benchmark.errors import UserError, letters
from benchmark.paths import PACKAGE, PLUGINS

FILES = (PACKAGE / "references.bib", PLUGINS / "references.bib")
ENTRY_START = re.compile(r"^(?=[ \t]*@)", re.MULTILINE)
KEYWORDS = re.compile(r'\bkeywords\s*=\s*[{"]([^}"]*)', re.IGNORECASE)


def entries_for(names: Iterable[str]) -> list[str]:
    """Those whose keywords name any of these methods, tasks or experiments."""
    wanted = set(map(letters, names))
    texts = [text_of(path) for path in FILES if path.exists()]
    entries = [entry.strip() for text in texts for entry in ENTRY_START.split(text)[1:]]
    return [entry for entry in dict.fromkeys(entries) if wanted & keywords_of(entry)]


def text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text: see position {error.start}.") from None


def keywords_of(entry: str) -> set[str]:
    listed = ",".join(KEYWORDS.findall(entry))
    return set(filter(None, map(letters, re.split("[,;]", listed))))
