"""Checkpoints and final weights. Each is a PyTorch archive, with a note that is plain JSON."""

import io
import pickle
import zipfile
from pathlib import Path
from typing import Any

from benchmark.errors import UserError, refuse_newer
from benchmark.files import write_atomically
from benchmark.store.notes import Note

FORMAT = 2
NOTE = "archive/note.json"


class DamagedCheckpointError(UserError):
    pass


def save(path: Path, state: dict[str, Any], note: Note) -> None:
    import torch  # the Snakefile reads notes, and does without it

    content = io.BytesIO()
    torch.save(state | {"format": FORMAT}, content)
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr(NOTE, note.model_dump_json())
    write_atomically({path: content.getvalue()})


def load(path: Path) -> dict[str, Any]:
    import torch

    try:
        with zipfile.ZipFile(path) as archive:
            if entry := archive.testzip():  # torch.load would accept flipped bits
                raise zipfile.BadZipFile(entry)
        state = torch.load(path, map_location="cpu", weights_only=True)
        version = state["format"]
    except (
        zipfile.BadZipFile,
        pickle.UnpicklingError,
        KeyError,
        RuntimeError,
        ValueError,
    ) as error:
        raise DamagedCheckpointError(f"{path} is damaged.") from error
    refuse_newer(path, version, FORMAT)
    return state


def note_at(path: Path) -> Note | None:
    """A file's note, or None if it is of format 1."""
    try:
        with zipfile.ZipFile(path) as archive:
            text = NOTE in archive.namelist() and archive.read(NOTE)
        return Note.model_validate_json(text).model_copy(update={"path": path}) if text else None
    except (zipfile.BadZipFile, ValueError) as error:
        raise DamagedCheckpointError(f"{path} is damaged.") from error
