"""Which record, weights or checkpoint is used, and what is done about damage and missing locks."""

import errno
import fcntl
import os

import pytest
from support import finished, smoke_run

from benchmark.config.options import parse
from benchmark.errors import UserError
from benchmark.outputs import write_outputs
from benchmark.runner.attempts import Attempt
from benchmark.store import checkpoints, finding, records
from benchmark.store.finding import Store
from benchmark.train.referee import Referee
from benchmark.trained import load
from benchmark.workflow.plan import make_plan

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize(
    ("task", "method"),
    [("acrobot", "np"), ("mixture_curve", "moe_np"), ("mixture_curve", "atnp"), ("mnist", "cavia")],
)
def test_scores_from_stored_weights_are_those_of_the_model_that_was_trained(task, method):
    run = smoke_run(method, task=task)
    referee = Referee.of(run.cell, run.seed)
    while not referee.trainer.finished:
        referee.advance()
    assert finished(run).tables[records.METRICS] == records.as_csv(referee.metrics())


def test_more_test_tasks_train_nothing_and_give_what_a_new_run_would(monkeypatch):
    finished(smoke_run())
    with monkeypatch.context() as patch:
        patch.delattr(Referee, "advance")
        rescored = finished(smoke_run(test_tasks=7))
    assert rescored.tables == finished(smoke_run(test_tasks=7), force=True).tables
    assert rescored.tables != finished(smoke_run()).tables


def test_a_run_that_is_scored_on_the_way_is_trained_again_for_other_test_tasks():
    first, second = (smoke_run(scores_per_decade=1, test_tasks=count) for count in (6, 7))
    finished(first)
    assert finding.find_weights(first.cell, 0)
    assert not finding.find_weights(second.cell, 0)


def test_a_run_starts_while_another_cell_finishes_and_drops_its_checkpoint(monkeypatch):
    other = Attempt(smoke_run(lr=0.123), "cpu")
    other.save()
    read = checkpoints.note_at
    monkeypatch.setattr(checkpoints, "note_at", lambda found: found.unlink() or read(found))
    assert finding.find_checkpoint(smoke_run().cell, 0, "cpu") is None
    assert not other.checkpoint.exists()


def test_a_damaged_record_is_passed_over_with_a_warning(capsys):
    run = finished(smoke_run()).run
    run.record_path.write_text("{}")
    assert Store().find(run.cell, 0) is None
    assert "is damaged" in capsys.readouterr().err


def test_a_model_is_loaded_by_the_name_of_the_experiment_that_trained_it():
    config = {"budget": "smoke", "seeds": 1, "methods": "atnp"}
    for run in make_plan(parse(config), ["atnp_table1"]).runs:
        finished(run)
    assert load("atnp_table1", "ATNP", 0, "smoke", variant="converged").method.converged
    with pytest.raises(UserError, match="one of: before convergence, converged"):
        load("atnp_table1", "atnp", 0, "smoke")
    with pytest.raises(UserError, match="give that name in place of the task"):
        load("gp_curves", "atnp", 0, "smoke")


def test_without_file_locks_a_run_warns_and_leaves_nothing_to_block_the_next(monkeypatch, capsys):
    def flock(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    monkeypatch.setattr(fcntl, "flock", flock)
    run = smoke_run()
    run.scratch_path("lock").parent.mkdir(parents=True)
    run.scratch_path("lock").touch()  # as a killed job leaves it
    assert finished(run).facts["status"] == "finished"
    assert "Files cannot be locked here" in capsys.readouterr().err


def test_a_file_that_cannot_be_written_changes_no_other(folder):
    write_outputs({folder / "a.md": "old"})
    (folder / "blocked").touch()
    with pytest.raises(UserError, match=r"Cannot write \S+blocked/"):
        write_outputs({folder / "a.md": "new", folder / "blocked/x": ""})
    assert (folder / "a.md").read_text() == "old"


def test_a_file_that_no_ledger_lists_is_refused_or_else_set_aside(folder):
    (path := folder / "a.md").write_text("mine")
    with pytest.raises(UserError, match="is not npsuite's file"):
        write_outputs({path: "new"})
    write_outputs({path: "new"}, set_aside=True)
    assert [each.read_text() for each in (path, *folder.glob("earlier-*/*"))] == ["new", "mine"]
