"""Precision, threads and GPUs, as far as a machine without a GPU can check them."""

import subprocess
import sys

import pytest
import torch
from support import available, finished, manifest_of, smoke_run, write

from benchmark.config import catalog
from benchmark.config.options import parse
from benchmark.report import claims
from benchmark.report.analysis.learning import learning_curves
from benchmark.report.results import results_of
from benchmark.store import records
from benchmark.train import process
from benchmark.train.referee import Referee
from benchmark.workflow import jobs
from benchmark.workflow.plan import make_plan
from benchmark.workflow.trainings import trainings_of

pytestmark = pytest.mark.usefixtures("folder")


NO_NETWORKS = {
    "oracle",
    "gp",
    "bayes_gp",
    "pooled_gp",
    "interpolation",
    "mixed_model",
    "context_mean",
    "random_search",
}


@pytest.mark.parametrize("method", sorted({*catalog.method_names(catalog.METHODS)} - NO_NETWORKS))
def test_bfloat16_is_another_run_that_trains_nearly_alike(method):
    available(method)
    runs = [smoke_run(method, task="gp_curves", precision=p) for p in ("float32", "bfloat16")]
    assert runs[0].name == smoke_run(method, task="gp_curves").name != runs[1].name
    trainers = [Referee.of(run.cell, 0).trainer for run in runs]
    for trainer in trainers * 3:
        trainer.advance()
    exact, rounded = (list(trainer.losses.values()) for trainer in trainers)
    assert rounded != exact
    assert rounded == pytest.approx(exact, rel=0.05, abs=0.05)
    assert torch.bfloat16 not in {each.dtype for each in trainers[1].method.state_dict().values()}


def test_bfloat16_is_labelled_even_where_a_table_gives_it_to_all(folder):
    table = "extends: moenp_table1\nmethods: [cnp]\ncommon: {all: {precision: bfloat16}}"
    write(folder, {"plugins/experiments/rounded.yaml": table})
    assert manifest_of("rounded", parse({})).rows[0].label == "CNP (precision=bfloat16)"


def test_a_task_that_has_a_setting_named_precision_keeps_it(folder):
    task = """
from .gp_curves import GPCurves, GPCurvesSettings
class NoisySettings(GPCurvesSettings):
    precision: float = 4.0
class Noisy(GPCurves):
    settings: NoisySettings
"""
    user = write(folder, {"plugins/tasks/noisy.py": task})
    user.npsuite(
        "run", "noisy", "cnp", "--budget", "smoke", "--set", "precision=9", "--set", "steps=2"
    )
    cell = records.read_at(user.records()[0], "").run.cell
    assert (cell.task_settings["precision"], cell.method_settings["precision"]) == (9, "float32")
    assert cell.changes == {"steps": 2, "precision": 9}


def test_threads_change_only_the_last_bits_and_are_on_record():
    one = finished(smoke_run())
    try:
        two = finished(smoke_run(), threads=2, force=True)
    finally:
        process.configure()
    assert "threads" not in one.facts["hardware"]
    assert two.facts["hardware"]["threads"] == 2
    assert two.facts["command"] == f"{one.run.command} --threads 2"
    first, second = (learning_curves(each, {})["training_loss"] for each in (one, two))
    assert second == pytest.approx(first, rel=1e-4)


def test_a_job_does_not_import_pytorchs_compiler():
    script = """
import sys
from benchmark.cli.app import app
app("run acrobot cnp --budget smoke".split(), standalone_mode=False)
sys.exit("torch._dynamo" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_times_from_unlike_hardware_are_not_compared():
    manifest = manifest_of("atnp_table1", parse({"budget": "smoke", "methods": "atnp,cnp"}))
    first, *_ = map(finished, manifest.runs)

    def outcome():
        results = results_of(manifest)
        return results.note, list(claims.verdicts_of("atnp_table1", results))[1]["verdict"]

    assert "Times" not in outcome()[0]
    assert outcome()[1] != "not testable"
    first.facts["hardware"]["captured"] = True
    records.write(first)
    assert (
        "Times cannot be compared: they come from both captured and eager updates." in outcome()[0]
    )
    assert outcome()[1] == "not testable"


@pytest.mark.parametrize(("name", "is_timed"), [("atnp_fig4", True), ("moenp_table1", False)])
def test_on_a_gpu_seeds_share_a_captured_job_unless_their_time_is_shown(
    name, is_timed, monkeypatch
):
    plan = make_plan(parse({"budget": "smoke", "methods": "cnp", "device": "cuda"}), [name])
    first, second = (trainings_of(plan, False)[str(run.record_path)] for run in plan.runs)
    asked = {}
    monkeypatch.setattr(
        jobs.execute, "train", lambda runs, _, **rest: asked.update(rest, runs=runs)
    )
    jobs.train(first, 0, "log")
    assert asked["capture"] != is_timed
    assert asked["runs"] == plan.runs[: 1 if is_timed else 2]
    assert second.follows == ("" if is_timed else first.weights)
