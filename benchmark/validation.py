"""Checking what users type against a pydantic model."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from benchmark.errors import UserError, choose

Model = TypeVar("Model", bound=BaseModel)

NOT_INHERITED = ("aliases", "claims")  # a copy would be a second target, or a second verdict


def with_valid_keys(kind: str, given: Any, valid: Collection[str]) -> dict[str, Any]:
    """A mapping with its keys spelled as in `valid`. An empty YAML section is an empty mapping."""
    if not isinstance(given or {}, Mapping):
        raise UserError(f"Expected `name: value` pairs, each naming a {kind}, but got {given!r}.")
    spelled: dict[str, Any] = {}
    for key, value in (given or {}).items():
        name = choose(kind, key, valid)
        if name in spelled:
            raise UserError(f"The {kind} {name!r} is given twice.")
        spelled[name] = value
    return spelled


def from_yaml(model: type[Model], path: Path, shipped: Path | None = None) -> Model:
    """A file that says `extends: NAME` is laid over NAME.yaml, beside it or in `shipped`."""
    values = _read(path, [*model.model_fields, "extends"])
    if base := values.pop("extends", None):
        under = path.parent / f"{base}.yaml"
        if shipped and not under.exists():
            under = shipped / f"{base}.yaml"
        if not under.exists():
            raise UserError(f"{path} extends {base!r}, and there is no such file.")
        kept = {k: v for k, v in _read(under, model.model_fields).items() if k not in NOT_INHERITED}
        values = _merged(kept, values)
    return validated(model, values, f"{path.name} entry")


def _read(path: Path, keys: Collection[str]) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return with_valid_keys(f"key in {path.name}", content, keys)


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}


def validated(model: type[Model], values: Mapping[str, Any], owner: str) -> Model:
    values = dict(values)
    for name, value in values.items():
        kind = model.model_fields[name].annotation if name in model.model_fields else None
        if kind in (int, float, int | None):
            values[name] = _as_number(value)
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            raise UserError(f"Bad {owner}: {reason}.") from None
        name = ".".join(map(str, problem["loc"]))
        given = name if problem["type"] == "missing" else f"{name}={problem['input']!r}"
        raise UserError(f"Bad {owner} {given}: {reason}.") from None


def _as_number(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()  # pydantic would take true for 1
    if isinstance(value, str) and re.fullmatch(r"\d+\.?\d*[eE][-+]?\d+", value):
        return float(value)  # YAML reads 1e4 as text
    return value
