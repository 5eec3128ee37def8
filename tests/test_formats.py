"""Files of every released format open in every later release. Never regenerate the samples."""

import json
from pathlib import Path

import pytest

from benchmark.resolving import build
from benchmark.running import checkpoints, records
from benchmark.running.runs import Run
from benchmark.running.training import Trainer

FORMATS = sorted(Path(__file__).with_name("formats").iterdir())


def test_the_current_formats_have_samples():
    assert FORMATS[-1].name == str(max(records.FORMAT, checkpoints.FORMAT))


@pytest.mark.parametrize("sample", FORMATS, ids=lambda path: path.name)
def test_a_stored_record_opens_and_its_checkpoint_resumes(sample, monkeypatch):
    monkeypatch.chdir(sample)
    (path,) = sample.rglob("record.json")
    record = records.read(Run.model_validate(json.loads(path.read_bytes())))
    assert record.tables[records.METRICS] == path.with_name("metrics.csv").read_text()

    trainer = Trainer(*build(record.run.cell), record.run.stream)
    trainer.load_state_dict(checkpoints.load(sample / "checkpoint.pt")["trainer"])
    assert trainer.step == 2
    while not trainer.finished:
        trainer.advance()
    rows = records.rows_of(record.tables[records.METRICS])
    losses = [float(row["value"]) for row in rows if row["metric"] == records.TRAINING_LOSS]
    assert list(trainer.losses.values()) == pytest.approx(losses, rel=1e-4)
