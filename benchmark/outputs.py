"""Writing files that users may edit, without overwriting any work of theirs.

A hidden file in each folder holds the hashes of what npsuite has written there.
"""

import hashlib
import json
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from benchmark.errors import UserError, warn
from benchmark.files import locked, write_atomically
from benchmark.paths import CACHE

LEDGER = ".npsuite-written.json"
Contents = Mapping[Path, str | bytes]


def write_outputs(
    contents: Contents, set_aside: bool = False, then: Contents | None = None
) -> None:
    """Write all of the files or none. Only npsuite's own, unedited, are replaced.

    With `set_aside`, any that no ledger lists are moved to a folder beside them, and not refused.
    The files of `then` are written last, in place of whatever is there.
    """
    data = {p: each.encode() if isinstance(each, str) else each for p, each in contents.items()}
    with locked(CACHE / "outputs.lock"):
        ledgers = {path.parent: _ledger_of(path.parent) for path in data}
        replaced = [path for path in data if path.is_file() and path.read_bytes() != data[path]]
        unlisted = [p for p in replaced if set_aside and p.name not in ledgers[p.parent]]
        refuse_to_overwrite(path for path in replaced if path not in unlisted)
        for path in unlisted:
            aside = path.parent / time.strftime("earlier-%Y%m%d")
            aside.mkdir(exist_ok=True)
            path.rename(aside / f"{time.strftime('%H%M%S')}-{path.name}")
            warn(f"Files that this release of npsuite did not write were moved to {aside}.")
        for path, content in data.items():
            # The ledger is written first and lists both, so a crash leaves no file unlisted.
            versions = [content, *([path.read_bytes()] if path.is_file() else [])]
            ledgers[path.parent][path.name] = sorted(set(map(_hash_of, versions)))
        texts = {k / LEDGER: json.dumps(v, indent=1, sort_keys=True) for k, v in ledgers.items()}
        write_atomically({**texts, **data, **(then or {})})


def refuse_to_overwrite(paths: Iterable[Path]) -> None:
    for path in filter(Path.is_file, paths):
        if _hash_of(path.read_bytes()) not in (known := _ledger_of(path.parent).get(path.name, [])):
            fault = "has been edited since npsuite wrote it" if known else "is not npsuite's file"
            raise UserError(f"{path} {fault}, so it is not replaced. Move it, or delete it.")


def _ledger_of(folder: Path) -> dict[str, list[str]]:
    try:
        return json.loads((folder / LEDGER).read_bytes())
    except (OSError, ValueError):  # then nothing there is known to be ours
        return {}


def _hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
