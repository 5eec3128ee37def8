"""The numbers written in a task's or a method's source. Some act only late in a long run."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any, TypeAlias

from benchmark.config.cells import Cell
from benchmark.config.resolving import methods_in, modules_of
from benchmark.config.sources import canonical, digest, imported_by, module_named

PROBED = 10  # a count below this is reached by the probes themselves
CLAMPS = re.compile("clamp|clip|nan_to_num")
SWITCH = re.compile(r"(?:self\.)?settings\.(\w+)(?: > 0| is not None)?(?:$| and (?!.* or ))")
UNREAD = ("benchmark.contracts", "benchmark.rl_contracts", "benchmark.datasets")

Literals: TypeAlias = dict[str, Any]
"""`numbers` maps the hash of each definition without its numbers to the hash of those numbers.

`thresholds` lists its comparisons with large numbers, and its clamps: these may act only rarely.
"""


def literals_of(cell: Cell, instead: Mapping[str, Literals] | None = None) -> Literals:
    """The literals of a cell's task, methods and their imports. `instead` overrides modules."""
    off = frozenset(name for name, value in cell.settings.items() if not value)
    modules = _by_module(off, *modules_of(cell.task, *methods_in(cell)))
    parts = [(instead or {}).get(name, today) for name, today in modules.items()]
    return {
        "numbers": {form: values for part in parts for form, values in part["numbers"].items()},
        "thresholds": sorted({number for part in parts for number in part["thresholds"]}),
    }


@cache
def _by_module(off: frozenset[str], *names: str) -> dict[str, Literals]:
    return {
        name: literals_in(name, module.path.read_bytes(), off)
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


def literals_in(module: str, source: bytes, off: Collection[str] = ()) -> Literals:
    """The literals of one module, where the settings in `off` are false, zero or null."""
    numbers, thresholds = _read(module, source)
    on = {text for text, switches in thresholds if switches.isdisjoint(off)}
    return {"numbers": numbers, "thresholds": sorted(on)}


@cache
def _read(module: str, source: bytes) -> tuple[dict[str, str], list[tuple[str, set[str]]]]:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # it can be one that is never imported
        tree = ast.Module([], [])
    thresholds, numbers = list(_thresholds(tree)), {}
    for owner, definition in _definitions(tree.body, module):
        if nodes := _numbers(definition):
            values = [float(node.value) for node in nodes]
            for node in nodes:
                node.value = 0
            numbers[digest([owner, canonical(definition)])[:8]] = digest(values)[:6]
    return numbers, thresholds


def _definitions(body: list[ast.stmt], owner: str) -> Iterator[tuple[str, ast.stmt]]:
    """Functions and constants, but no setting's default: a cell holds the value itself."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            members = [each for each in node.body if not isinstance(each, ast.AnnAssign)]
            yield from _definitions(members, f"{owner}.{node.name}")
        else:
            yield owner, node


def _thresholds(tree: ast.Module) -> Iterator[tuple[str, set[str]]]:
    """Each threshold but those of error checks: its description, and the settings it waits on."""
    constants = (node for node in tree.body if isinstance(node, ast.Assign))
    named = {ast.unparse(node.targets[0]): node.value for node in constants}

    def numbers_in(*nodes: ast.AST) -> set[float]:
        parts = (named.get(getattr(p, "id", ""), p) for node in nodes for p in ast.walk(node))
        return {each.value for part in parts for each in _numbers(part)}

    checks: set[ast.AST] = set()
    switches: dict[ast.AST, set[str]] = defaultdict(set)
    for node in ast.walk(tree):  # which visits a node before its parts
        match node:
            case ast.Assert(test=test) | ast.If(test=test, body=[ast.Raise()]):
                checks.update(ast.walk(test))
            case ast.If() | ast.IfExp() if switch := SWITCH.match(ast.unparse(node.test)):
                body = node.body if isinstance(node.body, list) else [node.body]
                for part in (part for each in [node.test, *body] for part in ast.walk(each)):
                    switches[part].add(switch[1])
            case ast.Compare() if node not in checks:
                for number in (each for each in numbers_in(node) if each >= PROBED):
                    yield f"comparison with {number:g}", switches[node]
            case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)) if CLAMPS.match(name):
                kind = "clipping of gradients" if "grad" in name else "clamp"
                for number in numbers_in(*node.args, *node.keywords):
                    yield f"{kind} at {number:g}", switches[node]


def _numbers(tree: ast.AST) -> list[Any]:
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [node for node in constants if type(node.value) in (int, float)]
