"""Settings by method, as task files, experiment files and the config key `settings` give them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, field_validator

from benchmark.config import catalog
from benchmark.config.reader import with_valid_keys
from benchmark.errors import UserError, choose, letters, unknown
from benchmark.paths import BUDGETS

ALL = "all"

Layer: TypeAlias = dict[str, dict[str, Any]]
"""Settings by method. Those under `all` go to the task, and to each method that has them."""


def method_name(given: Any) -> Any:
    """The proper spelling of a method's name, or of each in a list."""
    if isinstance(given, list):
        return list(map(method_name, given))
    return choose("method", given, catalog.method_names())


MethodName: TypeAlias = Annotated[str, AfterValidator(method_name)]


class Layered(BaseModel):
    """Settings for every budget, and for each."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    common: Layer = {}
    """Settings by method, or under `all`. One that is given by name labels its row."""
    budgets: dict[str, Layer] = {}
    """The same, for each budget."""

    @field_validator("common", mode="before")
    @classmethod
    def spell_methods(cls, given: Any) -> Layer:
        return as_layer(given)

    @field_validator("budgets", mode="before")
    @classmethod
    def spell_budgets(cls, given: Any) -> dict[str, Layer]:
        return {k: as_layer(v) for k, v in with_valid_keys("budget", given, BUDGETS).items()}

    def layers(self, budget: str) -> list[Layer]:
        """The layers that apply to a budget. The later wins."""
        return [self.common, self.budgets.get(budget, {})]


def by_method(given: Any) -> dict[str, Any]:
    return with_valid_keys("method", given, [ALL, *catalog.method_names()])


def as_layer(given: Any) -> Layer:
    """A layer with its methods' names spelled properly. Settings' names need imported code."""
    layer = {method: values for method, values in by_method(given).items() if values is not None}
    for method, values in layer.items():
        if not isinstance(values, Mapping):
            raise UserError(f"settings for {method} must be `name: value` pairs, not {values!r}.")
    return {method: dict(values) for method, values in layer.items() if values}


def merged(layers: Iterable[Layer], owners: list[str], names: list[str]) -> dict[str, Any]:
    """What some layers give to one method, whose settings and its task's have these names.

    A later layer wins. Within a layer, `all` comes first and then each of the `owners`.
    """
    found: dict[str, Any] = {}
    for layer in layers:
        found |= among(layer.get(ALL, {}), names)
        for owner in owners:
            found |= with_valid_keys(f"setting of {owner}", layer.get(owner), names)
    return found


def among(settings: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Those of the settings that have one of these names, spelled as it is."""
    known = set(map(letters, names))
    own = {name: value for name, value in settings.items() if letters(name) in known}
    return with_valid_keys("setting", own, names)


def refuse_unknown(layer: Layer, tasks: Collection[str], load_all: bool = False) -> None:
    """Refuse a setting that would reach no method on any of these tasks.

    Methods are imported until each setting is known, or with `load_all`, to the last one.
    """
    for owner, settings in layer.items():
        left, known = list(settings), []
        for names in names_for(owner, tasks):
            known += names
            spelled = set(map(letters, names))
            left = [name for name in left if letters(name) not in spelled]
            if not (left or load_all):
                break
        if left and not known:
            raise UserError(f"{owner} is given settings, but cannot do {', '.join(tasks)}.")
        if left:
            raise unknown(f"setting for {owner}", left[0], list(dict.fromkeys(known)))


def names_for(owner: str, tasks: Iterable[str]) -> Iterator[list[str]]:
    """The names of the settings of a method, or of each for `all`, on each of these tasks."""
    for task in tasks:
        methods = catalog.method_names(catalog.package_for(task))
        for method in methods:
            if method == owner or (owner == ALL and catalog.is_sound(task, method)):
                yield catalog.setting_names(task, method)
        if owner in methods and catalog.is_host(catalog.method_class(owner, task)):
            for expert in methods:  # another layer may choose any of them
                if catalog.is_sound(task, expert) and catalog.can_be_expert(expert):
                    yield catalog.setting_names(task, owner, expert)
