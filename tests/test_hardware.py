"""Precision, threads and GPUs, as far as a machine without a GPU can check them."""

import subprocess
import sys
import warnings
from contextlib import ExitStack

import pytest
import torch
from support import available, finished, smoke_run, write

from benchmark.analysis.learning import learning_curves
from benchmark.commands import jobs
from benchmark.config import catalog
from benchmark.config.options import parse
from benchmark.errors import UserError
from benchmark.execution import hardware
from benchmark.planning.planner import make_plan
from benchmark.planning.rows import manifest_of
from benchmark.rendering import claims
from benchmark.rendering.results import results_of
from benchmark.running import process
from benchmark.running.referee import Referee
from benchmark.store import records

pytestmark = pytest.mark.usefixtures("folder")


NO_NETWORKS = {"oracle", "gp", "mixed_model", "context_mean", "random_search"}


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
    one.run.record_path.unlink()
    try:
        two = finished(smoke_run(), threads=2)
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
from benchmark.cli import app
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
    assert "Times cannot be compared, as the runs differ in: captured." in outcome()[0]
    assert outcome()[1] == "not testable"


def test_on_a_gpu_a_run_whose_time_is_shown_has_a_job_of_its_own(checkout):
    config = ["budget=smoke", "methods=cnp", "device=cuda"]
    scheduled = checkout.scheduled("atnp_fig4", "table1", "--config", *config)
    assert scheduled == ["atnp_fig4", "cnp:0", "cnp:0_1", "cnp:1", "moenp_table1"]


@pytest.mark.parametrize(("name", "captured"), [("atnp_fig4", False), ("moenp_table1", True)])
def test_on_a_gpu_a_run_whose_time_is_shown_is_not_captured(name, captured, folder, monkeypatch):
    plan = make_plan(parse({"budget": "smoke", "methods": "cnp", "device": "cuda"}), [name])
    (folder / "plan.json").write_text(plan.model_dump_json())
    asked = {}
    monkeypatch.setattr("benchmark.execution.runner.execute", lambda *_, **k: asked.update(k) or [])
    jobs.app(["plan.json", "train", "log", plan.cells()[0].key, "0", "0"], standalone_mode=False)
    assert asked["capture"] == captured


def test_jobs_take_the_free_cards_first_and_then_share_evenly(monkeypatch):
    chosen = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    with ExitStack() as others:
        with hardware.a_card():
            others.enter_context(hardware.a_card())
        for _ in range(3):
            others.enter_context(hardware.a_card())
    assert chosen == [0, 1, 0, 0, 1]


def test_an_old_driver_is_named(monkeypatch):
    def is_available():
        warnings.warn("The NVIDIA driver on your system is too old", stacklevel=1)

    monkeypatch.setattr(torch.cuda, "is_available", is_available)
    monkeypatch.setattr(torch.version, "cuda", "12.8")
    with pytest.raises(UserError, match=r"driver for CUDA 12.8.*\n.*too old"):
        hardware.require("cuda")


def test_a_gpus_convolutions_are_in_float32_and_repeatable():
    assert torch.backends.cudnn.conv.fp32_precision == "ieee"
    assert torch.backends.cudnn.deterministic
