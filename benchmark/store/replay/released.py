"""Results of the first release, f9e7305, which kept no whole replay trace of a user's runs.

released.json holds the hash of each of its modules, by which its keys are recognised. It also holds
witnesses: traces, taken with its code, of every method and task under each of their choices. A
result stands if its plug-ins are as they were, and today's code agrees with its witnesses.
"""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.config.resolving import methods_in, modules_of, settings_classes
from benchmark.config.sources import Module, digest_of, imported_by, module_named
from benchmark.paths import PLUGINS, PROJECT, file_in
from benchmark.store.replay import literals, traces

REFEREE = {catalog.METHODS: "benchmark.running", catalog.AGENTS: "benchmark.running.rl"}


@cache
def frozen() -> dict[str, Any]:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def module_then(name: str) -> Module | None:
    """A module as the release hashed it: ours as it was, and the user's as it is."""
    if name in frozen()["modules"]:
        return Module(*frozen()["modules"][name])
    package, _, stem = name.rpartition(".")
    is_hashed = name.partition(".")[0] in PROJECT and (
        file_in(package, f"{stem}.py") or file_in(name, "__init__.py")
    )
    return module_named(name) if is_hashed else None


@cache
def source_then(task: str, *methods: str) -> str:
    referee = [f"{REFEREE[catalog.package_for(task)]}.{part}" for part in ("training", "scoring")]
    names = [*modules_of(task, *methods), *referee, "benchmark.running.process"]
    return digest_of(imported_by(names, module_then))


def made(stored: Cell) -> bool:
    """Whether the release made this cell, with the plug-ins that are here now."""
    return stored.source == source_then(stored.task, *methods_in(stored))


def cell_then(cell: Cell) -> Cell:
    """The cell as the release would have resolved it: without the settings added since."""
    declared = frozen()["settings"]
    added = {
        name
        for model in settings_classes(cell)
        for name in model.model_fields
        if all(
            name not in declared.get(base.__module__, [name])
            for base in model.__mro__
            if name in getattr(base, "__annotations__", {})
        )
    }
    return cell.but(
        source=source_then(cell.task, *methods_in(cell)),
        task_settings={k: v for k, v in cell.task_settings.items() if k not in added},
        method_settings={k: v for k, v in cell.method_settings.items() if k not in added},
    )


def change_since(cell: Cell, device: str, file: Path) -> str | None:
    """What today's code does differently from the release's, as far as this cell goes."""
    own = modules_of(cell.task, *methods_in(cell))
    used = imported_by(own, module_named)
    plugins, written = PLUGINS.absolute(), file.stat().st_mtime
    for path in (module.path for name, module in used.items() if not module_then(name)):
        # The release did not hash a plug-in's packages, so only their dates can tell.
        if path and path.is_relative_to(plugins) and path.stat().st_mtime > written:
            return f"{path.name}, which it imports, is newer than it"
    may_truncate = catalog.is_rl(cell.task) and own[0] not in frozen()["modules"]
    if may_truncate and traces.change_since({"data": {"episodes.truncated": 0}}, cell):
        return "its episodes now end where they are truncated"
    changed = {name for name, module in used.items() if has_changed(name, module)}
    for witness in witnesses_for(cell, own, changed):
        probed = Cell(**witness["cell"])
        can_run = not catalog.missing_packages(catalog.method_class(probed.method, probed.task))
        if can_run and (change := traces.change_since(witness["trace"], probed)):
            return change
    code = literals.literals_of(cell, instead=frozen()["literals"])
    code |= {"revisions": [0] * len(own), "cuda": frozen()["modules"][traces.DEVICES][0]}
    return traces.change_since({"code": code}, cell, device)


def has_changed(name: str, module: Module) -> bool:
    return name in frozen()["modules"] and module.hash != frozen()["modules"][name][0]


def witnesses_for(cell: Cell, own: list[str], changed: set[str]) -> Iterator[dict[str, Any]]:
    """The witnesses of a cell's task and methods, of the referee, and of any changed import."""
    witnesses, package = frozen()["witnesses"], catalog.package_for(cell.task)
    owners = [name for name in own if name in witnesses]
    if cell.method == "oracle":
        owners.append(f"{package}.oracle/{cell.task}")
    referee = [REFEREE[package], f"{REFEREE[package]}.scoring"]
    if unseen := changed - imported_by([*owners, *referee], module_then).keys():
        owners += [name for name in witnesses if unseen & imported_by([name], module_then).keys()]
    for owner in dict.fromkeys([*owners, REFEREE[package]]):
        for witness in witnesses.get(owner, []):
            if all(cell.settings.get(k, v) == v for k, v in witness["choice"].items()):
                yield witness
