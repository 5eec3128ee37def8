"""The one reader of what users write in YAML: experiments, task files, config files and --set."""

import io
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from ruamel import yaml

from benchmark.errors import UserError, choose, letters

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # with every alias written out
MAX_DEPTH = 30


def read(path: Path) -> Any:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    # JSON is YAML, but for the tabs that may indent it.
    return parse(content.replace(b"\t", b" ") if path.suffix == ".json" else content, str(path))


def parse(content: str | bytes, source: str) -> Any:
    if len(content) > MAX_BYTES:
        raise UserError(f"{source} is larger than the limit of {MAX_BYTES:,} bytes.")
    loader = yaml.YAML(typ="safe", pure=True)
    try:
        root = loader.compose(content)
        return root and loader.constructor.construct_document(_checked(root, source))
    except RecursionError:
        raise UserError(f"{source} is nested more than {MAX_DEPTH} deep.") from None
    except yaml.error.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        cause = ", ".join(filter(None, [error.context, error.problem]))
        raise UserError(f"{source}{line} is not valid YAML: {cause}.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{source} is not valid YAML: {str(error).splitlines()[0]}.") from None


def as_yaml(content: Any) -> str:
    writer, text = yaml.YAML(typ="safe", pure=True), io.StringIO()
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(content, text)
    return text.getvalue()


def _checked(root: yaml.Node, source: str) -> yaml.Node:
    """Make each key the text that was typed. Refuse a repeated one, and aliases that explode."""
    nodes = [(root, 0)]
    for node, depth in nodes:
        if depth > MAX_DEPTH:
            raise UserError(f"{source} is nested more than {MAX_DEPTH} deep.")
        if len(nodes) > MAX_VALUES:
            raise UserError(f"{source} holds more than {MAX_VALUES:,} values, with its aliases.")
        if isinstance(node, yaml.SequenceNode):
            nodes += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            nodes += [(value, depth + 1) for _, value in node.value]
            seen = set()
            for key in (key for key, _ in node.value if key.value != "<<"):
                place = f"{source}, line {key.start_mark.line + 1},"
                if not isinstance(key, yaml.ScalarNode):
                    raise UserError(f"{place} has a key that is not a name.")
                if key.value in seen:
                    raise UserError(f"{place} gives {key.value!r} twice.")
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
    return root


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
