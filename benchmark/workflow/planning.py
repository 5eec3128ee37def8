"""Turning the options and the experiment files into runs."""

from benchmark import catalog
from benchmark.errors import UserError
from benchmark.experiments import FOLDER, experiment, experiment_names
from benchmark.protocols import ALL, protocol
from benchmark.resolving import differences, for_method, resolve, setting_names
from benchmark.running.identity import digest, source_digest
from benchmark.running.runs import Cell, Run
from benchmark.selections import Entry, Selection
from benchmark.validation import with_valid_keys
from benchmark.workflow.options import Options
from benchmark.workflow.plans import Plan

TUNING_SEED = 999


def make_plan(options: Options) -> Plan:
    respell_settings(options)
    plan = Plan(options=options)
    for name in experiment_names():
        try:
            plan.selections[name] = select(name, options)
        except UserError as error:
            plan.obstacles[name] = str(error)
    try:
        plan.trials = tuning_trials(options)
    except UserError as error:
        plan.obstacles["tune"] = str(error)
    return plan


def respell_settings(options: Options) -> None:
    """Give settings their proper names, refusing a bad one even if no table would use it."""
    for method, values in options.settings.items():
        methods = catalog.method_names() if method == ALL else [method]
        names = {
            n: None for m in methods for t in catalog.task_names() for n in setting_names(t, m)
        }
        options.settings[method] = with_valid_keys(f"setting for {method}", values, names)


def select(name: str, options: Options) -> Selection:
    spec = experiment(name)
    entries = []
    for variant, fixed in spec.variants.items():
        for method in options.methods or spec.methods:
            custom = for_method(options.settings, method, setting_names(spec.task, method))
            if clash := sorted(custom.keys() & fixed.keys()):
                raise UserError(f"{name} varies {clash[0]} itself, so `settings` cannot fix it.")
            usual = resolve(spec.task, method, options.budget, fixed)
            cell = resolve(spec.task, method, options.budget, fixed | custom)
            changed = differences(cell.settings, usual.settings)
            entries.append(Entry(variant=variant, cell=cell, custom=changed))
    renderers = [f"benchmark.rendering.{module}" for module in ("outputs", spec.figure) if module]
    return Selection(
        experiment=name,
        budget=options.budget,
        seeds=options.seed_count(spec.seeds),
        entries=entries,
        rendering=digest([source_digest(renderers), (FOLDER / f"{name}.yaml").read_text("utf-8")]),
    )


def experiments_using(cell: Cell) -> list[str]:
    """The experiments that show this cell when no option changes them."""
    return [
        name
        for name in experiment_names()
        if (spec := experiment(name)).task == cell.task
        and cell.method in spec.methods
        and any(
            resolve(cell.task, cell.method, cell.budget, v) == cell for v in spec.variants.values()
        )
    ]


def tuning_trials(options: Options) -> list[Run]:
    """Runs on validation tasks, the same number for each method of a task."""
    tunings = {task: tuning for task in catalog.task_names() if (tuning := protocol(task).tuning)}
    listed = [(task, method) for task, tuning in tunings.items() for method in tuning.methods]
    trials = []
    for method in options.methods or dict.fromkeys(method for _, method in listed):
        # A new method is listed by no task, and is tuned on all of them.
        for task in [task for task, each in listed if each == method] or tunings:
            if (owner := protocol(task).settings_owner(method)) != method:
                raise UserError(f"{method} takes the settings of {owner}; tune that instead.")
            steps = resolve(task, method, options.budget).task_settings["steps"]
            length = {"steps": max(1, round(steps * tunings[task].share_of_steps))}
            trials += [
                resolve(task, method, options.budget, trial | length, "validation").run(TUNING_SEED)
                for trial in tunings[task].trials_of(method)
            ]
    return trials
