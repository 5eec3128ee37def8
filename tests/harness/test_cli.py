import re
import subprocess
import sys

import pytest
from support import NPSUITE, finished, smoke_run
from typer.testing import CliRunner

from benchmark.cli import cost
from benchmark.cli.app import app
from benchmark.config import catalog
from benchmark.config.experiments import targets
from benchmark.score.predicting import Predictor

pytestmark = pytest.mark.usefixtures("folder")


def output_of(command):
    return CliRunner().invoke(app, command, catch_exceptions=False).output


def test_list_names_every_target_task_and_method():
    listed = re.findall(r"^  (\w+)  +\S", output_of("list"), re.MULTILINE)
    assert {*targets(), *catalog.task_names(), *catalog.method_names()} <= set(listed)


@pytest.mark.parametrize("name", catalog.task_names() + catalog.method_names())
def test_every_setting_has_a_meaning(name):
    for of_form in output_of(f"list {name}").partition("\n\nReadings")[0].split("\n\n"):
        heading, *lines = of_form.splitlines()
        assert bool(lines) != heading.startswith("There are no settings")
        assert all(re.match(r"  \w+ = .*\S  +\S", line) for line in lines)


def test_listing_rendering_and_the_snakefile_import_no_pytorch():
    script = """
import sys
from benchmark.cli import app as cli
from benchmark.config import listing
from benchmark.config.task_files import task_file
from benchmark.report import all_experiments
from benchmark.workflow import closing, wiring
task_file("acrobot")
listing.full_listing()
print("torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_mistake_is_two_lines_and_writes_nothing(folder):
    done = subprocess.run([*NPSUITE, "run", "acrobat", "cnp"], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("npsuite: Unknown task 'acrobat'. Did you mean 'acrobot'?\n")
    assert len(done.stderr.splitlines()) == 2
    assert not list(folder.iterdir())


def test_a_changed_run_says_whether_an_output_uses_it():
    command = "run mixture_curve cnp --budget smoke --set "
    assert "a part of moenp_fig3" in output_of(command + "reading=overlapping")
    assert "`settings` puts it in a table" in output_of(command + "lr=0.5")


def test_cost_adds_up_the_missing_runs(monkeypatch):
    finished(smoke_run("cnp", seed=1))
    costs = {"cnp": cost.Cost(3600, 300), "np": cost.Cost(1800, 400)}
    monkeypatch.setattr(cost, "in_a_fresh_process", lambda cell: costs[cell.method])
    lines = output_of("cost table1 --budget smoke --seeds 3 --methods cnp,np").splitlines()
    assert [line.split()[-3:] for line in lines[2:]] == [
        ["2", "2.000", "300"],
        ["3", "1.500", "400"],
        ["5", "3.500", "400"],
    ]


def test_cost_names_a_cell_that_was_killed_and_keeps_the_others(monkeypatch):
    def timed(cell):
        if cell.method == "np":
            raise cost.BrokenProcessPool
        return cost.Cost(3600, 300)

    monkeypatch.setattr(cost, "in_a_fresh_process", timed)
    *_, total, last = cost.report([smoke_run("np"), smoke_run("cnp")]).splitlines()
    assert total.split() == ["total", "1", "1.000", "300"]
    assert last == "Left out: acrobot np was killed, probably for lack of memory."


def test_cost_scales_the_timed_updates_to_the_budget(monkeypatch):
    monkeypatch.setattr(cost.time, "process_time", lambda: 7.0)
    monkeypatch.setattr(cost, "seconds_per_update", lambda *_: 0.5)
    assert cost.probe(smoke_run(steps=1000).cell).seconds == 7 + 1000 * 0.5


def test_cost_repeats_slow_work_less_and_still_scales_it_up(monkeypatch):
    done, predict = [], Predictor.predict  # the clock counts updates and predicted tasks
    monkeypatch.setattr(cost.Trainer, "update", lambda _: done.append(1))
    monkeypatch.setattr(
        Predictor, "predict", lambda *given: done.append(len(given[-1])) or predict(*given)
    )

    def probed(seconds_each):
        done.clear()
        monkeypatch.setattr(cost.time, "process_time", lambda: seconds_each * sum(done))
        return cost.probe(smoke_run(steps=1000).cell).seconds / seconds_each, sum(done)

    (quick, much), (slow, little) = probed(2**-9), probed(64)
    assert little < much / 2
    assert quick > 1000
    assert slow == pytest.approx(quick, rel=0.01)


def test_cost_times_a_slow_joint_score_once_and_scales_it_up(monkeypatch):
    scored = []  # the clock counts a minute for each task
    monkeypatch.setattr(Predictor, "joint_log_likelihoods", lambda *given: scored.append(given[-1]))
    monkeypatch.setattr(cost.time, "process_time", lambda: 60 * sum(scored))
    scorer = cost.Referee.of(smoke_run(task="sawtooth", jointly_scored=4).cell, seed=0).scorer
    assert cost.joint_seconds(scorer) == 60 * 4 * 3  # in each of three tests
    assert scored == [1]


def test_a_tasks_readings_are_listed_and_can_be_run(folder):
    assert re.search(r"\nReadings\n  piecewise .*\n  overlapping ", output_of("list mixture_curve"))
    assert "a part of moenp_fig3" in output_of(
        "run mixture_curve cnp --budget smoke --reading overlapping"
    )
