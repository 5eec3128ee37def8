"""Nothing of a user's leaks, mixes with another command's results, or is overwritten."""

import csv
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from support import NPSUITE, Checkout, write

import npsuite

pytestmark = pytest.mark.slow

TWO_AT_ONCE = Path(__file__).with_name("two_at_once.csv")
COLUMNS = ["--group", "g", "--x", "x", "--budget", "smoke"]
COMPARE = ["compare", "t.csv", *COLUMNS, "--methods", "context_mean"]


def test_two_comparisons_at_once_each_show_their_own_scores(folder):
    shutil.copy(TWO_AT_ONCE, "t.csv")

    def started(y):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*NPSUITE, *COMPARE, "--y", y], **pipes)

    with started("a") as first:
        while not Path("plugins/experiments/t.yaml").exists():
            assert first.poll() is None
            time.sleep(0.01)
        with started("b") as second:
            outputs = {"a": first.communicate()[0], "b": second.communicate()[0]}
    spreads = pd.read_csv("t.csv").groupby("g")[["a", "b"]].std().mean()
    for y, output in outputs.items():
        assert f"**{y} from x, by g**" in output
        (row,) = (line.split("|") for line in output.splitlines() if "| Context mean" in line)
        assert float(row[2].split()[0].replace(",", "")) == pytest.approx(spreads[y], rel=0.6)
    assert spreads.b > 10 * spreads.a


def test_a_users_table_is_published_only_when_it_is_named(checkout):
    shutil.copy(TWO_AT_ONCE, checkout.root / "t.csv")
    checkout.npsuite(*COMPARE, "--y", "a")
    options = ["--config", "budget=smoke", "seeds=1", "methods=context_mean"]
    published = checkout.root / "results/published"

    def is_leaked():
        return any(b"Patient" in path.read_bytes() for path in published.rglob("*.csv"))

    checkout.snakemake("table1", *options)
    assert "Published moenp_table1" in checkout.snakemake("publish", *options)
    assert not is_leaked()
    assert "Published t," in checkout.snakemake("t", "publish", *options)
    assert is_leaked()


def test_a_group_named_like_a_formula_stays_text(folder):
    table = pd.read_csv(TWO_AT_ONCE).rename(columns={"a": "@a"})
    table.assign(g=table.g.str.replace("Patient ", "=1+")).to_csv("t.csv", index=False)
    Checkout(folder).npsuite(*COMPARE, "--y", "@a")
    texts = [path.read_text().splitlines() for path in folder.glob("results/**/*.csv")]
    cells = {cell for lines in texts for row in csv.reader(lines) for cell in row}
    assert {"'=1+1", "'@a"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    assert "=1+1" in set(npsuite.results(by_task=True).held_out_task)


def test_export_replaces_its_own_files_but_not_an_edited_one(folder):
    user, table = Checkout(folder), folder / "paper/moenp_table1.tex"
    user.npsuite("export", "table1")
    user.npsuite("export", "table1", "--rename", "cnp=Plain")
    user.edit(table, "Plain", "By hand")
    before = {path: path.read_bytes() for path in table.parent.iterdir()}
    assert "has been edited since npsuite wrote it" in user.npsuite(
        "export", "table1", succeeds=False
    )
    assert {path: path.read_bytes() for path in table.parent.iterdir()} == before


def test_fit_and_predict_replace_no_file_of_the_users(folder):
    user = write(folder, {"data.csv": "mine", "t.csv": TWO_AT_ONCE.read_text()})
    fit = ["fit", "t.csv", *COLUMNS, "--y", "a", "--method", "context_mean", "--out"]
    assert "not replaced" in user.npsuite(*fit, "data.csv", succeeds=False)
    user.npsuite(*fit, "t.model")
    model = npsuite.load("t.model")
    model.save("t.model")
    with pytest.raises(npsuite.UserError, match="not replaced"):
        model.save("data.csv")
    refusal = user.npsuite("predict", "t.model", "t.csv", "--out", "data.csv", succeeds=False)
    assert "data.csv is not npsuite's file" in refusal
    assert (folder / "data.csv").read_text() == "mine"


def test_the_workflow_replaces_no_table_that_was_edited(folder):
    user, table = Checkout(folder), folder / "results/standard/moenp_table1.tex"
    words = ["make", "table1", "--config", "reuse=published"]
    user.npsuite(*words, "methods=cnp")
    user.edit(table, "CNP", "By hand")
    assert f"{table.name} has been edited" in user.npsuite(*words, "methods=np", succeeds=False)
    assert "By hand" in table.read_text()


@pytest.mark.parametrize("name", ["benchmark.py", "baselines/__init__.py"])
def test_a_file_that_hides_one_of_our_packages_is_named(folder, name):
    user = write(folder, {name: ""})
    refusal = user.call([sys.executable, "-c", "import npsuite"], succeeds=False)
    assert f"{folder / name} hides it. Rename" in refusal
