"""An edit that could change a result makes a new run, unless the user says that it cannot."""

import json
import shutil

import pandas as pd
import pytest
from support import GUIDE_FILES, Checkout, jobs_in, score_of, write

from benchmark.paths import SOURCE_ROOT

pytestmark = pytest.mark.slow

RIDGE, SINES = "plugins/methods/ridge.py", "plugins/tasks/sines.py"
SHAPE, SCALE = "plugins/tasks/_waves/shape.py", "scale.json"
TABLE = ["sine_table", "--config", "budget=smoke", "seeds=1"]
RUN = ["run", "sines", "ridge", "--budget", "smoke"]
LOAD = "import npsuite; print(npsuite.load('sines', 'ridge', 0, 'smoke').predict(0, 1, 2).mean)"
GROWTH = pd.DataFrame(
    [
        (f"g{group}", day, group + day / 2 + group * day % 3)
        for group in range(12)
        for day in range(6)
    ],
    columns=["g", "x", "y"],
)
COLUMNS = ["--group", "g", "--x", "x", "--y", "y", "--budget", "smoke"]


@pytest.fixture(scope="module")
def made_once(tmp_path_factory):
    """A table of the guide's plug-ins, of which one imports a helper and the other reads a file."""
    files = {
        SHAPE: "def wave(x):\n    return x.sin()\n",
        SCALE: '{"scale": 1}',
        "plugins/tasks/sines.yaml": "common: {all: {steps: 12, width: 8}}",
    }
    user = write(tmp_path_factory.mktemp("user"), GUIDE_FILES | files)
    user.edit("plugins/experiments/sine_table.yaml", "{steps: 300, width: 40}", "{}")
    user.edit(SINES, "(x + 3 * phase).sin()", "wave(x + 3 * phase)")
    user.edit(SINES, "\n\nclass Sines", "from ._waves.shape import wave\n\n\nclass Sines")
    user.edit(RIDGE, "import torch\n", "import json\n\nimport torch\n")
    reading = "self.scale = json.load(open('scale' + '.json'))['scale']"
    user.edit(RIDGE, "self.sizes = ", f"{reading}\n        self.sizes = ")
    user.edit(
        RIDGE,
        "return guess + features @ weights",
        "return self.scale * (guess + features @ weights)",
    )
    user.npsuite("make", *TABLE)
    return user


@pytest.fixture
def user(made_once, tmp_path):
    return Checkout(shutil.copytree(made_once.root, tmp_path / "user"))


def scheduled(user, *words):
    return jobs_in(user.npsuite("make", "--dry-run", *TABLE, *words))


def error_in_table(user):
    table = pd.read_csv(user.root / "results/smoke/sine_table.csv")
    return table.query("method == 'ridge' and metric == 'mse'")["mean"].item()


def test_comments_and_layout_change_nothing(user):
    user.edit(RIDGE, "class Ridge(Method):", "# A comment.\nclass Ridge(\n    Method\n):")
    user.edit(SHAPE, "    return", '    """A wave."""\n    return')
    assert scheduled(user) == []


WEIGHT_DECAY = """
    def update(self, batch, optimizer):
        optimizer.param_groups[0]["weight_decay"] = 1e-4
        return super().update(batch, optimizer)
"""
LOOKAHEAD = """
    def update(self, batch, optimizer):
        self.calls = getattr(self, "calls", 0) + 1
        if self.calls % 6 == 0:
            self.log_penalty.data /= 2
        return super().update(batch, optimizer)
"""


@pytest.mark.parametrize(
    ("name", "old", "new", "runs"),
    [
        (RIDGE, "\n    def loss", f"{WEIGHT_DECAY}\n    def loss", ["ridge:0"]),
        (RIDGE, "\n    def loss", f"{LOOKAHEAD}\n    def loss", ["ridge:0"]),
        (RIDGE, "    features: int", "    clipping: float = 5.0\n    features: int", ["ridge:0"]),
        (SHAPE, "x.sin()", "x.cos()", ["blind:0", "ridge:0"]),
    ],
    ids=["weight decay", "lookahead", "new setting", "helper"],
)
def test_an_edit_of_a_plugin_retrains_it_and_is_named(user, name, old, new, runs):
    user.edit(name, old, new)
    output = user.npsuite("make", "--dry-run", *TABLE)
    assert jobs_in(output) == [*runs, "sine_table"]
    assert f"The records of ridge on sines are out of date: {name} has changed." in output


def test_an_edit_of_a_file_that_a_plugin_reads_retrains_it_and_undoing_that_does_not(user):
    before = error_in_table(user)
    user.edit(SCALE, "1", "30")
    assert f"{SCALE} has changed" in user.python(LOAD, succeeds=False)
    assert jobs_in(user.made(*TABLE)) == ["ridge:0", "sine_table"]
    assert error_in_table(user) > 10 * before
    user.edit(SCALE, "30", "1")
    assert jobs_in(user.made(*TABLE)) == ["sine_table"]
    assert error_in_table(user) == before


def test_keep_takes_the_users_word_once_and_the_record_and_the_table_say_so(user):
    before, predicted = error_in_table(user), user.python(LOAD)
    user.edit(RIDGE, "guess", "average")
    assert f"{RIDGE} has changed" in user.npsuite(
        "export", "sine_table", "--budget", "smoke", succeeds=False
    )
    assert "Kept ridge on sines: runs, 1." in user.npsuite("keep", "Ridge")
    assert jobs_in(user.made(*TABLE)) == ["sine_table"]
    assert (error_in_table(user), user.python(LOAD)) == (before, predicted)
    for suffix in ("md", "tex"):
        table = (user.root / f"results/smoke/sine_table.{suffix}").read_text()
        assert "Runs of Ridge were kept after an edit, on the user's word." in table
    words = [json.loads(path.read_bytes()).get("kept", []) for path in user.records()]
    assert [word["changed"] for each in words for word in each] == [RIDGE]
    user.edit(SCALE, "1", "2")
    assert scheduled(user) == ["ridge:0", "sine_table"]


def test_keep_covers_neither_an_earlier_version_nor_another_plugins_edit(user):
    user.edit(RIDGE, "torch.zeros", "torch.ones")
    user.npsuite(*RUN, "--seed", "1")
    user.edit(RIDGE, "guess", "average")
    user.npsuite("keep", "ridge")
    assert scheduled(user, "seeds=2", "methods=ridge") == ["ridge:0", "sine_table"]
    user.edit(RIDGE, "average", "usual")
    user.edit(SHAPE, "x.sin()", "x.cos()")
    assert f"is not kept: {SHAPE} has changed too" in user.npsuite("keep", "ridge")
    assert scheduled(user, "seeds=2", "methods=ridge") == ["ridge:0", "ridge:1", "sine_table"]


def test_a_fitted_model_whose_plugin_has_changed_is_refused_until_it_is_kept(user):
    GROWTH.to_csv(user.root / "t.csv", index=False)
    user.npsuite("fit", "t.csv", *COLUMNS, "--method", "ridge", "--out", "t.model")
    script = "import npsuite; print(npsuite.load('t.model').predict([0, 1], [2, 3], 4).mean)"
    before = user.python(script)
    user.edit(SCALE, "1", "20")
    assert f"Since t.model was fitted, {SCALE} has changed" in user.python(script, succeeds=False)
    user.edit(SCALE, "20", "1")
    user.edit(RIDGE, "guess", "average")
    refusal = user.npsuite("predict", "t.model", "t.csv", "--out", "new.csv", succeeds=False)
    assert f"{RIDGE} has changed" in refusal
    user.npsuite("keep", "t.model")
    assert user.python(script) == before


def test_a_pickled_model_whose_plugin_has_changed_is_refused(user):
    model = "npsuite.load('sines', 'ridge', 0, 'smoke')"
    user.python(f"import npsuite, pickle; open('sent', 'wb').write(pickle.dumps({model}))")
    user.edit(RIDGE, "guess +", "guess -")
    opening = "import pickle; pickle.load(open('sent', 'rb'))"
    assert f"{RIDGE} has changed" in user.python(opening, succeeds=False)


def test_a_plugin_overrides_a_built_in_and_the_table_says_so(user):
    mine = "from baselines import blind\n\n\nclass Mine(blind.Blind):\n    label = 'Mine'\n"
    write(user.root, {"plugins/methods/blind.py": mine})
    assert jobs_in(output := user.made(*TABLE)) == ["blind:0", "sine_table"]
    assert "| Mine " in output
    assert "plugins/methods/blind.py overrides the built-in of its name." in output


def test_export_and_status_say_that_the_data_have_changed(folder):
    GROWTH.to_csv("t.csv", index=False)
    user, options = Checkout(folder), ["t", "--budget", "smoke"]
    user.npsuite("compare", "t.csv", *COLUMNS, "--methods", "context_mean")
    assert "RMSE" in user.npsuite("export", *options)
    GROWTH.assign(y=10 * GROWTH.y).to_csv("t.csv", index=False)
    assert "the data have changed" in user.npsuite("export", *options, succeeds=False)
    status = user.npsuite("status", *options)
    assert "the data have changed" in status
    assert "0 done" in status


def test_export_says_that_the_settings_have_changed(user):
    user.edit("plugins/tasks/sines.yaml", "steps: 12", "steps: 13")
    refusal = user.npsuite("export", "sine_table", "--budget", "smoke", succeeds=False)
    assert "the settings have changed" in refusal


@pytest.mark.parametrize(
    ("name", "old", "new", "table", "runs"),
    [
        (
            "baselines/blocks/likelihoods.py",
            "return -self.predict(outputs).log_prob(y)",
            "return (-self.predict(outputs).log_prob(y)).clamp(min=-15)",
            "moenp_table1",
            ["cnp:0"],
        ),
        ("benchmark/score/predicting.py", "TARGETS = 50", "TARGETS = 20", "leaderboard", ["cnp:0"]),
        ("baselines/atnp.py", "if self.converged:", "if False:", "gp_benchmark", ["atnp:0"]),
    ],
    ids=["floored loss", "joint targets", "no hand-over"],
)
def test_an_edit_of_our_code_in_a_clone_retires_the_shipped_records(
    checkout, name, old, new, table, runs
):
    (checkout.root / "results").mkdir()
    (checkout.root / "results/published").symlink_to(SOURCE_ROOT / "results/published")
    checkout.edit(name, old, new)
    methods = "cnp,atnp" if table == "gp_benchmark" else "cnp"
    options = ["--config", "reuse=published", "seeds=1", f"methods={methods}"]
    assert checkout.scheduled(table, *options) == sorted([*runs, table])


def test_a_change_of_the_scoring_alone_scores_the_weights_again(checkout):
    words = ["table1", "--config", "budget=smoke", "seeds=1", "methods=cnp"]
    checkout.snakemake(*words)
    (first,) = checkout.records()
    more = checkout.scheduled(*words, "settings={all: {test_tasks: 7}}")
    assert more == ["moenp_table1", "score cnp:0"]
    checkout.edit("benchmark/score/predicting.py", "TARGETS = 50", "TARGETS = 20")
    assert jobs_in(checkout.snakemake(*words)) == ["moenp_table1", "score cnp:0"]
    (second,) = set(checkout.records()) - {first}
    assert score_of(second) == score_of(first)
    assert score_of(second, "joint_log_likelihood") != score_of(first, "joint_log_likelihood")


def test_a_renewed_lock_keeps_the_records_and_a_revision_retires_them(checkout):
    words, lock = ["run", "acrobot", "cnp", "--budget", "smoke"], "benchmark/keys/lock.json"
    checkout.npsuite(*words)
    checkout.edit("baselines/cnp.py", "def encode(", "def unused(self): ...\n    def encode(")
    script = "from benchmark.keys.modules import *; print(module_named('baselines.cnp').hash)"
    entries = json.loads((checkout.root / lock).read_bytes())
    entries["baselines/cnp.py"]["hash"] = checkout.python(script).strip()
    write(checkout.root, {lock: json.dumps(entries)})
    assert "already done" in checkout.npsuite(*words)
    entries["baselines/cnp.py"]["revision"] = 99
    write(checkout.root, {lock: json.dumps(entries)})
    assert "out of date: npsuite (revision 99) has changed" in checkout.npsuite(*words)
    assert len(checkout.records()) == 2
