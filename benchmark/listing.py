"""What `npsuite list` prints."""

import ast

from benchmark import catalog
from benchmark.errors import choose
from benchmark.experiments import ACTIONS, experiment, targets
from benchmark.paths import SOURCE_ROOT


def target_listing() -> str:
    described = {
        target: experiment(target).title if names == [target] else " + ".join(names)
        for target, names in targets().items()
    }
    return section("Targets", described | ACTIONS)


def full_listing() -> str:
    tasks = {name: first_line(catalog.TASKS, name) for name in catalog.task_names()}
    methods = {name: first_line(catalog.METHODS, name) for name in catalog.method_names()}
    return "\n\n".join([target_listing(), section("Tasks", tasks), section("Methods", methods)])


def settings_listing(name: str) -> str:
    name = choose("task or method", name, catalog.task_names() + catalog.method_names())
    owner = catalog.task_class(name) if name in catalog.task_names() else catalog.method_class(name)
    fields = catalog.settings_class(owner).model_fields
    described = {
        f"{key} = {field.default}": field.description or "" for key, field in fields.items()
    }
    return section(f"Settings of {name}, before a budget or `tune` changes them", described)


def section(heading: str, described: dict[str, str]) -> str:
    width = max(map(len, described))
    return "\n".join([heading, *(f"  {name:{width}}  {text}" for name, text in described.items())])


def first_line(package: str, module: str) -> str:
    """Of the module's docstring, read without importing it."""
    source = SOURCE_ROOT.joinpath(*package.split("."), f"{module}.py").read_bytes()
    return (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]
