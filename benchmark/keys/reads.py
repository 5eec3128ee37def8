"""The files that users' code reads. A result is up to date only while they are unchanged."""

import ast
import hashlib
import os
import re
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from benchmark.keys.modules import digest, imported_by, parsed
from benchmark.paths import CACHE, FIGURES, PROJECT, RESULTS

ABSENT = "absent"
EVENTS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}
SYSTEM = (sys.prefix, sys.base_prefix, "/dev", "/etc", "/lib", "/proc", "/sys", "/usr")
FILE_NAME = re.compile(r"[\w ./~-]{0,200}\w\.[A-Za-z]\w{0,11}")

_watched: set[str] = set()
_read: dict[str, dict[Path, str]] = defaultdict(dict)  # by the source file that read them
_noted: set[tuple[str, Path]] = set()  # in this run, whose first sight of a file is what counts
_written: set[Path] = set()
_in_hook = threading.local()


def watch(names: Iterable[str]) -> None:
    """Note what the user's code among these modules reads. Call it before an import or a run."""
    _noted.clear()
    if files := {str(each.path) for each in imported_by(names).values() if each.is_edited}:
        if not _watched:
            sys.addaudithook(_hook)
        _watched.update(files)


def files_read(names: Iterable[str], settings: Mapping[str, Any]) -> dict[str, str]:
    """The hash of each file that the user's code among these modules has read, imports or names.

    Names count because the hook sees neither a compiled library's reads nor `Path.exists`.
    """
    modules = imported_by(names).values()
    waiting = [(each.path, each.imports) for each in modules if each.is_edited]
    seen, found = {each.path for each in modules}, dict[Path, str]()
    while waiting:
        source, imports = waiting.pop()
        texts = [*_texts_in(source), *(v for v in settings.values() if isinstance(v, str))]
        named = [Path(text).expanduser() for text in texts if FILE_NAME.fullmatch(text)]
        loaded = (sys.modules.get(name) for name in imports if not name.startswith(PROJECT))
        paths = [folder / name for name in named for folder in (Path.cwd(), source.parent)]
        paths += [Path(file) for each in loaded if (file := getattr(each, "__file__", None))]
        states = {path: state_of(path) for path in filter(_is_local, paths)} | _read[str(source)]
        for path in states.keys() - seen:
            seen.add(path)
            found[path] = states[path]
            if path.suffix == ".py" and path.is_file():
                waiting.append((path, parsed(path.read_bytes())[1]))
    return {os.path.relpath(path): found[path] for path in sorted(found.keys() - _written)}


def states_of(names: Iterable[str]) -> dict[str, str]:
    return {name: state_of(Path(name)) for name in sorted(names)}


def changed(files: Mapping[str, str]) -> list[str]:
    return [name for name, state in files.items() if state_of(Path(name)) != state]


def state_of(path: Path) -> str:
    """The hash of a file, of a module's syntax tree, or of the names in a folder."""
    if path.is_dir():
        ours = ("__pycache__", RESULTS.name, FIGURES.name)
        return digest(sorted(p.name for p in path.glob("[!.]*") if p.name not in ours))
    if not path.is_file():
        return ABSENT
    status = path.stat()
    return _hash_of(path.absolute(), status.st_ctime_ns, status.st_size)


@cache
def _hash_of(path: Path, *_version: int) -> str:
    if path.suffix == ".py":
        return parsed(path.read_bytes())[0]
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def _texts_in(source: Path) -> list[str]:
    nodes = ast.walk(ast.parse(source.read_bytes()))
    return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def _is_local(path: Path) -> bool:
    """False for the files of libraries, of the system and of npsuite's cache."""
    if {"site-packages", "dist-packages", CACHE.parts[0]} & set(path.parts):
        return False
    here = Path.cwd()
    return not any(path.is_relative_to(each) and not here.is_relative_to(each) for each in SYSTEM)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in EVENTS or isinstance(arguments[0], int) or getattr(_in_hook, "is_set", False):
        return
    _in_hook.is_set = True
    try:
        stack = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1))]
        is_search_for_module = event != "open" and any("importlib" in file for file in stack[:2])
        if (readers := _watched.intersection(stack)) and not is_search_for_module:
            is_written = event == "open" and arguments[2] & (os.O_TRUNC | os.O_APPEND | os.O_EXCL)
            _note(Path(os.fsdecode(arguments[0] or ".")).absolute(), readers, is_written)
    finally:
        _in_hook.is_set = False


def _note(path: Path, readers: set[str], is_written: bool) -> None:
    if is_written:
        _written.add(path)
    elif _is_local(path):
        if path.match("__pycache__/*.pyc"):
            path = Path(source_from_cache(str(path)))
            _watched.add(str(path))
        for reader in (each for each in readers if (each, path) not in _noted):
            _noted.add((reader, path))
            _read[reader][path] = state_of(path)
