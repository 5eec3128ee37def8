"""`npsuite compare`: from a table to an experiment's file, and then the workflow."""

import os
import re
import shutil
from pathlib import Path

from benchmark.cli.own_experiments import free_name, run_experiment
from benchmark.config.comparisons import NEURAL, RIVALS, Source
from benchmark.config.options import parse
from benchmark.paths import EXAMPLE_TABLE
from benchmark.tasks.tabular.columns import Roles
from benchmark.tasks.tabular.groups import Groups, groups_in


def compare(
    file: Path,
    roles: Roles,
    forecast: bool,
    methods: str | None,
    name: str | None,
    budget: str,
    cores: int,
) -> None:
    chosen = parse({} if methods is None else {"methods": methods}).methods_for(NEURAL + RIVALS)
    stem = re.sub(r"[^\w-]+", "_", file.stem).strip("_-")
    name = free_name(stem if name is None else name, "comparison")
    roles = read_aloud(file, roles).roles
    source = Source(file=os.path.relpath(file), forecast=forecast, **roles.model_dump(mode="json"))
    content = {"table": source.model_dump(), "methods": chosen}
    run_experiment(name, "comparison", content, cores, budget=budget)


def read_aloud(file: Path, roles: Roles) -> Groups:
    """A table's groups, with a word on how it was read."""
    if str(file) == EXAMPLE_TABLE.name and not file.exists():
        shutil.copyfile(EXAMPLE_TABLE, file)
        print(f"Copied the example {file} here. Its data are Gapminder.org's, under CC BY 3.0.")
    print(groups := groups_in(file, roles), flush=True)
    return groups
