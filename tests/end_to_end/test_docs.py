"""The README and the manual: their size, their links and their commands."""

import re
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from support import GUIDE_FILES, write

from benchmark.paths import EXAMPLE_TABLE, SOURCE_ROOT
from benchmark.report.quotes import QUOTE

README = SOURCE_ROOT / "README.md"
MANUAL = sorted(SOURCE_ROOT.glob("docs/**/*.md"))
SMOKE = {"make": ["budget=smoke", "seeds=1", "--dry-run"], "check": [], "list": [], "predict": []}


def words_in(page):
    """Without what is generated, and without the addresses of links."""
    text = re.sub(r"\]\([^)]*\)", "", QUOTE.sub("", page.read_text("utf-8")))
    return 0 if text.startswith("<!-- Written by") else len(re.findall(r"\S*\w\S*", text))


def test_the_readme_and_the_manual_are_short():
    assert words_in(README) <= 1000
    assert sum(map(words_in, MANUAL)) <= 12_000


@pytest.mark.parametrize("page", [*SOURCE_ROOT.glob("*.md"), *MANUAL], ids=lambda page: page.name)
def test_no_link_is_broken(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.slow
def test_the_generated_pages_are_up_to_date():
    command = [sys.executable, SOURCE_ROOT / ".ci/reference", "--check"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/guide/reproduce.md", "docs/guide/own-data.md"])
def test_a_pages_commands_run(folder, page):
    """At the smoke budget, and the workflow's as dry runs. Other tests run the other guides."""
    method = "plugins/methods/ridge.py"
    user = write(folder, {method: GUIDE_FILES[method]})
    shutil.copy(EXAMPLE_TABLE, folder)
    rows = pd.read_csv(EXAMPLE_TABLE, sep="\t").head(12)
    rows.assign(lifeExp=rows.lifeExp.where(rows.year != 1977)).to_csv("new.csv", index=False)
    blocks = re.findall(r"```sh\n(.*?)```", (SOURCE_ROOT / page).read_text("utf-8"), re.DOTALL)
    for line in "".join(blocks).splitlines():
        _, command, *words = shlex.split(line, comments=True)
        more = SMOKE.get(command, ["--budget", "smoke"] * (command != "export"))
        more = ["--config"] * (command == "make" and "--config" not in words) + more
        quick = ["--methods", "context_mean"] * (command in ("compare", "cost"))
        output = user.npsuite(command, *words, *more, *quick)
        if command == "compare":
            assert (
                len(re.sub(r".*\r", "", output).splitlines()) + 8 <= 40
            )  # the other methods' rows
    if "own-data" in page:
        assert pd.read_csv("filled.csv").lifeExp_mean[5] == pytest.approx(rows.lifeExp[5], abs=1.5)
