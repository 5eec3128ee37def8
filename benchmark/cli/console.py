"""Running a command line, for `npsuite` and for the workflow's jobs."""

import atexit
import gc
import warnings

import typer

from benchmark.errors import reported


def launch(app: typer.Typer, name: str | None = None) -> None:
    # gpytorch raises this as it is imported, and a user can do nothing about it.
    warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
    atexit.register(gc.freeze)  # or Python spends its last moments sweeping PyTorch's objects
    with reported():
        app(prog_name=name)
