"""Writing files so that a crash, a full disk or a second process harms nothing."""

import fcntl
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from benchmark.errors import UserError, warn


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


@contextmanager
def locked(path: Path, before_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold a lock that the operating system frees however the process ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            before_waiting()
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError as error:
            warn(f"Files cannot be locked here ({error.strerror}), so start nothing twice at once.")
        yield


def is_locked(path: Path) -> bool | None:
    """Whether a process holds this lock, or None if files cannot be locked here."""
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except OSError:
            return None
    return False
