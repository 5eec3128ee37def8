"""Running a job in a process of its own, which is forked from one that has imported PyTorch."""

import multiprocessing
import os
import sys
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from benchmark.errors import reported
from benchmark.paths import SOURCE_ROOT

JOBS = "benchmark.workflow.jobs"
JOB_HAS_FAILED = "The job has failed."
PRELOADED = [
    "snakemake.cli",
    "benchmark.cli",
    JOBS,
    "benchmark.score.supervised",
    "torch.utils.tensorboard",
]
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def launch(log: Any, job: str, *arguments: Any, echo: bool = False) -> None:
    """Call a function of `jobs`, with its output in a log. With `echo`, print that too."""
    outcome, sender = multiprocessing.Pipe(duplex=False)
    process = server().Process(target=work, args=(sender, str(log), job, arguments))
    process.start()
    sender.close()
    try:  # exit codes get mixed up when several threads wait for processes
        has_succeeded = outcome.recv()
    except EOFError:
        has_succeeded = False
    process.join()
    for line in Path(str(log)).read_text("utf-8", "replace").splitlines():
        if echo or (line.startswith("npsuite: ") and has_succeeded):
            print(line)
    if not has_succeeded:
        raise WorkflowError(f"{JOB_HAS_FAILED} Its log is {log}.")


@cache
def server() -> Any:
    # Jobs run this very copy of npsuite, whatever is installed or lies in the folder.
    path = os.pathsep.join(filter(None, [str(SOURCE_ROOT), os.environ.get("PYTHONPATH")]))
    os.environ.update(ONE_THREAD, PYTHONSAFEPATH="1", PYTHONPATH=path)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    return context


def work(sender: Connection, log: str, job: str, arguments: tuple[Any, ...]) -> None:
    with Path(log).open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    with reported():
        getattr(import_module(JOBS), job)(*arguments)
    sender.send(True)
