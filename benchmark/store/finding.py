"""The store: the one place that decides which record, weights or checkpoint is up to date."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from benchmark.config.cells import Cell
from benchmark.errors import warn
from benchmark.keys import reads
from benchmark.keys.modules import digest
from benchmark.store import checkpoints, migrations, records
from benchmark.store.notes import Note
from benchmark.store.runs import OWN, Run

RECORD, WEIGHTS = ("runs", "/record.json"), ("weights", ".pt")
DATA, SETTINGS = "the data", "the settings"


def changes_since(note: Note, cell: Cell) -> list[str]:
    """What has changed since a file of this cell's settings was made. If nothing, it is used."""
    if not note.has_data_of(cell):
        return [DATA]
    note = migrations.upgraded(note, cell)
    code = cell.code | (cell.scoring_code if note.is_scored else {})
    return code_changes(note.code, code, note.reads)


def code_changes(then: dict[str, str], now: dict[str, str], files: dict[str, str]) -> list[str]:
    """The modules that differ, and the files that are no longer as they were read."""
    return sorted({name for name, _ in then.items() ^ now.items()} | {*reads.changed(files)})


def changes_of(run: Run, cell: Cell) -> list[str]:
    """What has changed since a run's record was made, given today's cell."""
    note = Note(**records.header_at(run.record_path), path=run.record_path)
    return changes_since(note, cell) if note.has_settings_of(cell) else [SETTINGS]


def in_words(changes: list[str]) -> str:
    verb = "have" if len(changes) > 1 or changes[0] in (DATA, SETTINGS) else "has"
    return f"{' and '.join(changes[:3])}{' and more' * (len(changes) > 3)} {verb} changed"


class Store:
    """The user's own results, and then those of each reused origin."""

    def __init__(self, reused: Sequence[str] = ()) -> None:
        self.origins = [OWN, *reused]

    def find(self, cell: Cell, seed: int) -> Run | None:
        """The finished run, if one is up to date."""
        for origin in self.origins:
            if note := up_to_date(notes_of(Run(cell, seed, origin=origin), *RECORD), cell):
                return Run(cell, seed, note.key, origin)
        return None

    def run_for(self, cell: Cell, seed: int) -> Run:
        """The finished run, or else the one that is to be made."""
        return self.find(cell, seed) or unused(Run(cell, seed, cell.key), *RECORD)

    def with_reused_data(self, cell: Cell, seeds: list[int]) -> Cell | None:
        """The cell with the hash of data for which a reused origin has all these seeds."""
        for origin in self.origins[1:]:
            for note in notes_of(Run(cell, seeds[0], origin=origin), *RECORD):
                theirs = cell.but(data=note.cell.data)
                if note.has_settings_of(cell) and all(self.find(theirs, seed) for seed in seeds):
                    return theirs
        return None

    def why_not_found(self, cell: Cell, seed: int) -> str:
        """What has changed since the newest record of these settings, if there is one."""
        runs = (Run(cell, seed, origin=origin) for origin in self.origins)
        alike = [
            note for run in runs for note in notes_of(run, *RECORD) if note.has_settings_of(cell)
        ]
        changes = changes_since(max(alike, key=lambda note: note.finished), cell) if alike else []
        return in_words(changes) if changes else ""


def find_weights(cell: Cell, seed: int) -> Note | None:
    return up_to_date(notes_of(Run(cell, seed), *WEIGHTS), cell)


def weights_path(cell: Cell, seed: int) -> Path:
    """That of the weights which are up to date, or else of those that are to be trained."""
    found = find_weights(cell, seed)
    return (
        found.path if found else unused(Run(cell, seed, cell.training_key), *WEIGHTS).path(*WEIGHTS)
    )


def find_checkpoint(cell: Cell, seed: int, device: str) -> Note | None:
    return up_to_date(notes_of(Run(cell, seed), "checkpoints", f".{device}.pt"), cell)


def up_to_date(notes: Iterable[Note], cell: Cell) -> Note | None:
    """The newest of the notes that are this cell's."""
    alike = sorted((n for n in notes if n.has_settings_of(cell)), key=lambda note: note.finished)
    return next((note for note in reversed(alike) if not changes_since(note, cell)), None)


def unused(run: Run, subfolder: str, suffix: str) -> Run:
    """The run under a key that no sound file has. Two that read other files would share one."""
    taken = {note.key for note in notes_of(run, subfolder, suffix)}
    while run.key in taken:
        run = run._replace(key=digest(run.key))
    return run


def notes_of(run: Run, subfolder: str, suffix: str) -> Iterator[Note]:
    """The notes of one kind of file, for a task, a method and a seed with any settings."""
    folder = run._replace(key="any").path(subfolder).parent
    for path in sorted(folder.glob(f"seed{run.seed}-*{suffix}")):
        try:
            note = note_at(path, path.stat().st_ctime_ns) or migrations.note_by_key(path, run)
        except FileNotFoundError:  # a checkpoint goes as soon as its run finishes
            continue
        except (records.DamagedRecordError, checkpoints.DamagedCheckpointError) as error:
            warn(f"{error} It is passed over.")
        else:
            yield from filter(None, [note])


@cache
def note_at(path: Path, *_version: int) -> Note | None:
    if path.suffix == ".json":
        return Note(**records.header_at(path), path=path)
    return checkpoints.note_at(path) or migrations.note_in(path)
