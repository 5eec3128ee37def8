"""Checking what users wrote against a pydantic model."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from benchmark.config.reader import laid_over, read, with_valid_keys
from benchmark.errors import UserError, letters

Model = TypeVar("Model", bound=BaseModel)

# With these a copy would join the original's targets and verdicts. It can ask for the claims.
NOT_INHERITED = ("aliases", "group", "claims", "caveats", "readings", "fewer_seeds")
FREE_TEXT_KEYS = ("variants", "task", "where")  # null removes one of these, and case matters


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Begin any complaint with the file that it is about."""
    try:
        yield
    except UserError as error:
        if not source or str(source) in str(error):
            raise
        raise UserError(f"{source}: {error}") from None


def from_yaml(model: type[Model], path: Path, shipped: Path | None = None) -> Model:
    """A YAML file as a checked model.

    A file that says `extends: NAME` is laid over NAME.yaml, beside it or in `shipped`.
    """
    values = _with_inherited(path, model.model_fields, shipped)
    with naming(path):
        return validated(model, values, "entry")


def _with_inherited(
    path: Path, keys: Collection[str], shipped: Path | None, heirs: tuple[Path, ...] = ()
) -> dict[str, Any]:
    if path in heirs:
        raise UserError(f"{heirs[0]} extends itself, by way of {heirs[-1].name}.")
    with naming(path):
        values = with_valid_keys("key", read(path), [*keys, "extends"])
    if not (base := values.pop("extends", None)):
        return values
    name = f"{str(base).removesuffix('.yaml')}.yaml"
    places = [folder / name for folder in (path.parent, shipped) if folder]
    places.sort(key=path.__eq__)  # a plug-in may extend the built-in that it overrides
    if not (original := next(filter(Path.is_file, places), None)):
        raise UserError(f"{path} extends {base!r}, and there is no such file.")
    inherited = _with_inherited(original, keys, shipped, (*heirs, path))
    merged = {key: value for key, value in inherited.items() if key not in NOT_INHERITED}
    for key, value in values.items():
        if key == "claims" and value == "inherited":
            value = inherited.get(key, [])
        under, is_free = merged.get(key), key in FREE_TEXT_KEYS
        merged[key] = laid_over(under, value, str if is_free else letters)
        if is_free and isinstance(under, dict) and isinstance(value, dict):
            for removed in (name for name in value.keys() & under.keys() if value[name] is None):
                del merged[key][removed]
    return merged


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
        if problem["input"] is None:
            raise UserError(f"Bad {owner} {name}, which is empty: {reason}.") from None
        given = name if problem["type"] == "missing" else f"{name}={problem['input']!r:.200}"
        raise UserError(f"Bad {owner} {given}: {reason}.") from None


def _as_number(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()  # pydantic would take true for 1
    if isinstance(value, str) and re.fullmatch(r"\d+\.?\d*[eE][-+]?\d+", value):
        return float(value)  # Snakemake passes 1e4 on as text
    return value
