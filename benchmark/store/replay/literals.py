"""The numbers written in a task's or a method's source. Some act only late in a long run."""

import ast
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypeAlias

from benchmark.config.cells import Cell
from benchmark.config.resolving import methods_in, modules_of
from benchmark.config.sources import canonical, digest, imported_by, module_named

PROBED = 10  # a count below this is reached by the probes themselves
CLAMPS = re.compile("clamp|clip|nan_to_num")
UNREAD = ("benchmark.contracts", "benchmark.rl_contracts", "benchmark.datasets")

Literals: TypeAlias = dict[str, Any]
"""`numbers` maps the hash of each definition without its numbers to the hash of those numbers.

`thresholds` lists its comparisons with large numbers, and its clamps: these may act only rarely.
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
        return f"its code has a new {min(new)}"
    return None


@cache
def literals_in(module: str, source: bytes) -> Literals:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # it can be one that is never imported
        tree = ast.Module([], [])
    thresholds, numbers = sorted(set(_thresholds(tree))), {}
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


def _thresholds(tree: ast.Module) -> Iterator[str]:
    """A description of each threshold, but for those of checks that only raise an error."""
    constants = (node for node in tree.body if isinstance(node, ast.Assign))
    named = {ast.unparse(node.targets[0]): node.value for node in constants}

    def numbers_in(*nodes: ast.AST) -> set[float]:
        parts = (named.get(getattr(p, "id", ""), p) for node in nodes for p in ast.walk(node))
        return {each.value for part in parts for each in _numbers(part)}

    checks: set[ast.AST] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Assert(test=test) | ast.If(test=test, body=[ast.Raise()]):
                checks.update(ast.walk(test))
            case ast.Compare() if node not in checks:
                yield from (f"comparison with {n:g}" for n in numbers_in(node) if n >= PROBED)
            case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)) if CLAMPS.match(name):
                kind = "clipping of gradients" if "grad" in name else "clamp"
                yield from (f"{kind} at {n:g}" for n in numbers_in(*node.args, *node.keywords))


def _numbers(tree: ast.AST) -> list[Any]:
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [node for node in constants if type(node.value) in (int, float)]
