"""Snakemake itself, on copies of the source at the smoke budget."""

import json
import re
import shutil

import pandas as pd
import pytest
from ruamel.yaml import YAML
from support import Checkout, jobs_in

pytestmark = pytest.mark.slow

TWO_METHODS = ["--config", "budget=smoke", "seeds=1", "methods=CNP, CAVIA"]
TABLE = "results/smoke/moenp_table1"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    made = Checkout.copy_to(tmp_path_factory.mktemp("original"))
    made.output = made.snakemake("--cores", "2", "table1", *TWO_METHODS)
    return made


@pytest.fixture
def made(original, tmp_path):
    """A checkout in which a table of two methods has been made."""
    return Checkout(shutil.copytree(original.root, tmp_path / "made", symlinks=True))


def contents(paths):
    return [path.read_bytes() for path in paths]


def test_the_table_is_written_and_printed_with_a_log_per_job(original):
    assert (original.root / f"{TABLE}.md").read_text() in original.output
    assert list(pd.read_csv(original.root / f"{TABLE}.csv").method.unique()) == ["cnp", "cavia"]
    assert len(list(original.root.glob("results/smoke/logs/acrobot/*/*.log"))) == 4


def test_an_edit_schedules_what_it_affects_and_nothing_else(made):
    made.edit("baselines/cavia.py", "class CAVIA(", "# A comment.\nclass CAVIA(")
    made.edit("baselines/maml.py", '"MAML"', '"maml"')
    assert made.scheduled("table1", *TWO_METHODS) == []
    made.edit("benchmark/report/tables.py", '"Seeds"', '"Runs"')
    assert made.scheduled("table1", *TWO_METHODS) == ["moenp_table1"]
    made.edit("baselines/cavia.py", "new_zeros", "new_ones")
    assert made.scheduled("table1", *TWO_METHODS) == ["cavia:0", "moenp_table1"]


def test_an_edit_to_an_expert_retrains_its_hosts_and_timed_runs_hold_every_core(checkout):
    def threads():
        words = ["atnp_handover", "atnp_table1", "--dry-run", "--cores", "7", "--config", "seeds=1"]
        output = checkout.snakemake(*words, "methods=atnp")
        return dict(
            re.findall(
                r"(?s)rule train:.*?key=(\w+)\n(?: +priority.*?\n)?(?: +threads: (\d+))?", output
            )
        )

    before = threads()
    assert sorted(before.values()) == [""] * 27 + ["7"] * 2
    checkout.edit("baselines/anp.py", ".relu()", ".tanh()")
    assert len(threads().keys() - before.keys()) == 8


def test_a_fresh_clone_with_methods_in_another_order_trains_nothing(original, checkout):
    shutil.copytree(original.root / "results", checkout.root / "results")
    checkout.snakemake("table1", *TWO_METHODS[:-1], "methods=cavia,cnp")
    assert contents(checkout.records()) == contents(original.records())
    assert list(pd.read_csv(checkout.root / f"{TABLE}.csv").method.unique()) == ["cavia", "cnp"]


def test_direct_runs_are_picked_up_and_equal_the_workflows(made):
    metrics = made.records()[0].with_name("metrics.csv")
    before = metrics.read_text()
    made.npsuite("run", "acrobot", "cavia", "--seed", "0-1", "--budget", "smoke", "--force")
    assert metrics.read_text() == before
    assert made.scheduled("table1", *TWO_METHODS) == ["moenp_table1"]
    assert made.scheduled("table1", *TWO_METHODS, "seeds=2") == ["cnp:1", "moenp_table1"]


def test_a_dry_run_writes_no_result(made):
    def files():
        found = (path for path in made.root.rglob("*") if path.is_file())
        ours = (path for path in found if not {"__pycache__", ".snakemake"} & {*path.parts})
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in ours}

    before = files()
    assert "cnp:0" in made.scheduled("table1", *TWO_METHODS, "settings={cnp: {lr: 0.1}}")
    assert files() == before


def test_settings_put_a_changed_run_into_the_table(made):
    made.npsuite("run", "acrobot", "cnp", "--budget", "smoke", "--set", "lr=3e-4")
    (made.root / "mine.yaml").write_text("settings:\n  CNP:\n    lr: 3e-4\n")
    output = made.snakemake("table1", "--configfile", "mine.yaml", *TWO_METHODS)
    assert "CNP (lr=0.0003)" in output
    assert "rule train" not in output
    assert "CNP (" not in made.snakemake("table1", *TWO_METHODS)


def test_a_table_on_validation_tasks_says_so_and_its_report_has_learning_curves(made):
    (made.root / "curves.yaml").write_text("settings: {all: {scores_per_decade: 1}}")
    before = set(made.records())
    config = ["--configfile", "curves.yaml", *TWO_METHODS[:-1], "methods=cnp", "split=validation"]
    assert "Scored on validation tasks" in made.snakemake("table1", "report", *config)
    (new,) = set(made.records()) - before
    assert '"split": "validation"' in new.read_text()
    page = (made.root / "results/smoke/report.html").read_text()
    lines = dict(re.findall(r'<summary>([\w -]+) by step.*?points="(.*?)"', page, re.DOTALL))
    assert {heading: len(line.split()) for heading, line in lines.items()} == {
        "Training loss": 20,
        "Held-out MSE": 4,
        "Held-out log-likelihood": 4,
    }
    assert "are not published" in made.snakemake("table1", "publish", *config, succeeds=False)


def test_a_deleted_record_is_remade_from_its_weights_and_deleted_weights_are_not(made):
    shutil.rmtree(made.records()[0].parent)
    shutil.rmtree(made.root / "results/smoke/weights/acrobot/cnp")
    assert made.scheduled("table1", *TWO_METHODS) == ["moenp_table1", "score cavia:0"]


def test_a_new_method_is_one_file_and_its_failure_loses_nothing(made):
    source = (made.root / "baselines/blind.py").read_text()
    failing = source.replace("target = batch.target", "raise RuntimeError('my bug')")
    (made.root / "baselines/mine.py").write_text(failing)
    before = contents(made.records())
    words = ["table1", *TWO_METHODS[:-1], "methods=mine,cnp,np"]
    assert "RuntimeError: my bug" in made.snakemake(*words, succeeds=False)
    assert contents(made.records()[:2]) == before
    assert [path.parts[-3] for path in made.records()] == ["cavia", "cnp", "np"]
    assert not list(made.root.glob("results/smoke/runs/acrobot/mine/*/*"))


def test_forcing_retrains_and_a_failure_then_keeps_the_old_record(made):
    record = made.records()[0]
    target = str(record.relative_to(made.root))
    before = record.read_bytes()
    assert jobs_in(made.snakemake(target, "--forceall", *TWO_METHODS)) == ["cavia:0"]
    assert record.read_bytes() != before
    before = record.read_bytes()
    made.edit("benchmark/runner/attempts.py", "records.write(", "1 / 0; records.write(")
    made.snakemake(target, "--force", *TWO_METHODS, succeeds=False)
    assert record.read_bytes() == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tabel1", *TWO_METHODS], "npsuite: Unknown target 'tabel1'. Did you mean 'table1'?"),
        (["table1", "--config", "seeds=0"], "npsuite: Bad config value seeds=0"),
        (["table1", "--config", "methods=CNP,", "Oracle"], "npsuite: oracle cannot do acrobot"),
        (["publish", *TWO_METHODS, "seeds=2"], "npsuite: No experiment is finished"),
    ],
)
def test_bad_input_stops_before_any_job(made, words, message):
    output = made.npsuite("make", *words, succeeds=False)
    assert message in output
    assert "Traceback" not in output
    assert "Job stats" not in output


def test_tune_chooses_on_validation_tasks_and_tables_read_the_choice(made):
    tasks = made.root / "benchmark/tasks"
    protocol = YAML(typ="safe").load((tasks / "acrobot.yaml").read_text())
    protocol["tuning"]["trials"] = {"all": [{"lr": lr} for lr in (1e30, 1e-9, 0.01)]}
    del protocol["readings"]["as released"]
    (tasks / "acrobot.yaml").write_text(json.dumps(protocol))
    before = set(made.records())
    made.snakemake("tune", *TWO_METHODS[:-1], "methods=cnp", "tasks=acrobot")
    assert ['"validation"' in path.read_text() for path in set(made.records()) - before] == [
        True
    ] * 3
    tuned = YAML(typ="safe").load(
        (made.root / "benchmark/tuned/smoke/acrobot/cnp.yaml").read_text()
    )
    assert tuned["chosen"] == {"lr": 0.01}
    assert made.scheduled("table1", *TWO_METHODS) == ["cnp:0", "moenp_table1"]
