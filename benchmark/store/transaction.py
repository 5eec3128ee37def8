"""Changing many files all at once or not at all, even if the process is killed."""

import io
import os
import shutil
import sys
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.paths import RESULTS

JOURNAL = RESULTS / ".unfinished-publishing.zip"
REMOVALS = "removals.txt"


def commit(contents: Mapping[Path, bytes], removals: Collection[Path] = ()) -> None:
    """Write and remove files, in a process of its own session, which outlives this one."""
    sys.stdout.flush()
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.setsid()
            apply(contents, removals)
            os._exit(0)
        except Exception as error:
            os.write(writing, str(error).encode())
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        complaint = pipe.read()
    if os.waitpid(child, 0)[1]:
        raise UserError(complaint or "Publishing was cut short. Publish again to finish it.")


def apply(contents: Mapping[Path, bytes], removals: Collection[Path]) -> None:
    """Make the changes, with a journal in place for as long as they are partial."""
    journal = io.BytesIO()
    with zipfile.ZipFile(journal, "w") as archive:
        archive.writestr(REMOVALS, "\n".join(map(str, removals)))
        for path, content in contents.items():
            archive.writestr(str(path), content)
    write_atomically({JOURNAL: journal.getvalue(), **contents})
    for path in filter(Path.exists, removals):
        (shutil.rmtree if path.is_dir() else os.unlink)(path)
    JOURNAL.unlink()


def finish_interrupted() -> None:
    """Complete a commit that even its own process did not survive, as in a power cut."""
    if JOURNAL.exists():
        print("Finishing a publication that was cut short.")
        with zipfile.ZipFile(JOURNAL) as archive:
            contents = {Path(name): archive.read(name) for name in archive.namelist()}
        removals = contents.pop(Path(REMOVALS)).decode().splitlines()
        for path in contents:
            for draft in path.parent.glob(f".{path.name}.*.draft"):
                draft.unlink()
        commit(contents, list(map(Path, removals)))
