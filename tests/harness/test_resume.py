import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from support import finished, smoke_run

from benchmark.errors import UserError, warn
from benchmark.runner import execute as runner
from benchmark.runner.attempts import Attempt
from benchmark.store import checkpoints, records

pytestmark = pytest.mark.usefixtures("folder")

EAGER_TO_SAVE = """
from benchmark.cli import app as cli
from benchmark.runner import execute as runner
runner.CHECKPOINT_SECONDS = 0.05
cli.main()
"""


def part_trained(run, steps=5):
    attempt = Attempt(run, "cpu")
    for _ in range(steps):
        attempt.referee.advance()
    attempt.save()
    return attempt.checkpoint


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_a_stopped_run_continues_and_equals_an_uninterrupted_one(stop, caplog):
    run = smoke_run("np", task="mixture_curve", steps=500)
    command = [sys.executable, "-c", EAGER_TO_SAVE, *run.command.split()[1:]]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not run.scratch_path("cpu.pt").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(stop)
        message = process.communicate()[1]
    assert process.returncode != 0
    assert stop == signal.SIGKILL or "The same command continues" in message
    assert not run.record_path.parent.exists()
    assert 0 < checkpoints.load(run.scratch_path("cpu.pt"))["trainer"]["step"] < 500

    with caplog.at_level("INFO"):
        resumed = finished(run)
    assert "resuming" in caplog.text
    assert not run.scratch_path("cpu.pt").exists()
    assert resumed.tables == finished(run, force=True).tables


def test_seeds_trained_together_equal_seeds_trained_alone(monkeypatch):
    runs = [smoke_run("moe_np", seed) for seed in range(3)]
    alone = [finished(run).tables for run in runs]
    monkeypatch.setitem(runner.SEEDS_TOGETHER, "cpu", 3)
    together = runner.execute(runs, "cpu", force=True)
    assert [record.tables for record in together] == alone


def flip_a_weight(content):
    weight = next(iter(torch.load("kept.pt")["trainer"]["method"].values()))
    at = content.index(weight.numpy().tobytes())
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[: len(b) // 2], flip_a_weight])
def test_a_damaged_checkpoint_is_named_and_changes_no_result(damage, caplog, capsys):
    expected = finished(smoke_run())
    path = part_trained(smoke_run())
    Path("kept.pt").write_bytes(path.read_bytes())
    path.write_bytes(damage(path.read_bytes()))
    warn.cache_clear()
    assert finished(smoke_run(), force=True).tables == expected.tables
    assert f"{path} is damaged" in caplog.text + capsys.readouterr().err


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("made",)


def test_loading_a_checkpoint_runs_no_code():
    torch.save({"format": 1, "trainer": MakesAFolder()}, "odd.pt")
    with pytest.raises(UserError, match="damaged"):
        checkpoints.load(Path("odd.pt"))
    assert not Path("made").exists()


@pytest.mark.parametrize("writes_that_fit", [0, 1, 2])
def test_a_full_disk_is_named_and_spares_the_finished_record(writes_that_fit, monkeypatch):
    record = finished(smoke_run())
    room = iter(range(writes_that_fit))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(UserError, match="No space left"):
        finished(smoke_run(), force=True)
    assert records.read(record.run) == record
    assert not list(Path().rglob("*.draft"))


def test_a_second_process_on_a_run_is_turned_away():
    run = smoke_run()
    with runner.exclusive(run, wait=False):
        second = subprocess.run(
            [sys.executable, "-m", "benchmark", *run.command.split()[1:]],
            capture_output=True,
            text=True,
        )
    assert second.returncode == 1
    assert (
        second.stderr
        == "npsuite: Another process is working on acrobot cnp seed 0; let it finish.\n"
    )


def test_a_finished_run_is_not_trained_again_unless_forced():
    path = finished(smoke_run()).run.record_path
    written = path.stat().st_mtime_ns
    finished(smoke_run())
    assert path.stat().st_mtime_ns == written
    finished(smoke_run(), force=True)
    assert path.stat().st_mtime_ns > written
