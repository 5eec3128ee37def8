"""What an unfinished run is doing. Its process writes that, and `npsuite status` reads it."""

import time
from contextlib import AbstractContextManager, suppress
from typing import Literal

from pydantic import BaseModel, ConfigDict

from benchmark.errors import refuse_newer
from benchmark.files import is_locked, locked
from benchmark.store.runs import Run

FORMAT = 1
NOTE, PRESENCE = "progress.json", "running"
SILENT_SECONDS = 120  # after which a run counts as stopped, where files cannot be locked


class Progress(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    format: int = FORMAT
    phase: Literal["starting", "training", "scoring", "failed"] = "starting"
    step: int = 0
    steps: int = 0
    loss: float | None = None
    seconds_left: float | None = None
    """Of training, at the pace of this process."""
    error: str = ""
    log: str = ""


def write(run: Run, progress: Progress) -> None:
    path = run.scratch_path(NOTE)
    with suppress(OSError):  # it is no result, so it is neither synced nor worth a failure
        path.with_suffix(".new").write_text(progress.model_dump_json(), "utf-8")
        path.with_suffix(".new").replace(path)


def read(run: Run) -> Progress | None:
    try:
        progress = Progress.model_validate_json(run.scratch_path(NOTE).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    refuse_newer(run.scratch_path(NOTE), progress.format, FORMAT)
    return progress


def clear(run: Run) -> None:
    run.scratch_path(NOTE).unlink(missing_ok=True)


def present(run: Run) -> AbstractContextManager[None]:
    """Show that this process is at work on a run, until it leaves or is killed.

    The run's own lock would not do: a look at that could turn away a process that wants it.
    """
    return locked(run.scratch_path(PRESENCE))


def is_running(run: Run) -> bool:
    try:
        written = run.scratch_path(NOTE).stat().st_mtime
    except FileNotFoundError:
        return False
    held = is_locked(run.scratch_path(PRESENCE))
    return time.time() - written < SILENT_SECONDS if held is None else held
