"""The rows that an experiment has under some options, before any record is looked for."""

from contextlib import suppress
from typing import Any

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.config.experiments import Experiment, experiment, experiment_names
from benchmark.config.layers import ALL, Layer, among, for_method, names_for, refuse_unknown
from benchmark.config.options import Options, parse
from benchmark.config.protocols import checked_protocol, protocol
from benchmark.config.references import entries_for
from benchmark.config.resolving import differences, expert_of, given_by, reading_of, resolve
from benchmark.config.sources import digest, source_digest
from benchmark.config.validation import naming
from benchmark.errors import UserError, choose, letters
from benchmark.store.manifests import Manifest, Row

EFFORT = ("steps", "batch_size")


def manifest_of(name: str, options: Options) -> Manifest:
    spec = experiment(name)
    renderers = [f"benchmark.rendering.{module}" for module in ("outputs", spec.figure) if module]
    with naming(spec.path):
        refuse_unknown_settings(spec)
    manifest = Manifest(
        experiment=name,
        budget=options.budget,
        seeds=options.seed_count(spec.seeds),
        fewer_seeds={variant: options.seed_count(n) for variant, n in spec.fewer_seeds.items()},
        method_seeds={method: options.seed_count(n) for method, n in spec.method_seeds.items()},
        rows=rows_of(spec, options),
        rendering="",
    )
    shown = spec.model_dump(exclude={"claims", "caveats"})
    manifest.rendering = digest([source_digest(renderers), shown, entries_for(manifest.subjects)])
    return manifest


def refuse_unknown_settings(spec: Experiment) -> None:
    variants = ({ALL: settings} for settings in spec.variants.values())
    for layer in [spec.common, *spec.budgets.values(), *variants]:
        refuse_unknown(layer, list(dict.fromkeys(spec.tasks.values())))


def rows_of(spec: Experiment, options: Options) -> list[Row]:
    """A row for each variant and method, but for methods with no form for the kind of task."""
    methods = [
        method
        for method in options.methods_for(spec.methods)
        if all(catalog.has_form_for(task, method) for task in spec.tasks.values())
    ]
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
    task = spec.task if isinstance(spec.task, str) else spec.task[variant]
    budget, layers = options.budget, spec.layers(options.budget)
    varied = spec.variants.get(variant, {})
    split = "validation" if spec.sweep else options.split
    given = [layer.get(owner) for layer in [*layers, options.settings] for owner in (ALL, method)]
    with naming(spec.path):
        reading = (name := spec.reading_of(variant)) and reading_of(task, name)
    expert = expert_of(task, method, budget, *given, varied, reading=reading)
    names = catalog.setting_names(task, method, expert)
    checked_protocol(task)  # so that a fault in the task's file is not laid to the experiment's
    with naming(spec.path):
        if len(fixed := among(varied, names)) < len(varied):
            return None
        if variant in spec.readings and not (varied or is_read(spec, task, method, expert)):
            return None
        own: dict[str, Any] = {"expert": expert} if expert else {}
        for layer in layers:
            own |= for_method(layer, method, names, expert)
    with naming(spec.path if own or fixed else None):
        cell = usual = resolve(task, method, budget, own | fixed, split, reading=reading)
        if times := spec.lengths.get(variant):
            fixed["steps"] = times * usual.settings["steps"]
            cell = usual = resolve(task, method, budget, own | fixed, split, reading=reading)
    with naming(", ".join(options.settings_files)):
        custom = for_method(users_settings(task, method, options), method, names)
        if clash := sorted(custom.keys() & fixed.keys()):
            raise UserError(f"{spec.title} varies {clash[0]} itself, so `settings` cannot fix it.")
        if custom:
            wanted = own | fixed | custom
            cell = resolve(task, method, budget, wanted, split, reading=reading)
    changed = differences(cell.settings, usual.settings)
    if "expert" in custom:
        changed["expert"] = expert
    alone = {k: v for k, v in singled_out(spec, cell).items() if k not in fixed}
    return Row(variant=variant, cell=cell, custom=changed, singled_out=alone)


def is_read(spec: Experiment, task: str, method: str, expert: str | None) -> bool:
    """Whether any of the experiment's readings gives the method a setting, or tunes it anew."""
    readings = (protocol(task).readings[reading_of(task, name)] for name in spec.readings)
    return any(each.tuned_by or given_by(each.settings, task, method, expert) for each in readings)


def singled_out(spec: Experiment, cell: Cell) -> dict[str, Any]:
    """What the experiment gives to this method by name, and any extra effort that its task does.

    A lower precision is among these, wherever it comes from.
    """
    unlabelled = set(map(letters, spec.unlabelled))
    found: dict[str, Any] = {}
    for source, shown in ((protocol(cell.task), EFFORT), (spec, cell.settings)):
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
    alike = [each for each in tasks if catalog.is_rl(each) == catalog.is_rl(task)]
    anywhere, here = (
        among(values, {name for names in names_for(method, group) for name in names})
        for group in (tasks, alike)
    )
    foreign = set(map(letters, anywhere.keys() - here.keys()))
    own = {name: value for name, value in values.items() if letters(name) not in foreign}
    return options.settings | {method: own}


def missing_forms(spec: Experiment, options: Options) -> str | None:
    problems = (
        catalog.missing_form(catalog.package_for(task), method)
        for task in spec.tasks.values()
        for method in options.methods_for(spec.methods)
    )
    return next(filter(None, problems), None)


def cell_in(
    name: str, method: str, budget: str, variant: str | None, changes: dict[str, Any]
) -> Cell:
    """The cell of one row of an experiment. Of several readings, the first is the default."""
    method = choose("method", method, catalog.method_names())
    options = parse({"budget": budget, "methods": [method], "settings": {method: changes}})
    cells = {row.variant: row.cell for row in manifest_of(name, options).rows}
    if not cells:
        raise UserError(f"{name} has no row for {method}.")
    spec = experiment(name)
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
