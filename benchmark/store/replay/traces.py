"""Taking today's trace of a cell, and comparing a stored trace with it."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import torch

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.config.resolving import methods_in, source_of
from benchmark.config.sources import digest, module_named, source_digest
from benchmark.errors import UserError, refuse_newer, warn
from benchmark.files import write_atomically
from benchmark.paths import CACHE
from benchmark.running.process import plain_torch
from benchmark.running.seeding import global_stream
from benchmark.store.replay import format_1, literals, rl, supervised
from benchmark.store.replay.readings import Readings, agree

FORMAT = 2
CHANGES = {
    "data": "its task gives other data",
    "referee": "it is trained or scored differently",
    "method": "its method computes something else",
}
SCHEDULE = ("steps", "scores", "scores_per_decade")
DEVICES = "benchmark.running.devices"
PROBES = source_digest([format_1.__name__])  # it imports the others

Trace: TypeAlias = dict[str, Any]

_taken: dict[str, Readings | Exception] = {}


def as_json(cell: Cell) -> str | None:
    """The trace to store with a result, or None if the cell cannot be probed."""
    try:
        probed = {part: readings_of(part, cell) for part in CHANGES}
    except Exception as error:
        warn(f"{cell.method} on {cell.task} keeps no replay trace, as its probe fails: {error}")
        return None
    parts = {"format": FORMAT, **probed, "code": code_of(cell)}
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(part)}" for name, part in parts.items())
    return f"{{\n{lines}\n}}\n"


def parse(text: str, source: Path) -> Trace:
    try:
        trace = json.loads(text)
        refuse_newer(f"The replay trace of {source}", trace["format"], FORMAT)
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"The replay trace of {source} is damaged.") from error
    return trace


def change_since(then: Trace, cell: Cell, device: str = "cpu") -> str | None:
    """What today's code does differently. A reading that the stored trace lacks is no change."""
    for part, change in CHANGES.items():
        try:
            today = readings_of(part, cell, then.get("format", FORMAT)) if part in then else {}
        except Exception as error:
            return f"its replay fails ({type(error).__name__}: {error})"
        if not all(agree(value, today.get(name)) for name, value in then.get(part, {}).items()):
            return change
    if "code" not in then:
        return None
    code = code_of(cell)
    if code["revisions"] != then["code"]["revisions"]:
        return "its `revision` has changed"
    if device == "cuda" and code["cuda"] != then["code"]["cuda"]:
        return "the code for the GPU has changed, which replay cannot try"
    return literals.change_between(then["code"], code)


def code_of(cell: Cell) -> dict[str, Any]:
    """What is compared by reading the source, since no probe would show it."""
    methods = [catalog.method_class(name, cell.task) for name in methods_in(cell)]
    devices = module_named(DEVICES)
    return {
        "revisions": [each.revision for each in (catalog.task_class(cell.task), *methods)],
        "cuda": devices and devices.hash,
        **literals.literals_of(cell),
    }


def readings_of(part: str, cell: Cell, version: int = FORMAT) -> Readings:
    """One part of today's trace. The methods of a task share all parts but their own."""
    settings = cell.task_settings
    if part == "referee":
        settings = {name: settings.get(name) for name in SCHEDULE}
    decided_by = [source_of(cell.task), cell.task, settings, cell.split, cell.data]
    if part == "method":
        decided_by += [source_of(cell.task, *methods_in(cell)), cell.method, cell.method_settings]
    name = f"{part}-{digest([PROBES, version, torch.__version__, decided_by])}"
    if name not in _taken:
        probes = format_1 if version == 1 else rl if catalog.is_rl(cell.task) else supervised
        probe = getattr(probes, f"{part}_readings")
        try:
            _taken[name] = _probed(probe, cell, CACHE / "traces" / f"{name}.json")
        except Exception as error:
            _taken[name] = error
    if isinstance(found := _taken[name], Exception):
        raise found
    return found


def _probed(probe: Callable[[Cell], Readings], cell: Cell, cached: Path) -> Readings:
    with suppress(OSError, ValueError):
        return json.loads(cached.read_bytes())
    with plain_torch(), global_stream("replay"):  # a probe and its caller must not meet
        readings = probe(cell)
    with suppress(UserError):  # a model can be loaded from a folder that is read-only
        write_atomically({cached: json.dumps(readings)})
    return readings
