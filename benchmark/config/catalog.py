"""Tasks and methods, found by the names of their files. Listing them imports none of them."""

import importlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, get_type_hints

from benchmark.errors import UserError, choose, warn
from benchmark.paths import ADDED_NAMES, file_in, folders_of

if TYPE_CHECKING:
    from benchmark.contracts import Settings

TASKS, METHODS, AGENTS = "benchmark.tasks", "baselines", "baselines.rl"
YIELDING = {"precision"}  # every method has it, but a task that has one too keeps the name


def task_names() -> list[str]:
    return _modules_in(TASKS)


def method_names(package: str | None = None) -> list[str]:
    """The methods of one package, or by default of both."""
    return (
        _modules_in(package) if package else sorted({*_modules_in(METHODS), *_modules_in(AGENTS)})
    )


def sound_tasks() -> list[str]:
    return [task for task in task_names() if is_sound(task)]


@cache
def is_sound(task: str, method: str | None = None) -> bool:
    """Whether a task or a method can be loaded. If it cannot, a warning says why."""
    try:
        settings_class(method_class(method, task) if method else task_class(task))
    except UserError as error:
        warn(str(error))
        return False
    return True


@cache
def task_class(name: str) -> Any:
    """The class of a task: a `Task` or an `RLTask`."""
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
    """The class of a method: a `Method`, or on an RL task an `Agent`."""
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


def can_be_expert(name: str) -> bool:
    return name != "oracle" and not is_host(method_class(name))


def setting_names(task: str, method: str, expert: str | None = None) -> list[str]:
    of_method = settings_class(method_class(method, task), expert).model_fields
    of_task = settings_class(task_class(task)).model_fields
    if shared := sorted(of_method.keys() & of_task.keys() - YIELDING):
        raise UserError(f"{method} and {task} both have a setting {shared[0]!r}; rename one.")
    return list(of_method | of_task)


def missing_packages(method: Any) -> list[str]:
    return [name for name in method.requires if importlib.util.find_spec(name) is None]


@cache
def _declared_settings(owner: Any) -> Any:
    return get_type_hints(owner)["settings"]


@cache
def _joined(model: Any, expert: str) -> Any:
    if not can_be_expert(expert):
        raise UserError(f"{expert} cannot be the expert of another method.")
    inner = method_class(expert)
    members = {"__module__": model.__module__, "expert_class": inner}
    return type(model.__name__, (model, settings_class(inner)), members)


def names_in(package: str, suffix: str, form: str = r"(?a)[a-zA-Z]\w*") -> list[str]:
    """The names of a package's files and of its plug-ins."""
    found: dict[str, Path] = {}
    for path in (path for folder in folders_of(package) for path in folder.glob(f"[!_.]*{suffix}")):
        if not re.fullmatch(form, path.stem):
            warn(f"{path} is left out: name it with letters, digits and underscores.")
        elif path.stem in found and path.stem in ADDED_NAMES:
            warn(f"{path} takes the place of npsuite's own {path.stem}. Rename it to have both.")
        elif found.setdefault(path.stem, path) != path:
            warn(f"{path} is left out: npsuite has its own {path.stem}, so rename it.")
    return sorted(found)


@cache
def _modules_in(package: str) -> list[str]:
    return names_in(package, ".py")


class EarlierPlugins:
    """An import finder for the names that a plug-in keeps although we have them too."""

    @staticmethod
    def find_spec(module: str, *_: Any) -> ModuleSpec | None:
        package, _dot, name = module.rpartition(".")
        path = (
            name in ADDED_NAMES and package in (METHODS, AGENTS) and file_in(package, f"{name}.py")
        )
        return importlib.util.spec_from_file_location(module, path) if path else None


def admit_plugins() -> None:
    """Let what lies in the folders of `plugins/` be imported as a part of our packages."""
    if EarlierPlugins not in sys.meta_path:
        sys.meta_path.insert(0, EarlierPlugins)
    for package in (TASKS, METHODS, AGENTS):
        places = importlib.import_module(package).__path__
        places.extend(str(each) for each in folders_of(package)[1:] if str(each) not in places)


def _defined_in(module: str, base: type) -> Any:
    admit_plugins()
    package, _, name = module.rpartition(".")
    path = file_in(package, f"{name}.py")
    with blaming(path):
        return only_class_in(importlib.import_module(module), base)


def only_class_in(module: ModuleType, base: type | tuple[type, ...]) -> Any:
    classes = {
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, base)
        and value.__module__ == module.__name__
    }
    if len(classes) != 1:
        raise TypeError(f"it must define one method or one task, but defines {len(classes)}")
    found: Any = classes.pop()
    _declared_settings(found)  # so that a bad annotation is blamed on its file
    return found


@contextmanager
def blaming(path: Path | None) -> Iterator[None]:
    """Turn any error in loading a file into a message with the file and the line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if Path(frame.filename) == path]
        cause = f"{type(error).__name__}: {error}"
        raise UserError(f"{path}{''.join(lines[-1:])} is broken. {cause}") from error
