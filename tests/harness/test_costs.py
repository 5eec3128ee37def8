"""The measures of a method's arithmetic and memory."""

import pytest
import torch
from support import finished, smoke_run

from benchmark.score import costs
from benchmark.store import records

pytestmark = pytest.mark.usefixtures("folder")


def measured(method, metric, **settings):
    record = finished(smoke_run(method, task="timed_curves", steps=1, **settings))
    rows = records.rows_of(record.tables[records.METRICS])
    return {row["context"]: float(row["value"]) for row in rows if row["metric"] == metric}


def test_the_peak_is_the_most_that_is_held_at_once():
    def call():
        held = [torch.empty(1000), torch.empty(2000)]
        held.pop()
        held.append(torch.empty(500))

    assert costs.peak_bytes(call) == 4 * 3000


def test_the_flops_of_an_update_are_those_of_its_layers():
    sizes = {"points": 10, "training_context": [10, 10], "batch_size": 4}
    forward = 2 * 40 * (1 * 16 + 16 * 16 + 16 * 2)
    backward = 2 * forward - 2 * 40 * 16  # the inputs need no gradient
    assert measured("blind", "update_flops", **sizes) == {"": forward + backward}
    assert measured("gp", "update_flops") == {"": 0}


def test_lbanps_memory_is_linear_in_the_context():
    small, large = measured("lbanp", "prediction_mb", timed_contexts=[1000, 2000]).values()
    assert large / small == pytest.approx(2, rel=0.15)


def test_a_size_that_could_pass_the_limit_is_not_tried(monkeypatch):
    monkeypatch.setattr(costs, "MOST_MB", 50)
    assert list(measured("te_tnp", "prediction_ms", timed_contexts=[10, 20, 50_000])) == [
        "10",
        "20",
    ]
