"""The numbers written in a task's or a method's source. Some act only late in a long run."""

import ast
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypeAlias

from benchmark.config.cells import Cell
from benchmark.config.resolving import methods_in, modules_of
from benchmark.config.sources import canonical, digest, imported_by, module_named

PROBED = 10  # a count below this is reached by the probes themselves
UNREAD = ("benchmark.contracts", "benchmark.rl_contracts", "benchmark.datasets")

Literals: TypeAlias = dict[str, Any]
"""`numbers` maps the hash of each definition without its numbers to the hash of those numbers.

`thresholds` lists the large numbers that the code compares something with.
"""


def literals_of(cell: Cell, instead: Mapping[str, Literals] | None = None) -> Literals:
    """The literals of a cell's task, methods and their imports. `instead` overrides modules."""
    modules = _by_module(*modules_of(cell.task, *methods_in(cell)))
    parts = [(instead or {}).get(name, today) for name, today in modules.items()]
    return {
        "numbers": {form: values for part in parts for form, values in part["numbers"].items()},
        "thresholds": sorted({number for part in parts for number in part["thresholds"]}),
    }


@cache
def _by_module(*names: str) -> dict[str, Literals]:
    return {
        name: literals_in(name, module.path.read_bytes())
        for name, module in sorted(imported_by(names, module_named).items())
        if module.path and not name.startswith(UNREAD)
    }


def change_between(then: Literals, today: Literals) -> str | None:
    if any(
        today["numbers"].get(form, values) != values for form, values in then["numbers"].items()
    ):
        return "a number in its code has changed"
    if new := set(today["thresholds"]) - set(then["thresholds"]):
        return f"its code now compares something with {min(new):g}"
    return None


@cache
def literals_in(module: str, source: bytes) -> Literals:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # it can be one that is never imported
        tree = ast.Module([], [])
    thresholds, numbers = sorted(_thresholds(tree)), {}
    for owner, definition in _definitions(tree.body, module):
        if nodes := _numbers(definition):
            values = [float(node.value) for node in nodes]
            for node in nodes:
                node.value = 0
            numbers[digest([owner, canonical(definition)])[:8]] = digest(values)[:6]
    return {"numbers": numbers, "thresholds": thresholds}


def _definitions(body: list[ast.stmt], owner: str) -> Iterator[tuple[str, ast.stmt]]:
    """Functions and constants, but no setting's default: a cell holds the value itself."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            members = [each for each in node.body if not isinstance(each, ast.AnnAssign)]
            yield from _definitions(members, f"{owner}.{node.name}")
        else:
            yield owner, node


def _thresholds(tree: ast.Module) -> set[float]:
    """The large numbers that something is compared with, unless only to raise an error."""
    named = {
        ast.unparse(node.targets[0]): node.value
        for node in tree.body
        if isinstance(node, ast.Assign)
    }
    guards = {
        part
        for node in ast.walk(tree)
        if isinstance(node, ast.Assert)
        or (isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise))
        for part in ast.walk(node.test)
    }
    comparisons = (n for n in ast.walk(tree) if isinstance(n, ast.Compare) and n not in guards)
    parts = (named.get(getattr(p, "id", ""), p) for each in comparisons for p in ast.walk(each))
    return {node.value for part in parts for node in _numbers(part) if node.value >= PROBED}


def _numbers(tree: ast.AST) -> list[Any]:
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [node for node in constants if type(node.value) in (int, float)]
