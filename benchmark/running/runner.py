"""Carrying out runs: skip what is done, train the rest, and stop safely when told to."""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout
from tqdm import tqdm

from benchmark import catalog
from benchmark.errors import UserError
from benchmark.running import devices, process, records
from benchmark.running.attempts import Attempt
from benchmark.running.runs import SEEDS_TOGETHER, Run

log = logging.getLogger("npsuite")

CHECKPOINT_SECONDS = 30.0


def execute(
    runs: list[Run], device: str, *, redo_before: float = 0.0, wait: bool = False
) -> Iterator[records.Record]:
    """Yield the records of one cell's runs, training those that have none.

    A record written before the time `redo_before` is replaced once its successor is complete.
    If another process has one of the runs, `wait` for it or else refuse.
    """
    devices.require(device)
    process.configure()
    cell = runs[0].cell
    if device == "cuda" and not catalog.method_class(cell.method, cell.task).capturable:
        log.warning("%s cannot be captured as a CUDA graph, so it runs eagerly.", cell.method)
    for first in range(0, len(runs), SEEDS_TOGETHER[device]):
        with ExitStack() as locks:
            attempts = []
            for run in runs[first : first + SEEDS_TOGETHER[device]]:
                locks.enter_context(exclusive(run, wait))
                if record := usable_record(run, redo_before):
                    log.info("%s is already done; --force trains it again.", run)
                    yield record
                else:
                    attempts.append(Attempt(run, device))
            if attempts:
                train(attempts)
            yield from (attempt.finish() for attempt in attempts)


def usable_record(run: Run, redo_before: float) -> records.Record | None:
    path = run.record_path()
    if not path.exists() or path.stat().st_mtime < redo_before:
        return None
    try:
        return records.read(run)
    except records.DamagedRecordError as error:
        log.warning("%s Training it again.", str(error).splitlines()[0])
        return None


def train(attempts: list[Attempt]) -> None:
    """Advance the attempts in turn. On a GPU their updates then overlap."""
    bar = tqdm(
        desc=", ".join([str(attempts[0].run), *(str(each.run.seed) for each in attempts[1:])]),
        total=sum(each.trainer.steps for each in attempts),
        initial=sum(each.trainer.step for each in attempts),
        unit="step",
        disable=None,  # on a terminal only: logs get a line per checkpoint
    )
    saved = time.monotonic()
    with bar, deferred_signals() as signals:
        while unfinished := [each for each in attempts if not each.trainer.finished]:
            for attempt in unfinished:
                attempt.advance()
            bar.update(sum(each.trainer.step for each in attempts) - bar.n)
            if signals:
                break
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                for attempt in attempts:
                    attempt.save()
                    if bar.disable:
                        log.info("%s: step %d.", attempt.run, attempt.trainer.step)
                saved = time.monotonic()
        for attempt in attempts:
            attempt.save()
    if signals:
        log.warning("Stopped at step %d. The same command continues.", attempts[0].trainer.step)
        raise SystemExit(128 + signals[0])


@contextmanager
def exclusive(run: Run, wait: bool) -> Iterator[None]:
    """Hold the run's lock, which the operating system frees however the process ends."""
    path = run.scratch_path("lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if not wait:
            raise UserError(f"Another process is working on {run}; let it finish.") from None
        log.info("Another process is working on %s; waiting for it.", run)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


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
