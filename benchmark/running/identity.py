"""Hashes of settings and of source code, which are the same on every supported Python."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from benchmark.paths import SOURCE_ROOT, file_in

PROJECT = ("benchmark", "baselines")


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def source_digest(modules: Iterable[str], root: Path = SOURCE_ROOT) -> str:
    """Hash project modules and all they import from the project, without running any of them."""
    hashes: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in hashes and (path := _file_of(module, root)):
            package = module if path.name == "__init__.py" else module.rpartition(".")[0]
            hashes[module], imports = _read(path.read_bytes(), package)
            waiting += [*imports, module.rpartition(".")[0]]
    return digest(hashes)


def _file_of(module: str, root: Path) -> Path | None:
    if module.partition(".")[0] not in PROJECT:
        return None
    package, _, name = module.rpartition(".")
    return file_in(package, f"{name}.py", root) or file_in(module, "__init__.py", root)


@cache
def _read(source: bytes, package: str) -> tuple[str, tuple[str, ...]]:
    tree = ast.parse(source)
    return digest(_canonical(tree)), tuple(_imports(tree, package))


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    """Every name that may be a module, wherever in the file it is imported."""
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
