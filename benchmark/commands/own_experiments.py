"""The experiment files that `compare` and `sweep` write for the user, and running them."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

import yaml

from benchmark.commands.make import make
from benchmark.config import experiments
from benchmark.config.reader import read
from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.paths import folders_of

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
    return folders_of(experiments.EXPERIMENTS)[1] / f"{name}.yaml"


def write_experiment(name: str, content: dict[str, Any]) -> Path:
    """Write its file, with one seed. One that the user has added to is never replaced."""
    path, whole = path_of(name), {"format": experiments.FORMAT, **content, "seeds": 1}
    if path.exists():
        there = read(path)
        if isinstance(there, dict) and content.items() <= there.items():
            return path
        is_as_written = isinstance(there, dict) and there.keys() == whole.keys()
        if not (
            is_as_written
            and there["seeds"] == 1
            and path.read_text("utf-8") == text_of(name, there)
        ):
            raise UserError(
                f"{os.path.relpath(path)} has been edited, and says something else. Run it with "
                f"`npsuite make {name}`, or give another --name."
            )
    write_atomically({path: text_of(name, whole)})
    return path


def text_of(name: str, content: dict[str, Any]) -> str:
    body = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, default_flow_style=None)
    return f"# Yours to edit and keep. To run it: npsuite make {shlex.quote(name)}\n{body}"


def run_experiment(name: str, cores: int, **config: object) -> None:
    given = [f"{key}={value}" for key, value in config.items() if value is not None]
    make([name, "--cores", str(cores), "--quiet", "rules", "host", "--config", *given])
