"""The one reader of what users write in YAML: experiments, task files, config files and --set."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import yaml

from benchmark.errors import UserError, choose, letters

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # with every alias written out
MAX_DEPTH = 30
MERGE = "tag:yaml.org,2002:merge"


class Loader(yaml.SafeLoader):
    """Reads keys as the text that was typed, 010 as ten, and 1:30 as text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep) for key, value in node.value}

    def construct_number(self, node: yaml.ScalarNode) -> Any:
        if ":" in node.value:
            return node.value
        if re.fullmatch(r"[-+]?\d+", node.value):
            return int(node.value)
        return yaml.SafeLoader.yaml_constructors[node.tag](self, node)


for number in ("int", "float"):
    Loader.add_constructor(f"tag:yaml.org,2002:{number}", Loader.construct_number)


def read(path: Path) -> Any:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    # JSON is YAML, but for the tabs that may indent it.
    return parse(content.replace(b"\t", b" ") if path.suffix == ".json" else content, str(path))


def parse(content: str | bytes, source: str) -> Any:
    if len(content) > MAX_BYTES:
        raise UserError(f"{source} is larger than the limit of {MAX_BYTES:,} bytes.")
    try:
        loader = Loader(content)
        if (root := loader.get_single_node()) is None:
            return None
        _check_structure(root, source)
        return loader.construct_document(root)
    except RecursionError:
        raise UserError(f"{source} is nested more than {MAX_DEPTH} deep.") from None
    except yaml.reader.ReaderError as error:
        raise UserError(f"{source} is not UTF-8 text: see position {error.position}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        cause = ", ".join(filter(None, [error.context, error.problem]))
        raise UserError(f"{source}{line} is not valid YAML: {cause}.") from None
    except ValueError as error:
        raise UserError(f"{source} is not valid YAML: {error}.") from None


def _check_structure(root: yaml.Node, source: str) -> None:
    """Refuse a repeated key, and aliases that would unfold into something enormous."""
    waiting = [(root, 0)]
    for _ in range(MAX_VALUES):
        if not waiting:
            return
        node, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise UserError(f"{source} is nested more than {MAX_DEPTH} deep.")
        if isinstance(node, yaml.SequenceNode):
            waiting += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            _check_keys([key for key, _ in node.value if key.tag != MERGE], source)
            waiting += [(value, depth + 1) for _, value in node.value]
        if len(waiting) > MAX_VALUES:
            break
    raise UserError(f"{source} holds more than {MAX_VALUES:,} values, counting its aliases.")


def _check_keys(keys: list[yaml.Node], source: str) -> None:
    seen = set()
    for key in keys:
        place = f"{source}, line {key.start_mark.line + 1},"
        if not isinstance(key, yaml.ScalarNode):
            raise UserError(f"{place} has a key that is not a name.")
        if key.value in seen:
            raise UserError(f"{place} gives {key.value!r} twice.")
        seen.add(key.value)


def with_valid_keys(kind: str, given: Any, valid: Collection[str]) -> dict[str, Any]:
    """A mapping with its keys spelled as in `valid`. An empty YAML section is an empty mapping."""
    if not isinstance({} if given is None else given, Mapping):
        raise UserError(f"Expected `name: value` pairs, each naming a {kind}, but got {given!r}.")
    spelled: dict[str, Any] = {}
    for key, value in (given or {}).items():
        name = choose(kind, key, valid)
        if name in spelled:
            raise UserError(f"The {kind} {name!r} is given twice.")
        spelled[name] = value
    return spelled


def laid_over(under: Any, over: Any, spelling: Callable[[str], str] = letters) -> Any:
    """One value laid over another: mappings merge, `{}` or null clears, and the rest replaces."""
    if not isinstance(under, dict):
        return over
    if not (isinstance(over, dict) and over):
        return {} if over is None else over
    inherited = {spelling(key): key for key in under}
    merged = dict(under)
    for key, value in over.items():
        name = inherited.pop(spelling(key), key)  # a second spelling stays, to be refused
        merged[name] = laid_over(under.get(name), value, spelling)
    return merged
