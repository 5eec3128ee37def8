"""The table of runs: an experiment's readings, variants and sweeps, expanded into plain rows."""

from contextlib import suppress
from typing import Any

from benchmark.config import catalog
from benchmark.config.cells import Cell, Row
from benchmark.config.experiments import Experiment, experiment, experiment_names
from benchmark.config.layers import ALL, Layer, among, merged, names_for, refuse_unknown
from benchmark.config.options import Options, parse
from benchmark.config.rankings import COSTS
from benchmark.config.settings import differences, expert_of, reading_of, resolve
from benchmark.config.task_files import checked_task_file, task_file, tuned_settings
from benchmark.config.validation import naming
from benchmark.errors import UserError, choose, letters

EFFORT = ("steps", "batch_size")


def refuse_unknown_settings(spec: Experiment) -> None:
    variants = ({ALL: settings} for settings in spec.variants.values())
    with naming(spec.path):
        for layer in [spec.common, *spec.budgets.values(), *variants]:
            refuse_unknown(layer, list(dict.fromkeys(spec.tasks.values())))


def rows_of(spec: Experiment, options: Options) -> list[Row]:
    """A row for each variant and method, but for methods with no form for the kind of task."""
    refuse_unknown_settings(spec)
    methods = [each for each in options.methods_for(spec.methods) if not missing_form(spec, each)]
    rows = [
        row
        for variant in spec.tasks
        for method in methods
        if variant in spec.only.get(method, spec.tasks)
        and (row := row_of(spec, method, options, variant))
    ]
    for method in methods:
        if isinstance(spec.task, str) and not any(row.cell.method == method for row in rows):
            rows += filter(None, [row_of(spec, method, options, "")])
    return rows


def row_of(spec: Experiment, method: str, options: Options, variant: str) -> Row | None:
    """The method under a variant, or None if the variant does not bear on it."""
    if spec.ranking:
        row = row_of(spec.part_behind(variant), method, options, "")
        if row and variant == COSTS:
            spec.ranking.refuse_unmeasured(row.cell)
        return row and row.model_copy(update={"variant": variant})
    task = spec.task if isinstance(spec.task, str) else spec.task[variant]
    budget, layers = options.budget, spec.layers(options.budget)
    varied = spec.variants.get(variant, {})
    split = "validation" if spec.sweep else options.split
    given = [layer.get(owner) for layer in [*layers, options.settings] for owner in (ALL, method)]
    with naming(spec.path):
        reading = (name := spec.reading_of(variant)) and reading_of(task, name)
    expert = expert_of(task, method, budget, *given, varied, reading=reading)
    names = catalog.setting_names(task, method, expert)
    checked_task_file(task)  # so that a fault in the task's file is not laid to the experiment's
    with naming(spec.path):
        if len(fixed := among(varied, names)) < len(varied):
            return None
        if variant in spec.readings and not (
            varied or is_affected_by_readings(spec, task, method, expert)
        ):
            return None
        owners = [expert, method] if expert else [method]
        own = merged(layers, owners, names) | ({"expert": expert} if expert else {})
    tuned = tuned_settings(task, method, budget, names, spec.tuning.name) if spec.tuning else {}
    own |= tuned
    with naming(spec.path if own or fixed else None):
        cell = usual = resolve(task, method, budget, own | fixed, split, reading=reading)
        if times := spec.lengths.get(variant):
            fixed["steps"] = times * usual.settings["steps"]
            cell = usual = resolve(task, method, budget, own | fixed, split, reading=reading)
    with naming(", ".join(options.settings_files)):
        custom = merged([users_settings(task, method, options)], [method], names)
        if clash := sorted(custom.keys() & fixed.keys()):
            raise UserError(f"{spec.title} varies {clash[0]} itself, so `settings` cannot fix it.")
        if custom:
            wanted = own | fixed | custom
            cell = resolve(task, method, budget, wanted, split, reading=reading)
    changed = differences(cell.settings, usual.settings)
    if "expert" in custom:
        changed["expert"] = expert
    alone = {k: v for k, v in (singled_out(spec, cell) | tuned).items() if k not in fixed}
    seeds = list(range(options.seed_count(spec.seeds_of(variant, method))))
    return Row(variant=variant, cell=cell, seeds=seeds, custom=changed, singled_out=alone)


def is_affected_by_readings(spec: Experiment, task: str, method: str, expert: str | None) -> bool:
    """Whether any of the experiment's readings gives the method a setting, or tunes it anew."""
    file, names = task_file(task), catalog.setting_names(task, method, expert)
    readings = [file.readings[reading_of(task, name)] for name in spec.readings]
    owners = file.owners(method, expert)
    return any(each.tuned_by or merged([each.settings], owners, names) for each in readings)


def singled_out(spec: Experiment, cell: Cell) -> dict[str, Any]:
    """What the experiment gives to this method by name, and any extra effort that its task does.

    A lower precision is among these, wherever it comes from.
    """
    unlabelled = set(map(letters, spec.unlabelled))
    found: dict[str, Any] = {}
    for source, shown in ((task_file(cell.task), EFFORT), (spec, cell.settings)):
        for layer in source.layers(cell.budget):
            found = {k: v for k, v in found.items() if k not in among(layer.get(ALL, {}), found)}
            found |= among(layer.get(cell.method, {}), shown)
    labels = {name: cell.settings[name] for name in found if letters(name) not in unlabelled}
    is_rounded = cell.method_settings.get("precision") == "bfloat16"
    return labels | ({"precision": "bfloat16"} if is_rounded else {})


def users_settings(task: str, method: str, options: Options) -> Layer:
    """The config key `settings`, without those that only the method's other form has."""
    if not (values := options.settings.get(method)):
        return options.settings
    tasks = catalog.sound_tasks()
    alike = [each for each in tasks if catalog.package_for(each) == catalog.package_for(task)]
    anywhere, here = (
        among(values, {name for names in names_for(method, group) for name in names})
        for group in (tasks, alike)
    )
    foreign = set(map(letters, anywhere.keys() - here.keys()))
    own = {name: value for name, value in values.items() if letters(name) not in foreign}
    return options.settings | {method: own}


def missing_form(spec: Experiment, method: str) -> str | None:
    problems = (catalog.missing_form(task, method) for task in spec.tasks.values())
    return next(filter(None, problems), None)


def cell_in(
    name: str, method: str, budget: str, variant: str | None, changes: dict[str, Any]
) -> Cell:
    """The cell of one row of an experiment. Of several readings, the first is the default."""
    method = choose("method", method, catalog.method_names())
    options = parse({"budget": budget, "methods": [method], "settings": {method: changes}})
    spec = experiment(name)
    cells = {row.variant: row.cell for row in rows_of(spec, options)}
    if not cells:
        raise UserError(f"{name} has no row for {method}.")
    differ_by_reading_alone = spec.variants == {reading: {} for reading in spec.readings}
    if variant is None and len(cells) > 1 and not differ_by_reading_alone:
        raise UserError(f"{name} has variants. Give `variant` as one of: {', '.join(cells)}.")
    return cells[next(iter(cells)) if variant is None else choose("variant", variant, cells)]


def experiments_using(cell: Cell) -> list[str]:
    """The experiments that show this cell when no option changes them."""
    options = Options(budget=cell.budget, methods=[cell.method])
    found = []
    for name in experiment_names():
        spec = experiment(name)
        if cell.task in spec.tasks.values() and cell.method in spec.methods:
            with suppress(UserError):  # that is for its own target to report
                found += [name] * any(row.cell == cell for row in rows_of(spec, options))
    return found
