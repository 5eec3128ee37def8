"""Hashes of settings and of source code, which are the same on every supported Python."""

import ast
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.paths import (
    ADDED_NAMES,
    PLUGIN_FOLDERS,
    PLUGINS,
    PROJECT,
    SOURCE_ROOT,
    file_in,
    folders_of,
)

# These find, check and store things. What they decide is in a cell's settings.
UNHASHED = ("benchmark.config", "benchmark.errors", "benchmark.files", "benchmark.paths")


class Module(NamedTuple):
    hash: str
    imports: list[str]
    """Every name that may be a module, wherever in the file it is imported."""
    path: Path | None = None


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def source_digest(names: Iterable[str], root: Path = SOURCE_ROOT) -> str:
    """Hash modules and all they import from the project or `plugins/`, without running any."""
    return digest_of(imported_by(names, lambda name: module_named(name, root)))


def digest_of(modules: dict[str, Module]) -> str:
    return digest({name: module.hash for name, module in modules.items()})


def imported_by(names: Iterable[str], find: Callable[[str], Module | None]) -> dict[str, Module]:
    """These modules, their packages, and all that they import, as far as `find` knows them."""
    found: dict[str, Module] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name and name not in found and (module := find(name)):
            found[name] = module
            waiting += module.imports
        if "." in name:
            waiting.append(name.rpartition(".")[0])
    return found


@cache
def module_named(name: str, root: Path = SOURCE_ROOT) -> Module | None:
    """Our module or the user's, as it was when this process first looked."""
    if name.startswith(UNHASHED):
        return None
    for place in _places_of(name, root):
        for path in (place.with_name(f"{place.name}.py"), place / "__init__.py"):
            if path.is_file():
                package = name if path.name == "__init__.py" else name.rpartition(".")[0]
                hashed, imports = _read(path.read_bytes(), package)
                if not path.is_relative_to(PLUGINS.absolute()):
                    imports = [each for each in imports if each.partition(".")[0] in PROJECT]
                return Module(hashed, imports, path)
    return None


def _places_of(name: str, root: Path) -> Iterator[Path]:
    """Where a module may be, without its suffix."""
    parts = name.split(".")
    if parts[0] in PROJECT:
        if parts[-1] in ADDED_NAMES and (
            path := file_in(".".join(parts[:-1]), f"{parts[-1]}.py", root)
        ):
            yield path.with_suffix("")
        yield root.joinpath(*parts)
        for package in PLUGIN_FOLDERS:
            if name.startswith(f"{package}."):
                yield folders_of(package)[1].joinpath(*name.removeprefix(package).split("."))
    elif parts[0] == PLUGINS.name:
        yield Path(*parts).absolute()
    elif PLUGINS.is_dir():  # a plug-in may put its own folder on Python's path
        for folder in ("", *PLUGIN_FOLDERS.values()):
            yield PLUGINS.joinpath(folder, *parts).absolute()


def _read(source: bytes, package: str) -> tuple[str, list[str]]:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # importing it names the line
        return digest(source.hex()), []
    return digest(canonical(tree)), list(_imports(tree, package))


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            anchor = package.rsplit(".", node.level - 1)[0] if node.level else None
            base = ".".join(filter(None, [anchor, node.module]))
            yield base
            yield from (f"{base}.{alias.name}" for alias in node.names)


def canonical(node: Any) -> Any:
    """The syntax tree without docstrings, and without the empty parts that newer Pythons add."""
    if isinstance(node, list):
        return [canonical(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.JoinedStr):
        parts = [part for part in node.values if getattr(part, "value", None) != ""]
        return ["JoinedStr", canonical(parts)]
    if isinstance(node, ast.AST):
        fields = {name: value for name, value in ast.iter_fields(node) if value not in (None, [])}
        return [type(node).__name__, {name: canonical(value) for name, value in fields.items()}]
    return ascii(node)


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
