"""A user's own files, in a folder of their own."""

import re
import shlex
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from support import GUIDE, GUIDE_FILES, finished, score_of, smoke_run, write

from benchmark.checks.files import check_file
from benchmark.errors import UserError
from benchmark.paths import SOURCE_ROOT
from benchmark.runner.attempts import Attempt
from benchmark.train.seeding import generator
from benchmark.trained import load

RIDGE = GUIDE_FILES["plugins/methods/ridge.py"]


@pytest.mark.slow
def test_the_guide_works_as_it_is_written(folder):
    user, printed = write(folder, GUIDE_FILES), ""
    for language, text in GUIDE:
        if language == "sh":
            printed += "".join(user.npsuite(*shlex.split(line)[1:]) for line in text.splitlines())
        elif text not in GUIDE_FILES.values():
            assert user.call([sys.executable, "-c", text]) == "(3, 6) None\n"
    trained = [path.parents[1].name for path in user.records("standard")]
    assert trained == ["ridge"] * 2 + ["blind"] * 2 + ["ridge"] * 2
    assert "Reused from the shipped records: CNP, MoE-NP." in printed
    table = pd.read_csv(folder / "results/standard/moenp_table1.csv").query("metric == 'mse'")
    assert table.reused_seeds.tolist() == [2, 2, 0]
    verdicts = pd.read_csv(folder / "results/standard/claims.csv").set_index("claim")
    assert verdicts.effect["Ridge uses its context."] < 0
    assert "Sine waves" in (folder / "results/standard/report.html").read_text("utf-8")


@pytest.mark.slow
def test_broken_plugins_are_named_and_stop_nothing_else(folder):
    user = write(
        folder,
        {
            "plugins/methods/typo.py": "def f(:\n",
            "plugins/methods/needy.py": "\nimport not_installed\n",
            "plugins/methods/np.py": "raise SystemExit\n",
            "plugins/methods/my method.py": RIDGE,
            "plugins/tasks/empty.py": "",
            "plugins/experiments/half.yaml": "title: [",
            "mine.yaml": "settings: {all: {steps: 3}}",
        },
    )
    options = ["--configfile", "mine.yaml", "--config", "budget=smoke", "seeds=1"]
    output = user.npsuite("make", "table1", *options, "methods=cnp")
    for name in ("typo.py", "needy.py, line 2", "np.py", "my method.py", "empty.py", "half.yaml"):
        assert re.search(rf"npsuite: \S*plugins/\w+/{name}", output), name
    assert len(user.records()) == 1
    assert "Broken" in user.npsuite("list")
    refusal = user.npsuite("run", "acrobot", "needy", succeeds=False)
    assert "needy.py, line 2 is broken. ModuleNotFoundError" in refusal
    assert "Traceback" not in refusal


@pytest.mark.slow
def test_a_task_is_trained_again_on_an_edited_file_as_the_guide_shows(folder):
    user = write(folder, GUIDE_FILES | {"amplitudes.txt": "0.5\n1\n"})
    words = ["run", "measured", "blind", "--set", "steps=3"]
    user.npsuite(*words)
    user.edit("amplitudes.txt", "0.5", "50")
    user.npsuite(*words)
    small, large = sorted(map(score_of, user.records("standard")))
    assert large > 100 * small


@pytest.mark.slow
def test_a_plugins_data_are_fetched_by_a_real_run_and_not_by_a_dry_one(folder):
    fetching = """
    def prepare_data(self, download):
        if download:
            open("fetched", "w")

    def waves"""
    user = write(folder, GUIDE_FILES | {"mine.yaml": "settings: {all: {steps: 2}}"})
    user.edit("plugins/tasks/sines.py", "\n    def waves", fetching)
    words = ["make", "sine_table", "--configfile", "mine.yaml", "--config", "seeds=1"]
    user.npsuite(*words, "methods=blind", "--dry-run")
    assert not (folder / "fetched").exists()
    user.npsuite(*words, "methods=blind")
    assert (folder / "fetched").exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "failure"),
    [
        ("methods/ridge.py", " * context.mask.unsqueeze(-1)", "", "padding the context"),
        (
            "methods/ridge.py",
            "return guess +",
            "return __import__('random').random() + guess +",
            "the seed alone",
        ),
        ("methods/ridge.py", "return guess +", "return guess.mean(0) +", "alone and in a batch"),
        ("methods/ridge.py", "query.y)", "query.z)", "line 42: AttributeError"),
        ("tasks/sines.py", "30, 1, generator=generator,", "30, 1,", "only from the generators"),
        ("tasks/sines.py", "Shapes(x=1", "Shapes(x=2", "shapes as declared"),
    ],
)
def test_check_finds_a_fault(folder, capsys, name, old, new, failure):
    write(folder, GUIDE_FILES).edit(f"plugins/{name}", old, new)
    with pytest.raises(UserError, match=r"fails \d+ of"):
        check_file(folder / "plugins" / name)
    assert re.search(rf"FAILED.*(\n +)?{failure}", capsys.readouterr().out)


@pytest.mark.parametrize("name", ["baselines/rl/fcrl.py", "benchmark/tasks/point_robot.py"])
def test_check_takes_agents_and_rl_tasks(name, folder):
    output = write(folder, {}).npsuite("check", SOURCE_ROOT / name)
    assert {line.split()[0] for line in output.splitlines()} == {"ok"}


@pytest.mark.parametrize("method", ["moe_np", "cavia", "atnp"])
def test_a_loaded_model_predicts_what_its_run_was_scored_on(folder, method):
    run = smoke_run(method, task="mixture_curve")
    attempt = Attempt(run, "cpu")
    while not attempt.referee.trainer.finished:
        attempt.referee.advance()
    attempt.finish()
    evaluation = next(attempt.referee.task.evaluations(generator("any")))
    context, points = evaluation.context, evaluation.points
    _, expected = next(attempt.referee.scorer.predictor.predictions(evaluation, context, points))
    forecast = load("mixture_curve", method, budget="smoke").predict(
        context.x[0, :, 0].tolist(), context.y[0].numpy(), points.x[0]
    )
    np.testing.assert_allclose(
        forecast.mean, (expected if torch.is_tensor(expected) else expected.mean)[0], atol=1e-5
    )
    if method == "cavia":
        assert forecast.sd is None
    else:
        np.testing.assert_allclose(forecast.sd, expected.stddev[0], atol=1e-5)


def test_loading_and_predicting_name_what_is_wrong(folder):
    with pytest.raises(UserError, match="npsuite run acrobot cnp --seed 0 --budget smoke --force"):
        load("acrobot", "cnp", budget="smoke")
    finished(smoke_run())
    model, x, y = load("acrobot", "cnp", budget="smoke"), np.zeros((4, 7)), np.zeros((4, 6))
    for arguments, problem in [
        ((x.T, y, x), r"context_x must have shape \(points, 7\), not \(7, 4\)"),
        ((x, y[:3], x), "the same number of points"),
        ((x, y + np.nan, x), "context_y holds a value that is not finite"),
    ]:
        with pytest.raises(UserError, match=problem):
            model.predict(*arguments)
