"""Tables as LaTeX sets them, in a paper of one column and in one of two."""

import re
import subprocess
from collections import defaultdict

import pytest
from support import AWKWARD, needs

from benchmark.config.references import FILES
from benchmark.paths import SHIPPED
from benchmark.report import latex
from benchmark.report.tables import Bold, Table

pytestmark = [needs("pdflatex", "pdftotext"), pytest.mark.slow]

LAYOUTS = {
    "neurips": r"\documentclass{article}\usepackage[text={5.5in,9in}]{geometry}",
    "two columns": r"\documentclass[twocolumn]{article}\usepackage[text={6.75in,9in}]{geometry}",
}


def compiled(folder, parts, layout="neurips"):
    """The log of a document with each part on a page of its own."""
    preamble = LAYOUTS[layout] + r"\usepackage{booktabs,adjustbox}\begin{document}"
    text = "\n".join([preamble, *(part + r"\clearpage" for part in parts), r"\end{document}"])
    (folder / "paper.tex").write_text(text)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, input=b""
    )
    assert done.returncode == 0, done.stdout
    return done.stdout.decode(errors="replace")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_shipped_table_fits(folder, layout):
    tables = [path.read_text("utf-8") for path in SHIPPED.glob("*.tex")]
    assert all(r"\label{tab:" in table for table in tables)
    captions = [line for table in tables for line in table.splitlines() if r"\caption" in line]
    assert max(len(line.partition("]{")[2]) for line in captions) < 260
    assert not re.findall("Overfull.*|Float too large.*|multiply", compiled(folder, tables, layout))


def test_users_text_is_printed_as_it_is(folder):
    rows = [{"Method": "[x]"}, {"Method": "*y"}, {"Method": AWKWARD}]
    compiled(folder, [latex.floating(Table("größe", AWKWARD, rows, f"{AWKWARD}\nend", AWKWARD))])
    text = subprocess.run(["pdftotext", "paper.pdf", "-"], capture_output=True, text=True).stdout
    assert "[x]" in text
    assert "*y" in text
    assert text.count(r"\input{x}") == 3


def test_scientific_signs_compile(folder):
    compiled(folder, [latex.floating(Table("t", "Signs", [{"CO₂": "Δ ≈ 3 m⁻¹"}], ""))])
    assert latex.text("CO₂ m⁻¹") == "CO$_2$ m$^-$$^1$"


def test_decimal_points_are_aligned(folder):
    texts = ["1.5 ± 0.2", Bold("−1,625.25 ± 1,593.6"), "8.125", "–", "−12.0 ± 22.45"]
    marked = latex.tabular(Table("t", "", [{"Score": text} for text in texts], ""))
    # pdftotext places whole words, so each point gets one of its own, which takes no room.
    compiled(folder, [marked.replace(".", r"\rlap{\raisebox{6pt}{\tiny x}}.")])
    boxes = subprocess.run(["pdftotext", "-bbox", "paper.pdf", "-"], capture_output=True, text=True)
    places = defaultdict(int)
    for x in re.findall(r'xMin="([\d.]+)"[^>]*>x<', boxes.stdout):
        places[round(float(x))] += 1
    assert [count for _, count in sorted(places.items())] == [4, 3]


def test_every_reference_is_sound_bibtex(folder):
    (folder / "all.bib").write_bytes(FILES[0].read_bytes())
    compiled(folder, [r"\nocite{*}\bibliographystyle{plain}\bibliography{all}"])
    done = subprocess.run(["bibtex", "paper"], capture_output=True, text=True)
    assert (done.returncode, "Warning" in done.stdout) == (0, False), done.stdout
