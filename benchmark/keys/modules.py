"""Hashes of source code, and how they differ from those in the lock file."""

import ast
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.paths import PLUGIN_FOLDERS, PLUGINS, PROJECT, SOURCE_ROOT, folders_of

LOCK_FILE = Path(__file__).with_name("lock.json")
OVERRIDING = "__plugin"  # ends the module name of a plug-in that has a built-in's name
# These find, check and store things. What they decide is in a cell's settings.
UNHASHED = ("benchmark.config", "benchmark.errors", "benchmark.files", "benchmark.paths")


class Module(NamedTuple):
    hash: str
    imports: list[str]
    """Every name that may be a module, wherever in the file it is imported."""
    file: str = ""
    """Its path from the working folder if it is a plug-in, and else from the checkout."""
    path: Path = Path()

    @property
    def is_edited(self) -> bool:
        """Whether it is the user's own, or a built-in that they have changed."""
        return self.hash != lock().get(self.file, {}).get("hash")


@cache
def lock() -> dict[str, dict[str, Any]]:
    """The `hash` of each built-in module as it was last reviewed, and its `revision`."""
    return json.loads(LOCK_FILE.read_bytes())


def code_of(names: Iterable[str]) -> dict[str, str]:
    """What some modules and their imports add to a key: edited files' hashes, and revisions."""
    code = {}
    for module in imported_by(names).values():
        if module.is_edited:
            code[module.file] = module.hash
        if revision := lock().get(module.file, {}).get("revision"):
            code[f"npsuite (revision {revision})"] = "revised"
    return dict(sorted(code.items()))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def digest_of(modules: dict[str, Module]) -> str:
    return digest({name: module.hash for name, module in modules.items()})


@cache
def module_named(name: str) -> Module | None:
    """A built-in module or a plug-in, as it was when this process first looked."""
    for place in [] if name.startswith(UNHASHED) else _places_of(name):
        for path in (place.with_name(f"{place.name}.py"), place / "__init__.py"):
            if path.is_file():
                package = name if path.name == "__init__.py" else name.rpartition(".")[0]
                hashed, imports = parsed(path.read_bytes(), package)
                root = Path.cwd()
                if not path.is_relative_to(PLUGINS.absolute()):
                    root, imports = SOURCE_ROOT, [i for i in imports if i.split(".")[0] in PROJECT]
                return Module(hashed, imports, path.relative_to(root).as_posix(), path)
    return None


def imported_by(
    names: Iterable[str], find: Callable[[str], Module | None] = module_named
) -> dict[str, Module]:
    """These modules, their packages, and all that they import. None of them is run."""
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


def _places_of(name: str) -> Iterator[Path]:
    """Where a module may be, without its suffix."""
    parts = name.split(".")
    if parts[0] in PROJECT:
        yield SOURCE_ROOT.joinpath(*parts)
        for package in PLUGIN_FOLDERS:
            if name.startswith(f"{package}."):
                inner = name.removeprefix(package).removesuffix(OVERRIDING)
                yield folders_of(package)[0].joinpath(*inner.split("."))
    elif parts[0] == PLUGINS.name:
        yield Path(*parts).absolute()
    elif PLUGINS.is_dir():  # a plug-in may put its own folder on Python's path
        for folder in ("", *PLUGIN_FOLDERS.values()):
            yield PLUGINS.joinpath(folder, *parts).absolute()


@cache
def parsed(source: bytes, package: str = "") -> tuple[str, list[str]]:
    """The hash of a module's syntax tree, and the names that it imports."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # importing it names the line
        return digest(source.hex()), []
    return digest(_canonical(tree)), list(_imports(tree, package))


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            anchor = package.rsplit(".", node.level - 1)[0] if node.level else None
            base = ".".join(filter(None, [anchor, node.module]))
            yield base
            yield from (f"{base}.{alias.name}" for alias in node.names)


def _canonical(node: Any) -> Any:
    """The syntax tree without docstrings, and without the empty parts that newer Pythons add."""
    if isinstance(node, list):
        return [_canonical(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.JoinedStr):
        parts = [part for part in node.values if getattr(part, "value", None) != ""]
        return ["JoinedStr", _canonical(parts)]
    if isinstance(node, ast.AST):
        fields = {name: value for name, value in ast.iter_fields(node) if value not in (None, [])}
        return [type(node).__name__, {name: _canonical(value) for name, value in fields.items()}]
    return ascii(node)


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
