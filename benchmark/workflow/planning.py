"""Turning the options and the experiment files into runs."""

from collections.abc import Collection
from typing import Any

from benchmark import catalog
from benchmark.errors import UserError
from benchmark.experiments import Experiment, experiment, experiment_names
from benchmark.paths import PUBLISHED
from benchmark.protocols import ALL, Layer, protocol
from benchmark.resolving import differences, expert_of, for_method, resolve, setting_names
from benchmark.running.identity import digest, source_digest
from benchmark.running.runs import Cell, Run
from benchmark.selections import Entry, Selection
from benchmark.validation import with_valid_keys
from benchmark.workflow import reuse
from benchmark.workflow.options import Options
from benchmark.workflow.plans import Plan
from benchmark.workflow.supplies import Supplies

TUNING_SEED = 999


def make_plan(options: Options, wanted: Collection[str] = (), download: bool = False) -> Plan:
    """Data sets are prepared only for the experiments that are wanted."""
    respell_settings(options)
    plan = Plan(options=options)
    for name in experiment_names():
        try:
            if problem := missing_forms(experiment(name), options):
                plan.unsuited[name] = problem
            if (selection := select(name, options)).entries:
                plan.selections[name] = selection
        except UserError as error:
            plan.obstacles[name] = str(error)
    supplies, reusing = Supplies(download), options.reuse == PUBLISHED
    # A file named as the target does not tell its experiment, so then all may be meant.
    for name in plan.selections.keys() & (wanted or plan.selections) if reusing else []:
        reuse.offer_shipped(plan.selections[name])
    for name in plan.selections.keys() & wanted:
        supplies.prepare(plan.selections[name].cells)
    for name, selection in plan.selections.items():
        if problems := supplies.supply(selection):
            plan.missing_data[name] = problems
        reuse.prefer_own(selection)
    try:
        trials = tuning_trials(options)
        supplies.prepare(trial.cell for trial in trials if "tune" in wanted)
        plan.trials, plan.missing_data["tune"] = supplies.runnable(trials)
    except UserError as error:
        plan.obstacles["tune"] = str(error)
    return plan


def respell_settings(options: Options) -> None:
    """Give settings their proper names, refusing a bad one even if no table would use it."""
    for method, values in options.settings.items():
        names = possible_settings(method, catalog.sound_tasks(), options)
        options.settings[method] = with_valid_keys(f"setting for {method}", values, names)


def possible_settings(owner: str, tasks: list[str], options: Options) -> list[str]:
    """The names that a method, or `all`, can be given on any of these tasks."""
    values = options.settings.get(owner)
    names = (
        name
        for task in tasks
        for method in catalog.method_names(catalog.package_for(task))
        if method == owner or (owner == ALL and catalog.is_sound(task, method))
        for name in setting_names(task, method, expert_of(task, method, options.budget, values))
    )
    return list(dict.fromkeys(names))


def users_settings(task: str, method: str, options: Options) -> Layer:
    """A method's supervised and RL forms each ignore the settings that only the other has."""
    if not (values := options.settings.get(method)):
        return options.settings
    tasks = catalog.sound_tasks()
    alike = [each for each in tasks if catalog.is_rl(each) == catalog.is_rl(task)]
    foreign = {*possible_settings(method, tasks, options)} - {
        *possible_settings(method, alike, options)
    }
    return options.settings | {method: {k: v for k, v in values.items() if k not in foreign}}


def missing_forms(spec: Experiment, options: Options) -> str | None:
    problems = (
        catalog.missing_form(catalog.package_for(task), method)
        for task in spec.tasks.values()
        for method in options.methods or []
    )
    return next(filter(None, problems), None)


def select(name: str, options: Options) -> Selection:
    spec = experiment(name)
    renderers = [f"benchmark.rendering.{module}" for module in ("outputs", spec.figure) if module]
    return Selection(
        experiment=name,
        budget=options.budget,
        seeds=options.seed_count(spec.seeds),
        entries=entries_of(spec, options),
        rendering=digest([source_digest(renderers), spec.model_dump(exclude={"claims"})]),
    )


def entries_of(spec: Experiment, options: Options) -> list[Entry]:
    """Methods that have no form for the experiment's kind of task are left out."""
    methods = [
        method
        for method in options.methods or spec.methods
        if all(catalog.has_form_for(task, method) for task in spec.tasks.values())
    ]
    entries = [
        entry
        for variant in spec.tasks
        for method in methods
        if variant in spec.only.get(method, spec.tasks)
        and (entry := entry_of(spec, method, options, variant))
    ]
    for method in methods:
        if not any(entry.cell.method == method for entry in entries):
            entries += filter(None, [entry_of(spec, method, options, "")])
    return entries


def entry_of(spec: Experiment, method: str, options: Options, variant: str) -> Entry | None:
    """The method under a variant, unless it lacks one of the variant's settings."""
    task = spec.task if isinstance(spec.task, str) else spec.task[variant]
    budget, layers = options.budget, spec.layers(options.budget)
    fixed = spec.variants.get(variant, {})
    given = [layer.get(owner) for layer in [*layers, options.settings] for owner in (ALL, method)]
    expert = expert_of(task, method, budget, *given, fixed)
    names = setting_names(task, method, expert)
    if not fixed.keys() <= set(names):
        return None
    custom = for_method(users_settings(task, method, options), method, names)
    if clash := sorted(custom.keys() & fixed.keys()):
        raise UserError(f"{spec.title} varies {clash[0]} itself, so `settings` cannot fix it.")
    own: dict[str, Any] = {"expert": expert} if expert else {}
    for layer in layers:
        own |= for_method(layer, method, names, expert)
    cell = usual = resolve(task, method, budget, own | fixed)
    if custom:
        cell = resolve(task, method, budget, own | fixed | custom)
    changed = differences(cell.settings, usual.settings)
    if "expert" in custom:
        changed["expert"] = expert
    return Entry(variant=variant, cell=cell, custom=changed)


def experiments_using(cell: Cell) -> list[str]:
    """The experiments that show this cell when no option changes them."""
    options = Options(budget=cell.budget, methods=[cell.method])
    return [
        name
        for name in experiment_names()
        if cell.task in (spec := experiment(name)).tasks.values()
        and cell.method in spec.methods
        and any(entry.cell == cell for entry in select(name, options).entries)
    ]


def tuning_trials(options: Options) -> list[Run]:
    """Runs on validation tasks, the same number for each method of a task."""
    tunings = {task: tuning for task in catalog.sound_tasks() if (tuning := protocol(task).tuning)}
    listed = [(task, method) for task, tuning in tunings.items() for method in tuning.methods]
    trials = []
    for method in options.methods or dict.fromkeys(method for _, method in listed):
        # A new method is listed by no task, and is tuned on all that it has a form for.
        suited = [task for task in tunings if catalog.has_form_for(task, method)]
        for task in [task for task, each in listed if each == method] or suited:
            if (owner := protocol(task).settings_owner(method)) != method:
                raise UserError(f"{method} takes the settings of {owner}; tune that instead.")
            steps = resolve(task, method, options.budget).task_settings["steps"]
            length = {"steps": max(1, round(steps * tunings[task].share_of_steps))}
            fixed = length | tunings[task].settings
            trials += [
                resolve(task, method, options.budget, trial | fixed, "validation").run(TUNING_SEED)
                for trial in tunings[task].trials_of(method)
            ]
    return trials
