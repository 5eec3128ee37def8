"""Keeping results after an edit that the user says changed none of them."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace

from benchmark.config.cells import Cell
from benchmark.config.settings import resolve_stored
from benchmark.errors import UserError, warn
from benchmark.keys import reads
from benchmark.keys.modules import imported_by
from benchmark.store import checkpoints, finding, migrations, records
from benchmark.store.finding import RECORD, WEIGHTS, changes_since
from benchmark.store.notes import Note, now
from benchmark.store.runs import OWN, Run, folder_of
from benchmark.store.weights import load_training

KINDS = [RECORD, WEIGHTS, ("checkpoints", ".cpu.pt"), ("checkpoints", ".cuda.pt")]


@dataclass
class Stale:
    """A file that today's code would not use."""

    note: Note
    kind: tuple[str, str]
    run: Run
    """It has today's cell."""
    others: set[str]
    """The files that it uses only through a task or a method that the user did not name."""

    def has_version_of(self, other: "Stale") -> bool:
        """Whether both were made by one version of the named code, and of the files it reads."""
        first, second = self.note, other.note
        differing = {name for name, _ in first.code.items() ^ second.code.items()}
        differing |= {k for k, v in first.reads.items() if second.reads.get(k, v) != v}
        return differing <= {
            *self.others,
            *other.others,
            *first.cell.scoring_code,
            *second.cell.scoring_code,
        }


def keep(names: set[str], places: list[tuple[str, str]]) -> Iterator[Stale]:
    """Copy what the last version of these tasks or methods made, as if today's had made it.

    `places` are origins with their budgets. Earlier versions are not covered by the user's word.
    """
    found = [each for place in places for each in stale_files(names, *place)]
    found.sort(key=lambda each: (each.run.origin == OWN, each.note.last_vouched), reverse=True)
    for stale in found:
        cell, own = stale.run.cell, stale.run._replace(origin=OWN)
        is_made = finding.up_to_date(finding.notes_of(own, *stale.kind), cell)
        if stale.has_version_of(found[0]) and not is_made:
            if others := stale.others.intersection(changes_since(stale.note, cell)):
                warn(f"{cell.method} on {cell.task} is not kept: {min(others)} has changed too.")
            else:
                copy(stale)
                yield stale


def stale_files(names: set[str], origin: str, budget: str) -> Iterator[Stale]:
    for kind in KINDS if origin == OWN else [RECORD]:
        for path in sorted(folder_of(origin, budget).glob("{}/*/*/seed*-*{}".format(*kind))):
            try:
                note = finding.note_at(path, path.stat().st_ctime_ns)
                if not (note and names & {note.cell.task, *note.cell.methods}):
                    continue
                cell = resolve_stored(note.cell)
            except UserError as error:
                warn(f"{path} is not kept. {str(error).splitlines()[0]}")
                continue
            if changes_since(note, cell):
                run = Run(cell, note.seed, note.key, origin)
                yield Stale(migrations.upgraded(note, cell), kind, run, used_by_others(names, cell))


def used_by_others(names: set[str], cell: Cell) -> set[str]:
    parts = zip([cell.task, *cell.methods], cell.modules, strict=False)
    others = [module for name, module in parts if name not in names]
    named = [module for module in cell.modules if module not in others]
    theirs, ours = (
        {module.file for module in imported_by(each).values()}
        | migrations.files_read(cell, each).keys()
        for each in (others, named)
    )
    return theirs - ours


def copy(stale: Stale) -> None:
    note, kind, run = stale.note, stale.kind, stale.run
    word = {"time": now(), "key": note.key, "changed": ", ".join(changes_since(note, run.cell))}
    word |= {"reused": "yes"} if run.origin else {}
    files = migrations.files_read(run.cell, run.cell.modules).keys() | note.reads.keys()
    renewed = {"reads": reads.states_of(files), "kept": [*note.kept, word]}
    key = run.cell.key if kind == RECORD else run.cell.training_key
    new = finding.unused(Run(run.cell, run.seed, key), *kind)
    if kind == RECORD:
        record = records.read(run)
        if run.path("by_task", ".csv").exists() and not run.origin:
            shutil.copy(run.path("by_task", ".csv"), new.path("by_task", ".csv"))
        records.write(replace(record, run=new, facts=record.facts | renewed))
    else:
        state = load_training(note) if kind == WEIGHTS else checkpoints.load(note.path)
        checkpoints.save(
            new.path(*kind), state, note.model_copy(update={"cell": run.cell, **renewed})
        )
