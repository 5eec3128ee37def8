import getpass
import json
import math
import shlex
import socket

import pytest
from support import finished, smoke_run
from typer.testing import CliRunner

from benchmark.cli.app import app
from benchmark.errors import UserError, warn
from benchmark.store import records

pytestmark = pytest.mark.usefixtures("folder")


def test_a_record_reads_back_as_written():
    record = finished(smoke_run("moe_np", task="mixture_curve"))
    assert records.read(record.run) == record
    assert set(record.tables) == {"metrics.csv", "example.csv"}


def test_a_record_holds_its_settings_and_a_command_that_remakes_it():
    record = finished(smoke_run("cavia", seed=3, lr=3e-4, masses=[0.4, 1.6]))
    path = record.run.record_path
    content = json.loads(path.read_text())
    assert content["cell"]["method_settings"]["lr"] == 3e-4
    assert {"python", "torch"} <= content["packages"].keys()

    path.unlink()
    output = CliRunner().invoke(app, shlex.split(content["command"])[1:]).output
    assert "different run" in output
    assert records.read(record.run).tables == record.tables


def test_a_record_names_no_user_host_or_absolute_path():
    text = finished(smoke_run()).run.record_path.read_text()
    assert "/" not in text
    assert f'"{getpass.getuser()}"' not in text
    assert f'"{socket.gethostname()}"' not in text


def test_divergence_is_recorded():
    record = finished(smoke_run("maml", inner_lr=1e30, inner_steps=3))
    assert record.facts["status"] == "diverged"
    rows = records.rows_of(record.tables[records.METRICS])
    errors = [float(row["value"]) for row in rows if row["metric"] == "mse"]
    assert errors
    assert all(map(math.isnan, errors))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("record.json", lambda text: text[:100]),
        ("record.json", lambda text: "[]"),
        ("record.json", lambda text: text.replace('"lr": 0.001', '"lr": 0.002')),
        ("metrics.csv", lambda text: text[:-20]),
        ("metrics.csv", lambda text: text.replace("0.", "1.", 1)),
    ],
)
def test_a_damaged_record_is_named_and_then_remade(name, damage, caplog, capsys):
    record = finished(smoke_run())
    path = record.run.record_path.with_name(name)
    path.write_text(damage(path.read_text()))
    with pytest.raises(UserError, match=r"damaged.*\n.*npsuite run acrobot cnp --seed 0"):
        records.read(record.run)
    warn.cache_clear()
    assert finished(smoke_run()).tables == record.tables
    assert "damaged" in caplog.text + capsys.readouterr().err


def test_windows_line_ends_are_no_damage():
    record = finished(smoke_run())
    for path in record.run.record_path.parent.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert records.read(record.run) == record


def test_a_record_of_a_later_format_is_left_alone():
    run = finished(smoke_run()).run
    later = run.record_path.read_text().replace('"format": 2', '"format": 99')
    run.record_path.write_text(later)
    with pytest.raises(UserError, match="upgrade"):
        finished(run)
    assert run.record_path.read_text() == later
