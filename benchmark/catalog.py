"""Tasks and methods, found by the names of their files. Listing them imports none of them."""

import importlib
import importlib.util
import pkgutil
from functools import cache
from typing import TYPE_CHECKING, Any, get_type_hints

from benchmark.errors import UserError, choose
from benchmark.paths import SOURCE_ROOT

if TYPE_CHECKING:
    from benchmark.contracts import Method, Settings, Task

TASKS, METHODS = "benchmark.tasks", "baselines"


def task_names() -> list[str]:
    return _modules_in(TASKS)


def method_names() -> list[str]:
    return _modules_in(METHODS)


def task_class(name: str) -> "type[Task]":
    from benchmark.contracts import Task

    return _defined_in(f"{TASKS}.{choose('task', name, task_names())}", Task)


def method_class(name: str) -> "type[Method]":
    from benchmark.contracts import Method

    return _defined_in(f"{METHODS}.{choose('method', name, method_names())}", Method)


def settings_class(owner: type, expert: str | None = None) -> "type[Settings]":
    """What a task or a method can be given. A host's settings are joined by its expert's."""
    model = _declared_settings(owner)
    if is_host(owner):
        return _joined(model, expert or model.model_fields["expert"].default)
    return model


def is_host(owner: type) -> bool:
    from benchmark.contracts import HostSettings

    return issubclass(_declared_settings(owner), HostSettings)


def missing_packages(method: "type[Method]") -> list[str]:
    return [name for name in method.requires if importlib.util.find_spec(name) is None]


@cache
def _declared_settings(owner: Any) -> Any:
    return get_type_hints(owner)["settings"]


@cache
def _joined(model: Any, expert: str) -> Any:
    inner = method_class(expert)
    if is_host(inner) or expert == "oracle":
        raise UserError(f"{expert} cannot be the expert of another method.")
    members = {"__module__": model.__module__, "expert_class": inner}
    return type(model.__name__, (model, settings_class(inner)), members)


@cache
def _modules_in(package: str) -> list[str]:
    found = pkgutil.iter_modules([SOURCE_ROOT.joinpath(*package.split(".")).as_posix()])
    return sorted(
        m.name for m in found if m.name.isidentifier() and m.name[0] != "_" and not m.ispkg
    )


def _defined_in(module: str, base: type) -> Any:
    classes = {
        value
        for value in vars(importlib.import_module(module)).values()
        if isinstance(value, type) and issubclass(value, base) and value.__module__ == module
    }
    if len(classes) != 1:
        raise UserError(f"{module} must define one {base.__name__}, but defines {len(classes)}.")
    return classes.pop()
