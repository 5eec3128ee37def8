"""Showing a run's progress outside its process: to `npsuite status`, and to TensorBoard."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.runner import progress
from benchmark.runner.progress import Progress
from benchmark.store import records
from benchmark.store.runs import Run
from benchmark.train.referee import Referee


class ProgressReporter:
    """Writes one run's note of progress, and its TensorBoard events."""

    def __init__(self, run: Run, log: Path | None) -> None:
        self.run, self.log = run, log
        self.note = Progress(log=str(log or ""))
        self.began: tuple[float, int] | None = None
        self.board: Board | None = None
        progress.write(run, self.note)

    def report(self, referee: Referee) -> None:
        trainer, now = referee.trainer, time.monotonic()
        if not self.began:
            self.began = now, trainer.step
            self.board = Board(self.run, trainer.step) if find_spec("tensorboard") else None
        then, first = self.began
        trainer.synchronize()
        self.note.phase = "training"
        self.note.step, self.note.steps = trainer.step, trainer.steps
        self.note.loss = None if trainer.latest_loss is None else trainer.latest_loss.item()
        if taken := trainer.step - first:
            self.note.seconds_left = (now - then) * (trainer.steps - trainer.step) / taken
        progress.write(self.run, self.note)
        if self.board:
            self.board.add(referee.progress + referee.losses())

    def scoring(self) -> None:
        self.note.phase = "scoring"
        progress.write(self.run, self.note)

    def scored(self, record: records.Record) -> None:
        if find_spec("tensorboard"):
            rows = records.rows_of(record.tables[records.METRICS])
            last = [row for row in rows if row["step"] == rows[0]["step"]]
            self.board = Board(self.run, None)
            self.board.add([row for row in last if row["metric"] != records.TRAINING_LOSS])

    def failed(self, error: Exception) -> None:
        if isinstance(error, UserError):
            text = str(error)
        else:
            text = "".join(traceback.format_exception(error))
        if not self.log:  # its traceback would be lost with the terminal
            with suppress(UserError):
                write_atomically({(log := self.run.path("logs", ".log")): text})
                self.note.log = str(log)
        self.note.phase, self.note.error = "failed", text.strip().rpartition("\n")[2]
        progress.write(self.run, self.note)


@contextmanager
def reporting(run: Run, log: Path | None) -> Iterator[ProgressReporter]:
    with progress.present(run):
        reporter = ProgressReporter(run, log)
        try:
            yield reporter
        except Exception as error:
            reporter.failed(error)
            raise
        else:
            progress.clear(run)
        finally:
            if reporter.board:
                reporter.board.writer.close()


class Board:
    """A run's losses and scores as TensorBoard events."""

    def __init__(self, run: Run, step: int | None) -> None:
        from torch.utils.tensorboard import SummaryWriter

        # TensorBoard then hides what an earlier attempt wrote from this step on.
        folder = run._replace(key=run.cell.training_key).path("tensorboard")
        self.writer = SummaryWriter(folder, purge_step=step)
        self.split, self.first = run.cell.split, step or 0
        self.written: set[tuple[str, int]] = set()

    def add(self, rows: list[dict[str, Any]]) -> None:
        """Write the rows that are new."""
        for row in rows:
            tag, step = self.tag_of(row), int(row["step"])
            if step >= self.first and (tag, step) not in self.written:
                self.written.add((tag, step))
                self.writer.add_scalar(tag, float(row["value"]), step)
        self.writer.flush()

    def tag_of(self, row: dict[str, Any]) -> str:
        if row["metric"] == records.TRAINING_LOSS:
            return records.TRAINING_LOSS
        conditions = sorted(f"{k}={v}" for k, v in records.conditions_of(row).items())
        return "/".join([self.split, row["metric"], *conditions])
