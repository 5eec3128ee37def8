"""Carrying out runs: skip what is done, train and score the rest, and stop safely when told to."""

import logging
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from tqdm import tqdm

from benchmark.config import catalog
from benchmark.config.cells import SEEDS_TOGETHER, Cell
from benchmark.errors import UserError
from benchmark.files import locked
from benchmark.runner import hardware
from benchmark.runner.attempts import Attempt, scored
from benchmark.runner.reporting import ProgressReporter, reporting
from benchmark.store import checkpoints, records
from benchmark.store.finding import Store, find_weights
from benchmark.store.runs import Run
from benchmark.train import process

log = logging.getLogger("npsuite")

CHECKPOINT_SECONDS = 30.0
REPORT_SECONDS = 1.0


def execute(
    runs: list[Run], device: str, *, force: bool = False, threads: int = 1
) -> Iterator[records.Record]:
    """Yield the records of one cell's runs, making those that are missing.

    With `force` all are trained again, and an old record stays until its successor is complete.
    """
    hardware.require(device)
    redo_before = time.time() if force else 0
    for first in range(0, len(runs), SEEDS_TOGETHER[device]):
        block = runs[first : first + SEEDS_TOGETHER[device]]
        done = {} if force else {run.seed: finished_record(run) for run in block}
        missing = [run for run in block if not done.get(run.seed)]
        train(missing, device, redo_before=redo_before, threads=threads)
        for run in block:
            yield done.get(run.seed) or score(run, device, redo_before=time.time(), threads=threads)


def finished_record(run: Run) -> records.Record | None:
    if not (found := Store().find(run.cell, run.seed)):
        if reason := Store().why_not_found(run.cell, run.seed):
            log.info("The record of %s is out of date: %s.", run, reason)
        return None
    try:
        record = records.read(found)
    except records.DamagedRecordError as error:
        log.warning("%s Making it again.", str(error).splitlines()[0])
        return None
    log.info("%s is already done; --force trains it again.", run)
    return record


def train(
    runs: list[Run],
    device: str,
    *,
    redo_before: float = 0.0,
    wait: bool = False,
    threads: int = 1,
    capture: bool = True,
    log_file: Path | None = None,
) -> None:
    """Train one cell's runs together, but for those with weights from after `redo_before`.

    If another process has one of the runs, `wait` for it or else refuse.
    """
    with ExitStack() as held:
        for run in runs:
            held.enter_context(exclusive(run, wait))
        if not (runs := [run for run in runs if not has_weights(run, redo_before)]):
            return
        reporters = [held.enter_context(reporting(run, log_file)) for run in runs]
        held.enter_context(on_device(device, threads))
        warn_if_slow(runs[0].cell, device)
        attempts = {Attempt(each.run, device, capture): each for each in reporters}
        advance(attempts)
        for attempt in attempts:
            attempt.finish(together=len(attempts))


def score(
    run: Run,
    device: str,
    *,
    redo_before: float = 0.0,
    wait: bool = False,
    threads: int = 1,
    log_file: Path | None = None,
) -> records.Record:
    """Make a run's record from its weights, unless it has one from after `redo_before`."""
    with exclusive(run, wait):
        run = Store().run_for(run.cell, run.seed)
        with suppress(records.DamagedRecordError, FileNotFoundError):
            if run.record_path.stat().st_mtime >= redo_before:
                return records.read(run)
        with reporting(run, log_file) as reporter, on_device(device, threads):
            reporter.scoring()
            reporter.scored(record := scored(run, device))
    return record


def has_weights(run: Run, since: float) -> bool:
    with suppress(checkpoints.DamagedCheckpointError):
        if (note := find_weights(run.cell, run.seed)) and note.path.stat().st_mtime >= since:
            return bool(checkpoints.load(note.path))
    return False


def on_device(device: str, threads: int) -> AbstractContextManager[None]:
    hardware.require(device)
    process.configure(threads)
    return hardware.a_card() if device == "cuda" else nullcontext()


def warn_if_slow(cell: Cell, device: str) -> None:
    if device == "cuda" and not catalog.method_class(cell.method, cell.task).capturable:
        log.warning("%s cannot be captured as a CUDA graph, so it runs eagerly.", cell.method)
    if cell.method_settings.get("precision") == "bfloat16" and not hardware.has_bfloat16(device):
        log.warning("This %s has to emulate bfloat16, which is slower than float32.", device)


def advance(attempts: dict[Attempt, ProgressReporter]) -> None:
    """Advance the attempts in turn. On a GPU their updates then overlap."""
    referees = [attempt.referee for attempt in attempts]
    first, *others = (attempt.run for attempt in attempts)
    bar = tqdm(
        desc=", ".join([str(first), *(str(run.seed) for run in others)]),
        total=sum(each.trainer.steps for each in referees),
        initial=sum(each.trainer.step for each in referees),
        unit="step",
        disable=None,  # on a terminal only: logs get a line per checkpoint
    )

    def report() -> None:
        for attempt, reporter in attempts.items():
            reporter.report(attempt.referee)

    def save() -> None:
        for attempt in attempts:
            attempt.save()
            if bar.disable and not attempt.referee.trainer.finished:
                log.info("%s: step %d.", attempt.run, attempt.referee.trainer.step)

    report()
    report_if_due, save_if_due = every(REPORT_SECONDS, report), every(CHECKPOINT_SECONDS, save)
    with bar, deferred_signals() as signals:
        while not signals and (unfinished := [r for r in referees if not r.trainer.finished]):
            for referee in unfinished:
                referee.advance()
            bar.update(sum(each.trainer.step for each in referees) - bar.n)
            report_if_due()
            save_if_due()
        save()
        report()
    if signals:
        log.warning("Stopped at step %d. The same command continues.", referees[0].trainer.step)
        raise SystemExit(128 + signals[0])


def every(seconds: float, action: Callable[[], None]) -> Callable[[], None]:
    """A function that acts only if that long has passed since it last did."""
    last = time.monotonic()

    def if_due() -> None:
        nonlocal last
        if time.monotonic() - last > seconds:
            action()
            last = time.monotonic()

    return if_due


def exclusive(run: Run, wait: bool) -> AbstractContextManager[None]:
    def before_waiting() -> None:
        if not wait:
            raise UserError(f"Another process is working on {run}; let it finish.")
        log.info("Another process is working on %s; waiting for it.", run)

    return locked(run.scratch_path("lock"), before_waiting)


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM without acting, so that no update is cut in half."""
    received: list[int] = []
    previous = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
