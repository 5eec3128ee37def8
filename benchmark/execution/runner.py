"""Carrying out runs: skip what is done, train the rest, and stop safely when told to."""

import logging
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from tqdm import tqdm

from benchmark.config import catalog
from benchmark.config.cells import SEEDS_TOGETHER, Cell
from benchmark.errors import UserError
from benchmark.execution import hardware
from benchmark.execution.attempts import Attempt
from benchmark.execution.watching import Watch, watched
from benchmark.files import locked, write_atomically
from benchmark.running import process
from benchmark.store import records
from benchmark.store.finding import Store
from benchmark.store.runs import Run

log = logging.getLogger("npsuite")

CHECKPOINT_SECONDS = 30.0
REPORT_SECONDS = 1.0


def execute(
    runs: list[Run],
    device: str,
    *,
    redo_before: float = 0.0,
    wait: bool = False,
    threads: int = 1,
    capture: bool = True,
    log_file: Path | None = None,
) -> Iterator[records.Record]:
    """Yield the records of one cell's runs, training those that have none.

    A record written before the time `redo_before` is replaced once its successor is complete.
    If another process has one of the runs, `wait` for it or else refuse.
    """
    hardware.require(device)
    process.configure(threads)
    warn_if_slow(runs[0].cell, device)
    store = Store()
    for first in range(0, len(runs), SEEDS_TOGETHER[device]):
        with ExitStack() as held:
            watches = []
            for run in runs[first : first + SEEDS_TOGETHER[device]]:
                held.enter_context(exclusive(run, wait))
                if record := usable_record(store, run, redo_before):
                    yield record
                else:
                    watches.append(held.enter_context(watched(run, log_file)))
            if watches:
                held.enter_context(hardware.a_card() if device == "cuda" else nullcontext())
                attempts = {Attempt(each.run, device, capture): each for each in watches}
                train(attempts)
                for attempt, watch in attempts.items():
                    yield watch.done(attempt.finish(together=len(attempts)))


def warn_if_slow(cell: Cell, device: str) -> None:
    if device == "cuda" and not catalog.method_class(cell.method, cell.task).capturable:
        log.warning("%s cannot be captured as a CUDA graph, so it runs eagerly.", cell.method)
    if cell.method_settings.get("precision") == "bfloat16" and not hardware.has_bfloat16(device):
        log.warning("This %s has to emulate bfloat16, which is slower than float32.", device)


def usable_record(store: Store, run: Run, redo_before: float) -> records.Record | None:
    if not (found := store.find(run.cell, run.seed)):
        if older := store.find_older(run.cell, run.seed):
            log.info("Made by older code (%s), and so not used:\n%s", older[1], older[0])
        return None
    if found.record_path.stat().st_mtime < redo_before:
        return None
    try:
        record = records.read(found)
    except records.DamagedRecordError as error:
        log.warning("%s Training it again.", str(error).splitlines()[0])
        return None
    write_atomically(store.traces_to_keep)
    by = "" if found.name == run.name else ", by code that behaves as today's does"
    log.info("%s is already done%s; --force trains it again.", run, by)
    return record


def train(attempts: dict[Attempt, Watch]) -> None:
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
        for attempt, watch in attempts.items():
            watch.report(attempt.referee)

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
