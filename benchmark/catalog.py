"""Tasks and methods, found by the names of their files. Listing them imports none of them."""

import importlib
import importlib.util
import pkgutil
from functools import cache
from typing import TYPE_CHECKING, Any, get_type_hints

from benchmark.errors import UserError, choose
from benchmark.paths import SOURCE_ROOT

if TYPE_CHECKING:
    from benchmark.contracts import Settings

TASKS, METHODS, AGENTS = "benchmark.tasks", "baselines", "baselines.rl"


def task_names() -> list[str]:
    return _modules_in(TASKS)


def method_names(package: str | None = None) -> list[str]:
    """Those with a form in this package, or in either."""
    return (
        _modules_in(package) if package else sorted({*_modules_in(METHODS), *_modules_in(AGENTS)})
    )


def task_class(name: str) -> Any:
    """A `Task` or an `RLTask`."""
    from benchmark.contracts import Problem

    return _defined_in(f"{TASKS}.{choose('task', name, task_names())}", Problem)


@cache
def package_for(task: str) -> str:
    """Where the methods that can do a task are."""
    from benchmark.rl_contracts import RLTask

    return AGENTS if issubclass(task_class(task), RLTask) else METHODS


def is_rl(task: str) -> bool:
    return package_for(task) == AGENTS


def has_form_for(task: str, method: str) -> bool:
    return method in method_names(package_for(task))


def missing_form(package: str, method: str) -> str | None:
    if method in method_names(package):
        return None
    kind = "reinforcement learning" if package == AGENTS else "supervised tasks"
    return f"{method} has no form for {kind}. These do: {', '.join(method_names(package))}."


def method_class(name: str, task: str | None = None) -> Any:
    """A `Method`, or on an RL task an `Agent`."""
    return class_in(package_for(task) if task else METHODS, choose("method", name, method_names()))


@cache
def class_in(package: str, name: str) -> Any:
    from benchmark.contracts import Learner

    if problem := missing_form(package, name):
        raise UserError(problem)
    return _defined_in(f"{package}.{name}", Learner)


def settings_class(owner: type, expert: str | None = None) -> "type[Settings]":
    """What a task or a method can be given. A host's settings are joined by its expert's."""
    model = _declared_settings(owner)
    if is_host(owner):
        return _joined(model, expert or model.model_fields["expert"].default)
    return model


def is_host(owner: type) -> bool:
    from benchmark.contracts import HostSettings

    return issubclass(_declared_settings(owner), HostSettings)


def missing_packages(method: Any) -> list[str]:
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
        kind = "task" if module.startswith(TASKS) else "method"
        raise UserError(f"{module} must define one {kind}, but defines {len(classes)}.")
    return classes.pop()
