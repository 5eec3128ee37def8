"""Unfinished runs and final weights on disk. They live apart from records and are never shipped."""

import io
import pickle
import zipfile
from pathlib import Path
from typing import Any

import torch

from benchmark.errors import UserError, refuse_newer
from benchmark.files import write_atomically

FORMAT = 1


class DamagedCheckpointError(UserError):
    pass


def save(path: Path, state: dict[str, Any]) -> None:
    content = io.BytesIO()
    torch.save({"format": FORMAT, **state}, content)
    write_atomically({path: content.getvalue()})


def load(path: Path) -> dict[str, Any]:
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
        raise DamagedCheckpointError(f"The checkpoint {path} is damaged.") from error
    refuse_newer(path, version, FORMAT)
    return state
