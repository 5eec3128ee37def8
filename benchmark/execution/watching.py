"""Showing a run's progress outside its process: to `npsuite status`, and to TensorBoard."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmark.errors import UserError
from benchmark.running.referee import Referee
from benchmark.store import progress, records
from benchmark.store.progress import Progress
from benchmark.store.runs import Run


class Watch:
    """The public face of one run in this process."""

    def __init__(self, run: Run, log: Path | None) -> None:
        self.run, self.log = run, log
        self.note = Progress(log=str(log or ""))
        self.began: tuple[float, int] | None = None
        self.board: Board | None = None
        self.is_done = False
        progress.write(run, self.note)

    def report(self, referee: Referee) -> None:
        trainer, now = referee.trainer, time.monotonic()
        if not self.began:
            self.began = now, trainer.step
            self.board = Board(self.run, trainer.step) if find_spec("tensorboard") else None
        then, first = self.began
        trainer.synchronize()
        self.note.phase = "scoring" if trainer.finished else "training"
        self.note.step, self.note.steps = trainer.step, trainer.steps
        self.note.loss = None if trainer.latest_loss is None else trainer.latest_loss.item()
        if taken := trainer.step - first:
            self.note.seconds_left = (now - then) * (trainer.steps - trainer.step) / taken
        progress.write(self.run, self.note)
        if self.board:
            self.board.add(referee.progress + referee.losses())

    def done(self, record: records.Record) -> records.Record:
        if self.board:
            self.board.add(records.rows_of(record.tables[records.METRICS]))
        progress.clear(self.run)
        self.is_done = True
        return record

    def failed(self, error: Exception) -> None:
        if isinstance(error, UserError):
            text = str(error)
        else:
            text = "".join(traceback.format_exception(error))
        if not self.log:  # its traceback would be lost with the terminal
            with suppress(OSError):
                self.run.log_path.parent.mkdir(parents=True, exist_ok=True)
                self.run.log_path.write_text(text, "utf-8")
                self.note.log = str(self.run.log_path)
        self.note.phase, self.note.error = "failed", text.strip().rpartition("\n")[2]
        progress.write(self.run, self.note)


@contextmanager
def watched(run: Run, log: Path | None) -> Iterator[Watch]:
    with progress.present(run):
        watch = Watch(run, log)
        try:
            yield watch
        except Exception as error:
            if not watch.is_done:
                watch.failed(error)
            raise
        finally:
            if watch.board:
                watch.board.writer.close()


class Board:
    """A run's losses and scores as TensorBoard events."""

    def __init__(self, run: Run, step: int) -> None:
        from torch.utils.tensorboard import SummaryWriter

        # TensorBoard then hides what an earlier attempt wrote from this step on.
        self.writer = SummaryWriter(run.folder / "tensorboard" / run.name, purge_step=step)
        self.split, self.first = run.cell.split, step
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
