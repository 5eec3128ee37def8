"""What `npsuite list` prints."""

import ast

from benchmark.config import catalog
from benchmark.config.experiments import ACTIONS, experiment, targets
from benchmark.config.task_files import task_file
from benchmark.errors import choose
from benchmark.paths import file_in

FORMS = {catalog.METHODS: "", catalog.AGENTS: " in reinforcement learning"}


def target_listing() -> str:
    described = {
        target: experiment(target).title if names == [target] else " + ".join(names)
        for target, names in targets().items()
    }
    return section("Targets", described | ACTIONS)


def full_listing() -> str:
    tasks = {name: first_line(catalog.TASKS, name) for name in catalog.task_names()}
    sections = [target_listing(), section("Tasks", tasks)]
    for package, heading in FORMS.items():
        methods = {name: first_line(package, name) for name in catalog.method_names(package)}
        sections.append(section(f"Methods{heading}", methods))
    return "\n\n".join(sections)


def settings_listing(name: str) -> str:
    name = choose("task or method", name, catalog.task_names() + catalog.method_names())
    if name in catalog.task_names():
        readings = {key: reading.says for key, reading in task_file(name).readings.items()}
        of_readings = [section("Readings", readings)] if readings else []
        return "\n\n".join([settings_of(name, catalog.task_class(name)), *of_readings])
    return "\n\n".join(
        settings_of(name + heading, catalog.class_in(package, name))
        for package, heading in FORMS.items()
        if name in catalog.method_names(package)
    )


def settings_of(name: str, owner: type) -> str:
    fields = catalog.settings_class(owner).model_fields
    described = {
        f"{key} = {str(field.default) or repr(field.default)}": one_line(field.description)
        for key, field in fields.items()
    }
    if not described:
        return f"There are no settings of {name}."
    return section(f"Settings of {name}, before a budget or `tune` changes them", described)


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def section(heading: str, described: dict[str, str]) -> str:
    width = max(map(len, described))
    return "\n".join([heading, *(f"  {name:{width}}  {text}" for name, text in described.items())])


def first_line(package: str, module: str) -> str:
    """The first line of a module's docstring, read without importing it."""
    path = file_in(package, f"{module}.py")
    assert path is not None
    try:
        return (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0]
    except SyntaxError as error:
        return f"Broken: {path}, line {error.lineno}: {error.msg}"
