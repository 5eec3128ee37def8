"""Tasks and methods, found by the names of their files. Listing them imports none of them."""

import importlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from inspect import get_annotations
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, get_type_hints

from benchmark.errors import UserError, choose, warn
from benchmark.keys import reads
from benchmark.keys.modules import OVERRIDING
from benchmark.paths import file_in, folders_of

if TYPE_CHECKING:
    from benchmark.contracts import Settings

TASKS, METHODS, AGENTS = "benchmark.tasks", "baselines", "baselines.rl"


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

    return _defined_in(TASKS, choose("task", name, task_names()), Problem)


def package_for(task: str) -> str:
    """Where the methods that can do a task are."""
    return task_class(task).task_kind.methods


def missing_form(task: str, method: str) -> str | None:
    """Why a method cannot do this kind of task, if it cannot."""
    kind = task_class(task).task_kind
    if method in (names := method_names(kind.methods)):
        return None
    return f"{method} has no form for {kind.name}. These do: {', '.join(names)}."


def method_class(name: str, task: str | None = None) -> Any:
    """The class of a method: a `Method`, or on an RL task an `Agent`."""
    name = choose("method", name, method_names(None if task else METHODS))
    if task and (problem := missing_form(task, name)):
        raise UserError(problem)
    return class_in(package_for(task) if task else METHODS, name)


@cache
def class_in(package: str, name: str) -> Any:
    from benchmark.contracts import Learner

    return _defined_in(package, name, Learner)


def settings_class(owner: type, expert: str | None = None) -> "type[Settings]":
    """What a task or a method can be given. A host's settings are joined by its expert's."""
    model = _declared_settings(owner)
    if is_host(owner):
        return _joined(model, expert or model.model_fields["expert"].default)
    return model


def declares(method: type, setting: str) -> bool:
    """Whether a method has a setting from elsewhere than the blocks that all methods share."""
    classes = (
        each for each in _declared_settings(method).__mro__ if setting in get_annotations(each)
    )
    return any(not each.__module__.startswith(f"{METHODS}.blocks.") for each in classes)


def is_host(owner: type) -> bool:
    from benchmark.contracts import HostSettings

    return issubclass(_declared_settings(owner), HostSettings)


def can_be_expert(name: str) -> bool:
    return name != "oracle" and not is_host(method_class(name))


def setting_names(task: str, method: str, expert: str | None = None) -> list[str]:
    of_method = settings_class(method_class(method, task), expert).model_fields
    of_task = settings_class(task_class(task)).model_fields
    if shared := sorted(of_method.keys() & of_task.keys() - {"precision"}):  # a task's wins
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
    paths = [path for folder in folders_of(package) for path in folder.glob(f"[!_.]*{suffix}")]
    for path in (path for path in paths if not re.fullmatch(form, path.stem)):
        warn(f"{path} is left out: name it with letters, digits and underscores.")
    return sorted({path.stem for path in paths if re.fullmatch(form, path.stem)})


@cache
def _modules_in(package: str) -> list[str]:
    return names_in(package, ".py")


def module_of(package: str, name: str) -> str:
    """The module of a task or a method. A built-in that is overridden can still be imported."""
    own, built_in = (folder / f"{name}.py" for folder in folders_of(package))
    is_taken = built_in.exists() or built_in.with_suffix("").is_dir()
    return f"{package}.{name}{OVERRIDING * (own.is_file() and is_taken)}"


def imported(name: str, path: Path | None = None) -> ModuleType:
    """A module, by its name or from a file. The folders of `plugins/` are parts of our packages."""
    for package in (TASKS, METHODS, AGENTS):
        places = importlib.import_module(package).__path__
        if (own := str(folders_of(package)[0])) not in places:
            places.append(own)
    reads.watch([name])
    if not path:
        return importlib.import_module(name)
    spec: Any = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _defined_in(package: str, name: str, base: type) -> Any:
    module, path = module_of(package, name), file_in(package, f"{name}.py")
    with blaming(path):
        return only_class_in(imported(module, path if module.endswith(OVERRIDING) else None), base)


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
