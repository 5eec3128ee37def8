"""Files of every released format open in every later release. Never regenerate the samples.

Each user_folder is a working folder with plug-ins, tuned settings, records, weights, checkpoints
and a published table. Its made.json lists what was run. That in 1 is of f9e7305, that in 2 of
ccfc939, and that in 3 is the first with exact keys. unknown_code was made by no release.
"""

import ast
import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import Checkout, jobs_in

import npsuite
from benchmark.errors import UserError
from benchmark.models import model_files
from benchmark.paths import SHIPPED
from benchmark.store import checkpoints, manifests, migrations, records
from benchmark.train.referee import Referee

FORMATS = Path(__file__).parent
RUN_ALL = """
import json, logging, sys
from benchmark.config.settings import resolve
from benchmark.runner.execute import execute
from benchmark.store.runs import Run
logging.basicConfig(level="INFO", format="%(message)s")
for made in json.load(open("made.json"))[sys.argv[1]]:
    cell = resolve(made["task"], made["method"], "smoke", made["settings"])
    for force in [False] + [True] * (sys.argv[1] == "interrupted"):
        print(next(execute([Run(cell, int(sys.argv[2]))], "cpu", force=force)).tables)
"""
LOAD_ALL = """
import json, numpy as np, npsuite
found = []
for made in filter(lambda made: "mean" in made, json.load(open("made.json"))["finished"]):
    try:
        model = npsuite.load(made["task"], made["method"], 1, "smoke", **made["settings"])
    except npsuite.UserError:
        found.append(None)
        continue
    x = np.linspace(-1, 1, 3 * model.shapes.x).reshape(3, -1)
    y = np.linspace(0, 1, 3 * model.shapes.y).reshape(3, -1)
    found.append(model.predict(x, y, x / 2).mean.sum())
json.dump(found, open("loaded.json", "w"))
"""
SINE_TABLE = ["sine_table", "--config", "budget=smoke"]


def test_the_current_formats_have_samples():
    newest = FORMATS / "3/user_folder"
    record, weights = (next(newest.glob(f"results/smoke/{each}")) for each in ("runs/**/record.json", "weights/**/*.pt"))
    manifest = json.loads((newest / "results/smoke/sine_table.runs.json").read_bytes())
    description, _ = model_files.unpacked((newest / "ridge.model").read_bytes(), "sample")
    assert json.loads(record.read_bytes())["format"] == records.FORMAT
    assert checkpoints.load(weights)["format"] == checkpoints.FORMAT
    assert (manifest["format"], description.format) == (manifests.FORMAT, model_files.FORMAT)


def test_a_stored_record_opens_and_its_checkpoint_resumes(monkeypatch):
    monkeypatch.chdir(FORMATS / "1")
    (path,) = Path("results").rglob("record.json")
    record = records.read_at(path, "")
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
    keys = [path.parent.name.partition("-")[2] for path in SHIPPED.glob("runs/*/*/*/record.json")]
    assert sum(key in migrations.released()["shipped"] for key in keys) == 943


@pytest.mark.parametrize("text", ['{"format": 99}', "[", "{}"])
def test_a_manifest_that_cannot_be_read_is_named(folder, text):
    (folder / "t.runs.json").write_text(text)
    with pytest.raises(UserError, match=r"t.runs.json (has format 99; upgrade|is damaged)"):
        manifests.read(folder / "t.runs.json")


def copied(sample, to):
    """With the plug-ins older than the results, as they were. Git keeps no dates."""
    shutil.copytree(FORMATS / sample, to, dirs_exist_ok=True)
    for path in to.glob("plugins/**/*.*"):
        os.utime(path, (0, 0))
    return Checkout(to)


@pytest.fixture(params=["1", "2", "3"])
def user(request, folder):
    return copied(f"{request.param}/user_folder", folder)


def made_by(user, kind):
    return json.loads((user.root / "made.json").read_text())[kind]


def loaded(user):
    """Whether each model predicts as it did, or None if it is refused."""
    user.python(LOAD_ALL)
    pairs = zip(json.loads((user.root / "loaded.json").read_text()), made_by(user, "finished"), strict=False)
    return [found and found == pytest.approx(made["mean"], abs=1e-4) for found, made in pairs]


@pytest.mark.slow
def test_a_released_users_runs_tables_and_weights_are_found(user):
    before = user.records()
    output = user.python(RUN_ALL, "finished", "1")
    assert output.count("is already done") == len(made_by(user, "finished"))
    assert set(loaded(user)) == {True}

    table = user.root / "results/smoke/sine_table.csv"
    expected = pd.read_csv(table)
    assert "| Ridge " in user.npsuite("export", "sine_table", "--budget", "smoke")
    table.unlink()
    assert jobs_in(user.made("publish", *SINE_TABLE)) == ["sine_table"]
    assert user.records() == before
    for found in (table, user.root / "results/published/sine_table.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(found), expected)


@pytest.mark.slow
def test_a_released_users_checkpoints_resume_to_the_result_of_an_unbroken_run(user):
    output, made = user.python(RUN_ALL, "interrupted", "2"), made_by(user, "interrupted")
    for each in made:
        assert f"{each['method']} seed 2: resuming at step {each['step']}." in output
    assert output.count("resuming") == len(made)
    assert not list(user.root.glob("results/smoke/checkpoints/*/*/*.pt"))
    tables = [ast.literal_eval(line) for line in output.splitlines() if line.startswith("{")]
    scores = [[float(r["value"]) for r in records.rows_of(t[records.METRICS])] for t in tables]
    assert len(scores) == 2 * len(made)
    for resumed, unbroken in zip(scores[::2], scores[1::2], strict=True):
        assert resumed == pytest.approx(unbroken, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["2", "3"])
def test_a_comparison_and_a_fitted_model_open(folder, version):
    user = copied(f"{version}/user_folder", folder)
    assert npsuite.results(by_task=True).query("origin == 'own'").output.count() == 12
    assert "| Context mean " in user.npsuite("make", "growth", "--config", "budget=smoke")
    script = "import npsuite; print(npsuite.load('ridge.model').predict([0, 1], [3, 3.5], 4).mean.item())"
    output = user.python(script)
    assert ("does not say which version of plugins/methods/ridge.py" in output) == (version == "2")
    assert float(output.split()[-1]) == pytest.approx(made_by(user, "fitted"), abs=1e-4)


@pytest.mark.slow
def test_weights_of_a_release_are_scored_again_without_training(folder):
    user = copied("2/user_folder", folder)
    words = [*SINE_TABLE, "seeds=1", "methods=ridge", "settings={all: {jointly_scored: 3}}"]
    before = pd.read_csv("results/smoke/sine_table.csv").query("method == 'ridge'")["mean"].item()
    assert jobs_in(user.made(*words, "seeds=2")) == ["score ridge:0", "score ridge:1", "sine_table"]
    assert pd.read_csv("results/smoke/sine_table.csv")["mean"].item() == pytest.approx(before, rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1", "2"])
def test_an_edit_since_the_release_retires_what_it_bears_on_until_it_is_kept(checkout, version):
    user = copied(f"{version}/user_folder", checkout.root)
    shutil.move(user.root / "tuned/smoke", user.root / "benchmark/tuned/smoke")
    user.edit("baselines/cnp.py", "def encode(", "def unused(self): ...\n    def encode(")
    user.edit("plugins/methods/ridge.py", "guess", "average")
    assert loaded(user)[:4] == [None, True, None, None]  # ATNP has a CNP inside it
    user.npsuite("keep", "ridge", "cnp")
    assert set(loaded(user)) == {True}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "name", "old", "task"),
    [("1", "plugins/tasks/_waves/shape.py", "sin", "sines"), ("2", "plugins/scale.json", "0.5", "acrobot")],
)
def test_a_file_that_the_release_did_not_hash_is_judged_by_its_date(folder, version, name, old, task):
    user = copied(f"{version}/user_folder", folder)
    user.edit(name, old, {"sin": "cos", "0.5": "0.6"}[old])
    words = ["ridge", "--set", "steps=30", "--set", "width=8"] if task == "sines" else ["gp"]
    output = user.npsuite("run", task, *words, "--seed", "1", "--budget", "smoke")
    assert f"is out of date: {name} has changed" in output


@pytest.mark.slow
def test_what_no_release_made_is_used_only_once_it_is_kept(folder):
    user, table = copied("unknown_code", folder), ["table1", "--budget", "smoke", "--methods", "blind"]
    assert "the code of blind on acrobot has changed" in user.npsuite("status", *table)
    user.npsuite("keep", "blind")
    output = user.npsuite("run", "acrobot", "blind", "--budget", "smoke", "--seed", "0-1")
    assert "seed 0 is already done" in output
    assert "seed 1: resuming at step 7" in output
