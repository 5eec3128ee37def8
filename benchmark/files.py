"""Writing files so that a crash, a full disk or a second process harms nothing."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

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
    lock = FileLock(path, thread_local=False, fallback_to_soft=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(lock.acquire(blocking=False))
        except Timeout:
            before_waiting()
            held.enter_context(lock)
        except OSError as error:
            warn(f"Files cannot be locked here ({error.strerror}), so start nothing twice at once.")
        yield


def is_locked(path: Path) -> bool | None:
    """Whether a process holds this lock, or None if files cannot be locked here."""
    try:
        with FileLock(path, blocking=False, fallback_to_soft=False):
            return False
    except Timeout:
        return True
    except OSError:
        return None
