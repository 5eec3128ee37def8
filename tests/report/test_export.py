"""From a finished table, or from one file of a method, to the files of a paper."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support import GUIDE_FILES, manifest_of, needs, write

from benchmark.cli.export import decimals_in, export, finished, inches_in, names_in
from benchmark.config import catalog
from benchmark.config.options import parse
from benchmark.config.references import entries_for
from benchmark.errors import UserError
from benchmark.paths import SOURCE_ROOT
from benchmark.report.excerpts import Excerpt
from benchmark.report.tables import Bold

pytestmark = pytest.mark.usefixtures("folder")

BLOCKS = re.findall(
    r"```(\w+)\n(.*?)```", (SOURCE_ROOT / "docs/guide/publish.md").read_text("utf-8"), re.DOTALL
)


def excerpt(rows=(), columns=(), names=(), decimals=()):
    return Excerpt(list(rows), list(columns), names_in(list(names)), decimals_in(list(decimals)))


def rows_of(target, **choices):
    return excerpt(**choices).table(finished(target, "standard")).rows


@needs("pdflatex", "pdftotext", "pdffonts")
@pytest.mark.slow
def test_a_new_method_gets_from_one_file_to_a_compiled_page(folder):
    method = "plugins/methods/ridge.py"
    user = write(folder, {method: GUIDE_FILES[method], "plugins/references.bib": BLOCKS[1][1]})
    smoke = {"make": ["budget=smoke", "seeds=1"], "export": ["--budget", "smoke"]}
    for line in BLOCKS[0][1].splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "npsuite":
            user.npsuite(*words, *smoke[words[0]])
        else:
            assert "Overfull" not in user.call(["bash", "-c", line])
    (page,) = folder.glob("paper/*.page.pdf")
    text = user.call(["pdftotext", "-layout", str(page), "-"])
    assert text.split("\f")[0].count("Ridge") == 2  # its row and its line, on the first page
    assert all(word in text for word in ("Table 1:", "Figure 1:", "Reptile", "Bertinetto"))
    (figure,) = set(folder.glob("paper/*.pdf")) - {page}
    assert set(re.findall("TrueType|Type 3", user.call(["pdffonts", str(figure)]))) == {"TrueType"}


def test_export_points_to_a_table_that_was_made_at_another_budget(folder, capsys):
    write(folder, {"results/smoke/moenp_table1.runs.json": ""})
    finished("table1", "standard")
    assert "add --budget smoke" in capsys.readouterr().out


def test_an_author_chooses_rows_columns_names_and_decimals():
    whole = {row["Method"]: row for row in rows_of("table1")}
    rows = rows_of(
        "table1",
        rows=["moe_np, CNP"],
        columns=["parameters,mse"],
        names=["MoE-NP=Ours & co", "mse=Error"],
        decimals=["2"],
    )
    assert [list(row) for row in rows] == [["Method", "Parameters", "Error"]] * 2
    assert [row["Method"] for row in rows] == ["Ours & co", "CNP"]
    assert rows[1]["Parameters"] == whole["CNP"]["Parameters"]
    mean, precise = (text.split()[0] for text in (rows[1]["Error"], whole["CNP"]["MSE ×10³"]))
    assert (len(mean), float(mean)) == (4, pytest.approx(float(precise), abs=0.0055))


def test_variants_and_headings_with_commas_can_be_chosen():
    choices = {"columns": ["OOD, episode 50"], "names": ["Point robot=Robot"]}
    rows = rows_of("moenp_fig7", rows=["Point robot", "oracle,pearl"], **choices)
    assert [list(row.values())[:2] for row in rows] == [["Robot", "Oracle"], ["Robot", "PEARL"]]
    assert list(rows[0])[2:] == ["OOD, episode 50"]


def test_leaving_out_a_rival_wins_no_bold():
    rows = rows_of("gp_benchmark", rows=["anp,cnp"])
    assert not any(isinstance(text, Bold) for row in rows for text in row.values())


@needs("pdfinfo")
def test_a_bare_table_and_a_narrow_figure_with_the_chosen_rows_alone():
    export("moenp_gate", "standard", excerpt(rows=["pearl"]), "8.255 cm", True, Path("my paper"))
    table, figure = (
        Path(f"my paper/moenp_gate{each}").read_text() for each in (".tex", ".figure.tex")
    )
    assert table.startswith(r"\begin{tabular}")
    assert table.endswith("\\end{tabular}\n")
    assert figure.startswith(r"\begin{figure}")
    size, text = (
        subprocess.run(command, capture_output=True, text=True, cwd="my paper").stdout
        for command in (["pdfinfo", "moenp_gate.pdf"], ["pdftotext", "moenp_gate.pdf", "-"])
    )
    assert re.search(r"Page size: +234 x", size)
    assert ("PEARL" in text, "MoE-NP" in text) == (True, False)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: rows_of("table1", rows=["cavai"]), "Did you mean 'cavia'"),
        (lambda: rows_of("table1", columns=["parameter"]), "Did you mean"),
        (lambda: rows_of("table1", names=["nobody=x"]), "Unknown name"),
        (lambda: rows_of("table1", names=["mse=Paper"]), "same name"),
        (lambda: rows_of("moenp_fig7", rows=["cheetah,oracle"]), "No row is of both"),
        (lambda: names_in(["cnp"]), "OLD=NEW"),
        (lambda: decimals_in(["-1"]), "Bad --decimals"),
        (lambda: inches_in("3em"), "Bad --width"),
        (lambda: inches_in("400"), "3 to 20 inches"),
        (lambda: finished("table1", "paper"), "has not been made at the"),
    ],
)
def test_a_bad_choice_is_named(attempt, message):
    with pytest.raises(UserError, match=message):
        attempt()


def test_a_plus_adds_rows_to_those_of_a_table_or_of_a_config_file(folder):
    def methods(config, *files):
        return [row.cell.method for row in manifest_of("atnp_fig3", parse(config, files)).rows]

    write(folder, {"listed.yaml": "methods: [np]", "added.yaml": "methods: +np"})
    assert methods({"methods": "+CNP, oracle"}) == ["atnp", "atnp", "oracle", "cnp"]
    assert methods({"methods": "+cnp"}, Path("listed.yaml")) == ["np", "cnp"]
    assert methods({"methods": "cnp"}, Path("added.yaml")) == ["cnp"]
    with pytest.raises(UserError, match="begins with"):
        parse({"methods": "np,+cnp"})


def test_every_method_and_data_set_has_a_source():
    ours = {"blind", "context_mean", "oracle", "random_policy", "random_search", "zero_action"}
    names = {*catalog.method_names(), *catalog.task_names()} - ours - {"own_table", "interpolation"}
    assert not [name for name in names if not entries_for([name])]
    assert re.findall(r"@\w+\{(\w+)", "".join(entries_for(["np"]))) == ["garnelo2018np"]


def test_a_users_references_are_read_as_windows_saves_them_or_else_refused(folder):
    (folder / "plugins").mkdir()
    path, entry = (
        folder / "plugins/references.bib",
        '@Misc{m,\n  Author="Jörg", KEYWORDS = "a; My-NP"\n}',
    )
    path.write_text(entry, "utf-8-sig", newline="\r\n")
    assert entries_for(["my_np"]) == [entry]
    path.write_text(entry, "utf-16")
    with pytest.raises(UserError, match="not UTF-8"):
        entries_for(["my_np"])


def test_a_row_is_chosen_by_its_method_although_another_has_its_name():
    (alone,) = rows_of("table1", rows=["np"])
    assert rows_of("table1", rows=["np"], names=["np=CNP"]) == [alone | {"Method": "CNP"}]
