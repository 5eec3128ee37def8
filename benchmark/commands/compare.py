"""`npsuite compare`: from a table to an experiment's file, and then the workflow."""

import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

import yaml

from benchmark.commands.make import make
from benchmark.config import experiments
from benchmark.config.comparisons import NEURAL, RIVALS, Source
from benchmark.config.options import method_list
from benchmark.config.reader import read
from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.paths import EXAMPLE_TABLE, folders_of
from benchmark.tabular.columns import Roles
from benchmark.tabular.groups import Groups, groups_in

MAX_NAME = 100


def compare(
    file: Path,
    roles: Roles,
    forecast: bool,
    methods: str | None,
    name: str | None,
    budget: str,
    cores: int,
) -> None:
    chosen = NEURAL + RIVALS if methods is None else method_list(methods)
    name = name_for(file, name)
    roles = read_aloud(file, roles).roles
    source = Source(file=os.path.relpath(file), forecast=forecast, **roles.model_dump(mode="json"))
    path = write_experiment(name, {"table": source.model_dump(), "methods": chosen, "seeds": 1})
    print(f"The comparison is {os.path.relpath(path)}.", flush=True)
    make([name, "--cores", str(cores), "--quiet", "rules", "host", "--config", f"budget={budget}"])


def read_aloud(file: Path, roles: Roles) -> Groups:
    """A table's groups, with a word on how it was read."""
    if str(file) == EXAMPLE_TABLE.name and not file.exists():
        shutil.copyfile(EXAMPLE_TABLE, file)
        print(f"Copied the example {file} here. Its data are Gapminder.org's, under CC BY 3.0.")
    print(groups := groups_in(file, roles), flush=True)
    return groups


def name_for(file: Path, given: str | None) -> str:
    name = re.sub(r"[^\w-]+", "_", file.stem).strip("_-") if given is None else given
    if not (re.fullmatch(experiments.NAME, name) and len(name) <= MAX_NAME):
        raise UserError(
            f"{name!r} cannot name a comparison. Give --name up to {MAX_NAME} letters, digits, "
            "hyphens and underscores."
        )
    is_taken = name in {*experiments.targets(), *experiments.ACTIONS, *experiments.RESERVED}
    if is_taken and not path_of(name).exists():
        raise UserError(f"There is already a target {name!r}. Give another --name.")
    return name


def path_of(name: str) -> Path:
    return folders_of(experiments.EXPERIMENTS)[1] / f"{name}.yaml"


def write_experiment(name: str, content: dict[str, Any]) -> Path:
    """Write its file. One that the user has added to is never replaced."""
    path = path_of(name)
    if path.exists():
        there = read(path)
        if isinstance(there, dict) and all(
            there.get(k) == content[k] for k in ("table", "methods")
        ):
            return path
        is_as_written = isinstance(there, dict) and there.keys() == {"format", *content}
        if not (
            is_as_written
            and there["seeds"] == 1
            and path.read_text("utf-8") == text_of(name, there)
        ):
            raise UserError(
                f"{os.path.relpath(path)} has been edited, and says something else. Run it with "
                f"`npsuite make {name}`, or give another --name."
            )
    write_atomically({path: text_of(name, {"format": experiments.FORMAT} | content)})
    return path


def text_of(name: str, content: dict[str, Any]) -> str:
    body = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, default_flow_style=None)
    return f"# Yours to edit and keep. To run it: npsuite make {shlex.quote(name)}\n{body}"
