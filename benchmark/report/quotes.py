"""Published tables that the README and the docs quote, between a pair of comments."""

import re
from collections.abc import Mapping
from pathlib import Path

from benchmark.paths import PUBLISHED, RESULTS

QUOTE = re.compile(r"(<!-- quotes ([\w/]+\.md) -->\n).*?(<!-- end of quote -->)", re.DOTALL)


def refreshed_pages(pending: Mapping[Path, bytes]) -> dict[Path, str]:
    """The pages of this folder whose quotes are out of date, as they should be.

    `pending` holds published files that are about to be written.
    """

    def current(quote: re.Match[str]) -> str:
        table = RESULTS / PUBLISHED / quote[2]
        content = pending.get(table) or (table.exists() and table.read_bytes())
        return f"{quote[1]}{content.decode()}{quote[3]}" if content else quote[0]

    pages = [*Path().glob("README.md"), *Path("docs").rglob("*.md")]
    texts = {page: page.read_text("utf-8", "replace") for page in pages}
    return {page: new for page, text in texts.items() if (new := QUOTE.sub(current, text)) != text}
