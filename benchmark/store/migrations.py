"""Reading what earlier releases stored. Their files are upgraded in memory, and never changed.

A cell of format 1 has one hash of all its code. released.json has what recognises it: the hash of
each module in each release, and the keys of the records that were shipped and have been audited.
"""

import json
from contextlib import suppress
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

from benchmark.config.cells import Cell
from benchmark.keys import reads
from benchmark.keys.modules import OVERRIDING, Module, digest_of, imported_by, lock, module_named
from benchmark.paths import PROJECT, PUBLISHED
from benchmark.store import checkpoints, records
from benchmark.store.notes import Note
from benchmark.store.runs import Run

FIRST = "f9e7305"


@cache
def released() -> dict[str, Any]:
    return json.loads(Path(__file__).with_name("released.json").read_bytes())


def upgraded(note: Note, cell: Cell) -> Note:
    """A note of format 1 with its `code` and `reads`, given today's cell of its settings."""
    if not note.cell.source:
        return note
    is_shipped = note.cell.key in released()["shipped"]
    code, files = (
        {},
        {} if is_shipped else {f"the code of {cell.method} on {cell.task}": note.cell.source},
    )
    for release in [] if is_shipped else released()["releases"]:
        source, hashed = hashed_by(release, tuple(cell.modules))
        if source == note.cell.source:
            own = [m for m in imported_by(cell.modules).values() if m.file not in lock()]
            code = {module.file: module.hash for module in own}
            # A task's digest of its data covers the files that it reads.
            files = files_read(cell, cell.modules[1:] if cell.data else cell.modules)
            files |= {m.file: m.hash for m in own if m.path not in hashed}
            # Nothing was noted of these files, so only their dates can tell.
            there, made = filter(Path.exists, map(Path, files)), note.path.stat().st_mtime
            files |= {str(path): "" for path in there if path.stat().st_mtime > made}
    return note.model_copy(update={"cell": note.cell.but(source=None, code=code), "reads": files})


@cache
def hashed_by(release: str, modules: tuple[str, ...]) -> tuple[str, set[Path]]:
    """The hash that a release gave to these modules, and the user's files that it covered."""
    *own, _trainer, scorer = modules
    frozen = released()["releases"][release]
    overriding = {name.removesuffix(OVERRIDING): name for name in own if name.endswith(OVERRIDING)}

    def as_it_was(name: str) -> Module | None:
        if name in frozen["modules"] and name not in overriding:
            return Module(*frozen["modules"][name])
        module = module_named(overriding.get(name, name))
        if (
            release == FIRST
            and module
            and (len(Path(module.file).parts) > 3 or not name.startswith(PROJECT))
        ):
            return None  # it hashed only the files directly in a folder of plug-ins
        return module

    names = [name.removesuffix(OVERRIDING) for name in own] + frozen["referee"].get(scorer, [])
    found = imported_by(names, as_it_was)
    return digest_of(found), {module.path for module in found.values()}


_probed: set[tuple[str, ...]] = set()


def files_read(cell: Cell, modules: list[str]) -> dict[str, str]:
    """What the user's code among some of a cell's modules reads, in one step and one score."""
    from benchmark.train.process import plain_torch
    from benchmark.train.referee import Referee

    is_edited = any(module.is_edited for module in imported_by(modules).values())
    if is_edited and tuple(cell.modules) not in _probed:
        _probed.add(tuple(cell.modules))
        with suppress(Exception), plain_torch():  # a real run reports any fault
            referee = Referee.of(cell, seed=0)
            referee.scorer.scores(limit=1)
            referee.advance()
    return reads.files_read(modules, cell.method_settings)


def note_in(path: Path) -> Note | None:
    """The note of weights or a checkpoint of format 1, from their record or their cell."""
    if (record := record_beside(path)).exists():
        return Note(**records.header_at(record), path=path, is_scored=False)
    if stored := checkpoints.load(path).get("cell"):
        seed = int(path.name.removeprefix("seed").partition("-")[0])
        return Note(cell=stored, seed=seed, path=path, is_scored=False)
    return None


def note_by_key(path: Path, run: Run) -> Note | None:
    """The note of a checkpoint of the first release, which has only its key, if it is the run's."""
    added = run.cell.at_default & set(released()["settings added since the first"])
    cell = run.cell.but(
        source=hashed_by(FIRST, tuple(run.cell.modules))[0], code={}, scoring_code={}
    )
    for lacking in (each for count in range(len(added) + 1) for each in combinations(added, count)):
        then = cell.but(
            task_settings={k: v for k, v in cell.task_settings.items() if k not in lacking},
            method_settings={k: v for k, v in cell.method_settings.items() if k not in lacking},
        )
        if then.key in path.name:
            return Note(cell=then, seed=run.seed, path=path, is_scored=False)
    return None


def record_beside(path: Path) -> Path:
    return path.parents[3].joinpath(
        "runs", *path.parts[-3:-1], path.name.split(".")[0], "record.json"
    )


def training_beside(weights: Path) -> dict[str, Any]:
    """The history and the facts of the training that left weights of format 1, from its record."""
    record = records.read_at(record_beside(weights), "")
    rows, facts = records.rows_of(record.tables[records.METRICS]), record.facts
    times = facts.get("training_seconds_by_step", {})
    losses = [row for row in rows if row["metric"] == records.TRAINING_LOSS]
    examples = records.rows_of(record.tables.get(records.EXAMPLE, ""))
    history = {
        "losses": {int(row["step"]): float(row["value"]) for row in losses},
        "best_step": next((row["value"] for row in rows if row["metric"] == "best_step"), None),
        "progress": [row for row in rows if row["step"] in times and row not in losses],
        "examples": [row for row in examples if row.get("step") in times],
        "training_seconds": facts["training_seconds"],
        "seconds_by_step": times,
    }
    return {"history": history, "facts": facts}


def upgraded_manifest(content: dict[str, Any]) -> dict[str, Any]:
    """A .runs.json file of format 1 or 2, with the seeds and the records of each row."""
    for row in content["entries"]:
        cell = Cell(**row["cell"])
        limits = [content["seeds"], content.get("fewer_seeds", {}).get(row["variant"])]
        count = min(filter(None, [*limits, content.get("method_seeds", {}).get(cell.method)]))
        others = row.get("stand_ins", [])
        if row.get("shipped"):
            others = [{"cell": row["shipped"], "seeds": row["reused_seeds"], "origin": PUBLISHED}]
        found = {
            s: (Cell(**each["cell"]).key, each["origin"]) for each in others for s in each["seeds"]
        }
        row["seeds"] = list(range(count))
        row["records"] = [found.get(seed, (cell.key, "")) for seed in row["seeds"]]
    return content
