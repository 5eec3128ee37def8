"""`npsuite compare`: from a table to an experiment's file, and then the workflow."""

import os
import re
import shutil
from pathlib import Path

from benchmark.cli.own_experiments import free_name, run_experiment
from benchmark.config.comparisons import NEURAL, RIVALS
from benchmark.config.options import parse
from benchmark.paths import EXAMPLE_TABLE
from benchmark.tasks.tabular.groups import Groups, groups_in
from benchmark.tasks.tabular.roles import Roles


def compare(
    file: Path,
    roles: Roles,
    forecast: bool,
    after: str,
    methods: str | None,
    name: str | None,
    budget: str,
    cores: int,
) -> None:
    chosen = parse({} if methods is None else {"methods": methods}).methods_for(NEURAL + RIVALS)
    stem = re.sub(r"[^\w-]+", "_", file.stem).strip("_-")
    name = free_name(stem if name is None else name, "comparison")
    outputs = [groups.roles for groups in read_aloud(file, roles)]
    columns = {
        "group": outputs[0].group,
        "x": list(outputs[0].x),
        "y": [each.y[0] for each in outputs],
    }
    told = {name: form for each in outputs for name, form in each.read}
    table = {"file": os.path.relpath(file), **columns, "forecast": forecast}
    table |= {key: value for key, value in (("after", after), ("read", told)) if value}
    content = {"table": table, "methods": chosen}
    run_experiment(name, "comparison", content, cores, budget=budget)


def read_aloud(file: Path, roles: Roles) -> list[Groups]:
    """A table's groups, with a word on how it was read."""
    if str(file) == EXAMPLE_TABLE.name and not file.exists():
        shutil.copyfile(EXAMPLE_TABLE, file)
        print(f"Copied the example {file} here. Its data are Gapminder.org's, under CC BY 3.0.")
    print(*(groups := groups_in(file, roles)), sep="\n", flush=True)
    return groups
