"""Files of every released format open in every later release. Never regenerate the samples.

formats/1/user_folder is the working folder of a user of f9e7305, with plug-ins, tuned settings,
records, weights, checkpoints and a published table. Its made.json lists what was run.
"""

import ast
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from support import Checkout

from benchmark.errors import UserError
from benchmark.paths import SOURCE_ROOT
from benchmark.running.referee import Referee
from benchmark.store import checkpoints, manifests, publishing, records
from benchmark.store.replay import traces
from benchmark.store.runs import Run

FORMATS = Path(__file__).with_name("formats")
MADE = json.loads((FORMATS / "1/user_folder/made.json").read_text())

RUN_ALL = """
import json, logging, sys
from benchmark.config.resolving import resolve
from benchmark.execution.runner import execute
from benchmark.store.runs import Run
logging.basicConfig(level="INFO", format="%(message)s")
for made in json.load(open("made.json"))[sys.argv[1]]:
    cell = resolve(made["task"], made["method"], "smoke", made["settings"])
    run = Run(cell=cell, seed=int(sys.argv[2]))
    print(next(execute([run], "cpu", redo_before=float(sys.argv[3]))).tables)
"""
LOAD_ALL = """
import json, numpy as np
from benchmark.trained import load
found = []
for made in json.load(open("made.json"))["finished"][:4]:
    model = load(made["task"], made["method"], 1, "smoke", **made["settings"])
    x = np.linspace(-1, 1, 3 * model.shapes.x).reshape(3, -1)
    y = np.linspace(0, 1, 3 * model.shapes.y).reshape(3, -1)
    found.append([model.predict(x, y, x / 2).mean.sum(), model.older_code])
print("\\n" + json.dumps(found), file=open("loaded.json", "w"))
"""
SINE_TABLE = ["sine_table", "--config", "budget=smoke"]


def test_the_current_formats_have_samples():
    newest = max(each.FORMAT for each in (records, checkpoints, manifests, traces))
    assert max(int(path.name) for path in FORMATS.glob("[0-9]*")) == newest


def test_a_stored_record_opens_and_its_checkpoint_resumes(monkeypatch):
    monkeypatch.chdir(FORMATS / "1")
    (path,) = Path("results").rglob("record.json")
    record = records.read(Run.model_validate(json.loads(path.read_bytes())))
    assert record.tables[records.METRICS] == path.with_name("metrics.csv").read_text()

    trainer = Referee.of(record.run.cell, record.run.seed).trainer
    trainer.load_state_dict(checkpoints.load(Path("checkpoint.pt"))["trainer"])
    assert trainer.step == 2
    while not trainer.finished:
        trainer.advance()
    rows = records.rows_of(record.tables[records.METRICS])
    losses = [float(row["value"]) for row in rows if row["metric"] == records.TRAINING_LOSS]
    assert list(trainer.losses.values()) == pytest.approx(losses, rel=1e-4)


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_manifest_keeps_its_own_and_its_reused_runs(version):
    manifest = manifests.read(FORMATS / version / "reusing.runs.json")
    assert [(run.seed, run.origin) for run in manifest.runs] == [
        *((seed, "published") for seed in range(5)),
        (5, ""),
    ]
    assert all(run.record_path.exists() for run in manifest.runs[:5])


def test_every_record_that_a_release_shipped_is_still_shipped():
    paths = [SOURCE_ROOT / path for path in publishing.released_files()]
    assert len(paths) > 400
    assert not [path for path in paths if not path.exists()]


@pytest.mark.parametrize("text", ['{"format": 99}', "[", "{}"])
def test_a_manifest_that_cannot_be_read_is_named(folder, text):
    (folder / "t.runs.json").write_text(text)
    with pytest.raises(UserError, match=r"t.runs.json (has format 99; upgrade|is damaged)"):
        manifests.read(folder / "t.runs.json")


def copied(sample, to):
    """With the plug-ins older than the results, as they were. Git keeps no dates."""
    shutil.copytree(FORMATS / sample, to, dirs_exist_ok=True)
    for path in to.glob("plugins/**/*.py"):
        os.utime(path, (0, 0))
    return Checkout(to)


@pytest.fixture
def user(folder):
    return copied("1/user_folder", folder)


def loaded(user):
    user.call([sys.executable, "-c", LOAD_ALL])
    return zip(*json.loads((user.root / "loaded.json").read_text()), strict=True)


def test_a_released_users_runs_tables_and_weights_are_found(user):
    before = user.records()
    output = user.call([sys.executable, "-c", RUN_ALL, "finished", "1", "0"])
    assert output.count("is already done") == len(MADE["finished"])

    table = user.root / "results/smoke/sine_table.csv"
    expected = table.read_text()
    user.npsuite("make", *SINE_TABLE, "--forcerun", "render_sine_table")
    assert (table.read_text(), user.records()) == (expected, before)

    means, older = loaded(user)
    assert means == pytest.approx([made["mean"] for made in MADE["finished"][:4]], abs=1e-4)
    assert not any(older)

    for name in ("methods/ridge.py", "tasks/sines.py"):  # by now they have traces
        user.edit(f"plugins/{name}", "\n\nclass ", "\nUNUSED = 3\n\nclass ")
    assert "rule train" not in user.npsuite("make", *SINE_TABLE, "--dry-run")
    assert not any(list(loaded(user))[1])


def test_a_released_users_checkpoints_resume_to_the_result_of_an_unbroken_run(user):
    resumed = user.call([sys.executable, "-c", RUN_ALL, "interrupted", "2", "0"])
    for made in MADE["interrupted"]:
        assert f"{made['method']} seed 2: resuming at step {made['step']}." in resumed
    assert not list(user.root.glob("results/smoke/checkpoints/*/*/*.pt"))
    unbroken = user.call([sys.executable, "-c", RUN_ALL, "interrupted", "2", "1e18"])
    assert "resuming" not in unbroken
    assert scores_in(resumed) == pytest.approx(scores_in(unbroken), rel=1e-3)


def scores_in(output):
    tables = [ast.literal_eval(line) for line in output.splitlines() if line.startswith("{")]
    rows = [row for of_run in tables for row in records.rows_of(of_run[records.METRICS])]
    assert len(tables) == len(MADE["interrupted"])
    return [float(row["value"]) for row in rows]


def test_what_older_code_made_is_not_used_but_still_opens_marked(checkout):
    user = copied("1/user_folder", checkout.root)
    user.edit("baselines/cnp.py", "context), batch.target)", "context), batch.held_out)")
    user.edit("plugins/methods/ridge.py", "query = batch.held_out", "query = batch.target")
    shutil.move(user.root / "tuned/smoke", user.root / "benchmark/tuned/smoke")
    means, older = loaded(user)
    assert means == pytest.approx([made["mean"] for made in MADE["finished"][:4]], abs=1e-4)
    assert older == (True, False, True, True)  # ATNP has a CNP inside it
    output = user.call([sys.executable, "-c", RUN_ALL, "finished", "1", "0"])
    assert (output.count("Made by older code"), output.count("is already done")) == (3, 3)
    assert (
        "resuming"
        not in user.call([sys.executable, "-c", RUN_ALL, "interrupted", "2", "0"]).split("pearl")[0]
    )


def test_a_helper_package_that_the_release_did_not_hash_is_judged_by_its_date(user):
    user.edit("plugins/tasks/_waves/shape.py", "x.sin()", "x.cos()")
    output = user.npsuite("make", *SINE_TABLE, "seeds=1", "--dry-run")
    assert "shape.py, which it imports, is newer" in output
    assert output.count("rule train:") == 2


def test_a_released_replay_file_still_tells_a_refactoring_from_a_change(user):
    shutil.rmtree(user.root / "results/smoke")
    words = ["make", *SINE_TABLE, "reuse=results/published", "--dry-run"]
    user.edit("plugins/methods/ridge.py", "guess", "average")
    assert "rule train" not in user.npsuite(*words)
    user.edit("plugins/methods/ridge.py", "torch.zeros", "torch.ones")
    assert user.npsuite(*words).count("rule train:") == 2


def test_records_and_checkpoints_that_keep_their_own_traces_are_found(folder):
    user = copied("2/user_folder", folder)
    output = user.npsuite("run", "acrobot", "blind", "--budget", "smoke", "--seed", "0-1")
    assert "seed 0 is already done" in output
    assert "seed 1: resuming at step 7" in output
