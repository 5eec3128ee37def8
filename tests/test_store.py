"""Which record stands for a run: never a stale one, and never none where one would do."""

import errno
import fcntl
import os
import shutil
import sys
from dataclasses import replace

import pandas as pd
import pytest
from support import GUIDE_FILES, Checkout, finished, smoke_run, write

from benchmark.config.options import parse
from benchmark.errors import UserError
from benchmark.paths import SOURCE_ROOT
from benchmark.planning.planner import make_plan
from benchmark.store import checkpoints, records
from benchmark.store.finding import Store
from benchmark.trained import load

pytestmark = pytest.mark.usefixtures("folder")

RIDGE, SINES = "plugins/methods/ridge.py", "plugins/tasks/sines.py"
BRIEF = {"plugins/tasks/sines.yaml": "common: {all: {steps: 12, width: 8}}"}
RUN = ["run", "sines", "ridge", "--budget", "smoke"]
CNP = ["table1", "--config", "budget=smoke", "seeds=1", "methods=cnp"]

ASK = """
from benchmark.config.resolving import resolve
from benchmark.planning.data import StoredData
from benchmark.store.finding import Store
cell = StoredData().attached(resolve("sines", "ridge", "smoke"))
print("found" if Store().find(cell, 0) else (Store().find_older(cell, 0) or "-none")[1:])
"""


def answer(user):
    return user.call([sys.executable, "-c", ASK]).strip()


@pytest.fixture(scope="module")
def trained_once(tmp_path_factory):
    helper = {"plugins/tasks/_waves/shape.py": "def wave(x):\n    return x.sin()\n"}
    user = write(tmp_path_factory.mktemp("user"), GUIDE_FILES | BRIEF | helper)
    user.edit(SINES, "(x + 3 * phase).sin()", "wave(x + 3 * phase)")
    user.edit(SINES, "\n\nclass Sines", "from ._waves.shape import wave\n\n\nclass Sines")
    user.edit(RIDGE, "    label =", "    calls = 0\n    label =")
    user.edit(RIDGE, "query = batch.held_out", "query = batch.held_out\n        self.calls += 1")
    user.npsuite(*RUN)
    return user


@pytest.fixture
def user(trained_once, tmp_path):
    return Checkout(shutil.copytree(trained_once.root, tmp_path / "user"))


NEW_SETTING = ("class RidgeSettings(NetworkSettings):", "{0}\n    warm_up: int = 0")


def add_setting(user):
    user.edit(RIDGE, NEW_SETTING[0], NEW_SETTING[1].format(NEW_SETTING[0]))


def test_a_refactoring_and_a_new_setting_orphan_no_record_or_weights(user):
    user.edit(RIDGE, "guess", "average")
    user.edit("plugins/tasks/_waves/shape.py", "x.sin()", "(-x).sin().neg()")
    add_setting(user)
    assert "already done, by code that behaves as today's does" in user.npsuite(*RUN)
    assert len(user.records()) == 1
    script = (
        "from benchmark.trained import load; print(load('sines', 'ridge', 0, 'smoke').older_code)"
    )
    assert user.call([sys.executable, "-c", script]) == "False\n"


def test_a_new_setting_that_the_tasks_file_changes_makes_another_run(user):
    add_setting(user)
    user.edit("plugins/tasks/sines.yaml", "width: 8", "width: 8, warm_up: 500")
    assert answer(user) == "none"


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("plugins/tasks/_waves/shape.py", "x.sin()", "x.cos()", "its task gives other data"),
        (RIDGE, "self.calls += 1", "self.calls += 2", "a number in its code has changed"),
        (RIDGE, "self.calls += 1", "query = batch.target if self.calls > 900 else query", "900"),
        (RIDGE, "calls = 0", "calls = 0\n    revision = 1", "`revision` has changed"),
    ],
)
def test_an_edit_that_can_change_a_number_retires_the_record(user, name, old, new, reason):
    user.edit(name, old, new)
    assert reason in answer(user)


def test_a_checkpoint_outlives_a_refactoring_and_not_a_change(checkout):
    script = """
from benchmark.config.resolving import resolve
from benchmark.execution.attempts import Attempt
from benchmark.store.runs import Run
for method in ("cnp", "cavia"):
    attempt = Attempt(Run(cell=resolve("acrobot", method, "smoke"), seed=0), "cpu")
    print(method, attempt.referee.trainer.step)
    attempt.referee.advance()
    attempt.save()
"""
    assert checkout.call([sys.executable, "-c", script]) == "cnp 0\ncavia 0\n"
    checkout.edit("benchmark/contracts.py", "class Settings(", "def f(): ...\nclass Settings(")
    checkout.edit("baselines/cavia.py", "new_zeros", "new_ones")
    assert checkout.call([sys.executable, "-c", script]) == "cnp 1\ncavia 0\n"


def test_a_run_starts_while_another_cell_finishes_and_drops_its_checkpoint(monkeypatch):
    run, other = smoke_run(), smoke_run(lr=0.123)
    path = other.scratch_path("cpu.pt")
    checkpoints.save(path, {"cell": other.cell.model_dump()})
    read = checkpoints.load
    monkeypatch.setattr(checkpoints, "load", lambda found: found.unlink() or read(found))
    assert Store().find_checkpoint(run, "cpu") is None
    assert not path.exists()


def test_an_edited_data_file_is_trained_on_again_as_the_guide_shows(folder):
    user = write(folder, GUIDE_FILES | {"amplitudes.txt": "0.5\n1\n"})
    user.edit("plugins/experiments/sine_table.yaml", "task: sines", "task: measured")
    user.edit("plugins/experiments/sine_table.yaml", "steps: 300", "steps: 3")
    words = ["make", "sine_table", "--config", "seeds=1", "methods=blind"]
    user.npsuite(*words)
    user.edit("amplitudes.txt", "0.5", "0.6")
    user.npsuite(*words)
    assert len(user.records("standard")) == 2
    (folder / "amplitudes.txt").unlink()
    assert "measured cannot read its data" in user.npsuite(*words, succeeds=False)


def under_another_key(record, **facts):
    """The record as if a harmless edit had come since."""
    run = record.run.model_copy(update={"cell": record.run.cell.but(source="earlier")})
    shutil.rmtree(record.run.record_path.parent)
    moved = replace(record, run=run, facts=record.facts | facts)
    records.write(moved)
    return moved


def test_a_gpu_record_is_retired_by_any_edit_of_the_code_for_the_gpu():
    today = finished(smoke_run())
    record = under_another_key(today, hardware={"device": "cuda"})
    assert Store().find(today.run.cell, 0) == record.run
    records.write(replace(record, trace=record.trace.replace('"cuda": "', '"cuda": "0')))
    assert "GPU" in Store().find_older(today.run.cell, 0)[1]


def test_a_damaged_stand_in_is_passed_over_with_a_warning(capsys):
    today = finished(smoke_run())
    under_another_key(today).run.record_path.with_name("replay.json").write_text("{}")
    assert Store().find(today.run.cell, 0) is None
    assert "replay.json has changed" in capsys.readouterr().err


def test_tables_use_a_stand_in_until_it_is_forced(checkout):
    checkout.snakemake(*CNP)
    checkout.edit("benchmark/contracts.py", "class Settings(", "def f(): ...\nclass Settings(")
    assert checkout.scheduled(*CNP) == ["moenp_table1"]
    (stand_in,) = checkout.records()
    checkout.snakemake("--forceall", *CNP)
    (new,) = set(checkout.records()) - {stand_in}
    assert '"stand_ins": []' in (checkout.root / "results/smoke/moenp_table1.runs.json").read_text()
    assert new.with_name("metrics.csv").read_text() == stand_in.with_name("metrics.csv").read_text()


def test_a_table_is_merged_from_the_folders_of_a_lab(folder, monkeypatch):
    for name, runs in {"a b": [("cnp", 0), ("np", 0)], "c": [("np", 0), ("np", 1)]}.items():
        (folder / name).mkdir()
        monkeypatch.chdir(folder / name)
        for method, seed in runs:
            finished(smoke_run(method, seed))
    me = write(folder / "me", {"mine.yaml": "{budget: smoke, methods: [cnp, np]}"})
    me.npsuite(
        "make", "table1", "--configfile", "mine.yaml", "--config", "reuse=../a b/results,../c"
    )
    assert [path.parts[-3:-1][0] for path in me.records()] == ["cnp"]
    table = (me.root / "results/smoke/moenp_table1.md").read_text()
    assert "from ../a b/results/smoke: CNP in 1 seed, NP in 1 seed." in table
    assert "from ../c/results/smoke: NP in 1 seed." in table
    summary = pd.read_csv(me.root / "results/smoke/moenp_table1.csv").query("metric == 'mse'")
    assert summary.reused_seeds.tolist() == [1, 2]


def test_a_model_is_loaded_by_the_name_of_the_experiment_that_trained_it():
    config = {"budget": "smoke", "seeds": 1, "methods": "atnp"}
    for run in make_plan(parse(config), ["atnp_table1"]).manifests["atnp_table1"].runs:
        finished(run)
    assert load("atnp_table1", "ATNP", 0, "smoke", variant="converged").method.converged
    with pytest.raises(UserError, match="one of: before convergence, converged"):
        load("atnp_table1", "atnp", 0, "smoke")
    with pytest.raises(UserError, match="give that name in place of the task"):
        load("gp_curves", "atnp", 0, "smoke")


def test_a_dry_run_writes_only_its_own_plan(checkout):
    def files():
        found = (path for path in checkout.root.rglob("*") if "__pycache__" not in path.parts)
        return {
            path: (path.stat().st_mtime_ns, path.read_bytes()) for path in found if path.is_file()
        }

    checkout.snakemake(*CNP)
    before = files()
    for other in (["seeds=3", "device=cuda"], ["settings={cnp: {lr: 0.1}}"]):
        assert "cnp" in checkout.scheduled(*CNP, *other)[0]
    after = files()
    assert before.items() <= after.items()
    new = {path.relative_to(checkout.root) for path in after.keys() - before.keys()}
    assert [path.match("npsuite/plan-*.json") for path in new if "npsuite" in path.parts] == [
        True
    ] * 2
    assert {path.parts[0] for path in new} == {".snakemake"}


def test_a_clone_without_symbolic_links_has_the_shipped_records(tmp_path):
    checkout = Checkout.copy_to(tmp_path / "clone")
    shutil.copytree(SOURCE_ROOT / "results/published", checkout.root / "results/published")
    for name in ("benchmark/published", "benchmark/workflow/Snakefile", "profiles"):
        target = (checkout.root / name).readlink()
        (checkout.root / name).unlink()
        (checkout.root / name).write_text(str(target))
    words = ["table1", "--cores", "1", "--config", "reuse=published", "methods=cnp"]
    assert checkout.scheduled(*words) == ["moenp_table1"]
    assert "All runs are reused" in checkout.npsuite("make", *words)
    shutil.rmtree(checkout.root / "results/published")
    assert "has no shipped records" in checkout.snakemake(*words, succeeds=False)


def test_without_file_locks_a_run_warns_and_leaves_nothing_to_block_the_next(monkeypatch, capsys):
    def flock(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    monkeypatch.setattr(fcntl, "flock", flock)
    run = smoke_run()
    run.scratch_path("lock").parent.mkdir(parents=True)
    run.scratch_path("lock").touch()  # as a killed job leaves it
    assert finished(run).facts["status"] == "finished"
    assert "Files cannot be locked here" in capsys.readouterr().err


def test_a_plugins_data_are_fetched_by_a_real_run_even_after_a_dry_one(folder):
    fetching = "    def prepare_data(self, download):\n        open(f'asked-{download}', 'w')\n\n"
    user = write(folder, GUIDE_FILES | {"mine.yaml": "settings: {all: {steps: 2}}"})
    user.edit(SINES, "    def waves", f"{fetching}    def waves")
    words = ["make", "sine_table", "--configfile", "mine.yaml", "--config", "seeds=1"]
    user.npsuite(*words, "methods=blind", "--dry-run")
    assert not (folder / "asked-True").exists()
    user.npsuite(*words, "methods=blind")
    assert (folder / "asked-True").exists()
