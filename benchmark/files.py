"""Writing files so that a crash or a full disk leaves what was there before."""

import os
from collections.abc import Mapping
from pathlib import Path

from benchmark.errors import UserError


def write_atomically(contents: Mapping[Path, str | bytes | memoryview]) -> None:
    """Put all the files on disk under other names, and only then rename them, in order."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.draft") for path in contents}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with drafts[path].open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror}. Finished results are intact; "
            "mend this and give the same command again."
        ) from error
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
