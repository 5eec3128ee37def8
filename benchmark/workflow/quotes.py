"""Published tables that the README and the docs quote, between a pair of comments."""

import re
from pathlib import Path

from benchmark.paths import PUBLISHED, RESULTS

QUOTE = re.compile(r"(<!-- quotes (\w+\.md) -->\n).*?(<!-- end of quote -->)", re.DOTALL)


def refreshed_pages() -> dict[Path, str]:
    """The pages of this folder whose quotes are out of date, as they should be."""

    def current(quote: re.Match[str]) -> str:
        table = RESULTS / PUBLISHED / quote[2]
        return f"{quote[1]}{table.read_text('utf-8')}{quote[3]}" if table.exists() else quote[0]

    pages = [*Path().glob("README.md"), *Path("docs").glob("*.md")]
    texts = {page: page.read_text("utf-8", "replace") for page in pages}
    return {page: new for page, text in texts.items() if (new := QUOTE.sub(current, text)) != text}
