"""`npsuite status`, and what runs leave for it and for TensorBoard."""

import errno
import fcntl
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import GUIDE_FILES, NPSUITE, finished, smoke_run, write
from typer.testing import CliRunner

from benchmark.cli.app import app
from benchmark.cli.status import as_ranges, state_of
from benchmark.runner import progress
from benchmark.runner.attempts import Attempt
from benchmark.runner.reporting import reporting
from benchmark.store import records
from benchmark.train.supervised import Trainer

pytestmark = pytest.mark.usefixtures("folder")

ENDLESS = """
budget: smoke
seeds: 1
methods: [blind, ridge, cnp]
settings: {cnp: {steps: 10000000}}
"""


def status(*words):
    return CliRunner().invoke(app, ["status", *words], catch_exceptions=False).output


def seeds_by_state(output, label):
    (line,) = re.findall(rf"^{label}\b.*?((?:  +[\d,-]+){{5}})$", output, re.MULTILINE)
    states = ("done", "running", "failed", "diverged", "missing")
    return {state: seeds for state, seeds in zip(states, line.split(), strict=True) if seeds != "-"}


@pytest.mark.slow
def test_status_follows_a_workflow_that_is_killed(folder):
    faulty = GUIDE_FILES["plugins/methods/ridge.py"].replace(
        "query = batch.held_out", "raise RuntimeError('my bug')"
    )
    write(folder, {"plugins/methods/ridge.py": faulty, "endless.yaml": ENDLESS})
    words = ["table1", "--configfile", "endless.yaml"]

    def asked():
        return write(folder, {}).npsuite("status", *words)

    assert "Of 3 runs: 0 done, 0 running, 0 failed, 0 diverged, 3 missing." in asked()
    command = [*NPSUITE, "make", "--cores", "2", *words]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as workflow:
        try:
            deadline = time.monotonic() + 300
            while not re.search(r"left\n.*1 done, 1 running, 1 f", during := asked(), re.DOTALL):
                assert workflow.poll() is None, during
                assert time.monotonic() < deadline, during
                time.sleep(0.5)
        finally:
            os.killpg(workflow.pid, signal.SIGKILL)
    assert seeds_by_state(during, "Blind") == {"done": "0"}
    assert seeds_by_state(during, "CNP") == {"running": "0"}
    assert re.search(r"seed 0: step [\d,]+ of 10,000,000, loss \S+, .*\d:\d\d:\d\d left", during)
    log = re.search(r"Ridge, seed 0: failed: RuntimeError: my bug\n +log: (\S+)", during)[1]
    assert "Traceback" in Path(log).read_text()

    after = asked()
    assert seeds_by_state(after, "CNP") == {"missing": "0"}
    assert seeds_by_state(after, "Ridge") == {"failed": "0"}
    assert re.search(r"seed 0: stopped near step [1-9]", after)
    assert "0 running" in after


def test_status_counts_only_the_runs_of_the_table():
    words = ["table1", "--budget", "smoke", "--methods", "cnp", "--seeds", "3"]
    assert seeds_by_state(status(*words), "CNP") == {"missing": "0-2"}
    finished(smoke_run(seed=1))
    finished(smoke_run(lr=0.5))
    finished(smoke_run("blind"))
    assert seeds_by_state(status(*words), "CNP") == {"done": "1", "missing": "0,2"}


def test_status_counts_reused_records_as_done():
    output = status("table1", "--methods", "blind", "--seeds", "6", "--reuse", "published")
    assert seeds_by_state(output, "Blind") == {"done": "0-4", "missing": "5"}


def test_a_diverged_run_and_a_damaged_record_are_not_done():
    assert state_of(finished(smoke_run(lr=1e30)).run).name == "diverged"
    run = finished(smoke_run()).run
    run.record_path.with_name(records.METRICS).write_text("")
    assert state_of(run).name == "failed"
    assert run.command in state_of(run).detail


def test_a_direct_run_that_fails_leaves_a_log_until_it_succeeds(monkeypatch):
    run = smoke_run()
    with monkeypatch.context() as faulty:
        faulty.setattr(Attempt, "finish", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            finished(run)
    assert state_of(run).detail.startswith("failed: ZeroDivisionError: division by zero\n")
    assert "Traceback" in run.path("logs", ".log").read_text()
    assert state_of(finished(run).run) == ("done", "")


def test_a_run_that_is_trained_again_is_running_although_it_has_a_record():
    run = finished(smoke_run()).run
    with reporting(run, None):
        assert state_of(run) == ("running", "starting")
    assert state_of(run).name == "done"


def test_without_file_locks_a_run_is_running_until_it_falls_silent(monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "no locks")

    monkeypatch.setattr(fcntl, "flock", flock)
    with reporting(run := smoke_run(), None):
        assert state_of(run).name == "running"
        os.utime(run.scratch_path(progress.NOTE), (0, 0))
        assert state_of(run).name == "missing"


def test_the_time_left_follows_the_pace_since_resuming(monkeypatch):
    attempt = Attempt(run := smoke_run(steps=100), "cpu")
    with reporting(run, None) as watch:
        for now, step in ((7.0, 40), (27.0, 50)):
            monkeypatch.setattr(time, "monotonic", lambda now=now: now)
            attempt.referee.trainer.step = step
            watch.report(attempt.referee)
        assert progress.read(run).seconds_left == 100


def test_seeds_are_written_as_the_command_takes_them():
    assert [as_ranges(seeds) for seeds in ([], [3], [0, 1, 2, 4, 6, 7])] == ["-", "3", "0-2,4,6-7"]


def test_tensorboard_gets_the_records_curves_once_although_the_run_was_interrupted(monkeypatch):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    run, advance = smoke_run(task="gp_curves"), Trainer.advance
    with monkeypatch.context() as faulty:
        faulty.setattr("benchmark.runner.execute.REPORT_SECONDS", 0)
        faulty.setattr("benchmark.runner.execute.CHECKPOINT_SECONDS", 0)
        faulty.setattr(Trainer, "advance", lambda self: 1 / 0 if self.step == 12 else advance(self))
        with pytest.raises(ZeroDivisionError):
            finished(run)
    time.sleep(1)  # event files are read in the order of their seconds
    rows = records.rows_of(finished(run).tables[records.METRICS])
    board = events.EventAccumulator(
        str(run._replace(key=run.cell.training_key).path("tensorboard"))
    ).Reload()
    for tag, metric, contexts in (
        ("training_loss", "training_loss", ""),
        ("test/mse/contexts=10 only", "mse", "10 only"),
    ):
        kept = [row for row in rows if (row["metric"], row["contexts"]) == (metric, contexts)]
        expected = sorted((int(row["step"]), pytest.approx(float(row["value"]))) for row in kept)
        assert [(each.step, each.value) for each in board.Scalars(tag)] == expected
