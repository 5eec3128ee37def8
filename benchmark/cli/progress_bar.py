"""A progress bar in place of Snakemake's account of its jobs, which stays in its log file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from snakemake.logging import logger
from tqdm import tqdm

from benchmark.errors import warn
from benchmark.workflow.launching import JOB_HAS_FAILED

CONSOLE, LOG_FILE = "DefaultStreamHandler", "DefaultLogFileHandler"


class ProgressBar:
    def __init__(self) -> None:
        self.bar: Any = None
        self.log_file, self.has_failure = "", False

    def attach(self, record: logging.LogRecord) -> bool:
        """Snakemake makes its handlers anew as it starts. A dry run has no log file."""
        handlers = {handler.name: handler for handler in logger.handlers}
        if CONSOLE in handlers and LOG_FILE in handlers:
            self.log_file = getattr(handlers[LOG_FILE], "baseFilename", "")
            handlers[CONSOLE].addFilter(self.is_shown)
        return True

    def is_shown(self, record: logging.LogRecord) -> bool:
        if getattr(record, "event", None) == "progress":
            done, total = vars(record)["done"], vars(record)["total"]
            if self.bar is None:
                self.bar = tqdm(total=total, unit="job", smoothing=0)
            self.bar.update(done - self.bar.n)
            if done == total:
                self.bar.close()
        # The workflow itself ends by naming each failed job's error and log.
        self.has_failure |= JOB_HAS_FAILED in record.getMessage()
        return record.levelno >= logging.WARNING and not self.has_failure


@contextmanager
def progress_bar() -> Iterator[None]:
    logger.addFilter((bar := ProgressBar()).attach)
    try:
        yield
    except SystemExit as end:
        if end.code and bar.log_file:
            warn(f"Snakemake's log is {bar.log_file}")
        raise
