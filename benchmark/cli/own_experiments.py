"""The experiment files that `compare` and `sweep` write for the user, and running them."""

import os
import re
import shlex
from functools import partial
from pathlib import Path
from typing import Any

from benchmark.cli.make import make
from benchmark.config import experiments
from benchmark.config.reader import as_yaml, read
from benchmark.errors import UserError, warn
from benchmark.files import locked
from benchmark.outputs import write_outputs
from benchmark.paths import CACHE, folders_of

MAX_NAME = 100


def free_name(name: str, kind: str) -> str:
    if not (re.fullmatch(experiments.NAME, name) and len(name) <= MAX_NAME):
        raise UserError(
            f"{name!r} cannot name a {kind}. Give --name up to {MAX_NAME} letters, digits, "
            "hyphens and underscores."
        )
    is_taken = name in {*experiments.targets(), *experiments.ACTIONS, *experiments.RESERVED}
    if is_taken and not path_of(name).exists():
        raise UserError(f"There is already a target {name!r}. Give another --name.")
    return name


def path_of(name: str) -> Path:
    return Path(os.path.relpath(folders_of(experiments.EXPERIMENTS)[0] / f"{name}.yaml"))


def run_experiment(
    name: str, kind: str, content: dict[str, Any], cores: int, **config: object
) -> None:
    """Write an experiment's file, and make it. Another command for this name waits."""
    waiting = partial(warn, f"Another command is making {name}; waiting for it.")
    given = [f"{key}={value}" for key, value in config.items() if value is not None]
    words = [name, "--cores", str(cores), "--config", *given]
    with locked(CACHE / f"{name}.yaml.lock", waiting):
        write_experiment(name, content)
        print(f"The {kind} is {path_of(name)}.", flush=True)
        make(words)


def write_experiment(name: str, content: dict[str, Any]) -> None:
    """Write its file, with one seed, unless it says the same already."""
    path = path_of(name)
    if path.exists() and isinstance(there := read(path), dict) and content.items() <= there.items():
        return
    header = f"# Yours to edit and keep. To run it: npsuite make {shlex.quote(name)}\n"
    try:
        write_outputs(
            {path: header + as_yaml({"format": experiments.FORMAT, **content, "seeds": 1})}
        )
    except UserError as error:
        raise UserError(
            f"{error} Or run it with `npsuite make {name}`, or give another --name."
        ) from None
