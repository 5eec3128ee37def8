"""The runs that `tune` compares."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmark.config import catalog
from benchmark.config.cells import Row
from benchmark.config.experiments import experiment, experiment_names
from benchmark.config.layers import ALL, among
from benchmark.config.options import Options
from benchmark.config.rows import rows_of
from benchmark.config.settings import differences, resolve
from benchmark.config.task_files import Tuning, own_trials, own_trials_path, task_file
from benchmark.config.validation import naming
from benchmark.errors import UserError

TUNING_SEED = 999


def tuning_trials(options: Options) -> list[Row]:
    """As many rows for each method of a task, on validation tasks. A row's variant is its scope."""
    usual = [(task, "") for task in catalog.sound_tasks() if task_file(task).tuning]
    named = [each for name in options.tasks or [] for each in scopes_of(name)]
    tunings = {each: tuning_of(*each) for each in named or usual}
    listed = [(each, method) for each, tuning in tunings.items() for method in tuning.methods]
    trials: list[Row] = []
    for method in options.methods_for(method for _, method in listed):
        # A new method is listed by no task, and is tuned on all that it has a form for.
        suited = [each for each in tunings if not catalog.missing_form(each[0], method)]
        for task, scope in [each for each, name in listed if name == method] or suited:
            if (owner := task_file(task).settings_owner(method)) != method:
                raise UserError(f"{method} takes the settings of {owner}; tune that instead.")
            if scope:
                trials += trials_in(scope, method, options.budget)
            else:
                trials += trials_on(task, method, options.budget, tunings[task, scope])
    if not trials:
        tasks = ", ".join(task for task, _ in tunings)
        raise UserError(f"Name a method that can do {tasks}, as in methods=cnp.")
    return trials


def scopes_of(name: str) -> list[tuple[str, str]]:
    """What tuning a task or an experiment means: each task, with any experiment's own protocol."""
    is_task = name in catalog.task_names()
    if is_task and task_file(name).tuning:
        return [(name, "")]
    specs = [experiment(each) for each in (experiment_names() if is_task else [name])]
    found = {
        (task, spec.tuning.name if spec.tuning else "")
        for spec in specs
        for task in spec.tasks.values()
        if (spec.tuning or task_file(task).tuning) and (task == name or not is_task)
    }
    if not found:
        raise UserError(f"{name} lists no trials. Add `tuning` to its file, or use npsuite sweep.")
    return sorted(found)


def tuning_of(task: str, scope: str) -> Tuning:
    """The scope is a reading of the task, an experiment, or "" for the task as it stands."""
    if scope and scope not in task_file(task).readings and (own := experiment(scope).tuning):
        return own
    return task_file(task).tuning_under(scope)


def trials_of(task: str, method: str, scope: str = "") -> list[dict[str, Any]]:
    """The settings that `tune` tries: the method's own, if it has as many as any other."""
    listed, own = tuning_of(task, scope).trials, own_trials(task, method)
    if own is None:
        if not (usual := listed.get(method) or listed.get(ALL)):
            raise UserError(f"There are no trials for {method}, and none under `all`.")
        return usual
    if len(own) != (count := max(map(len, listed.values()), default=len(own))):
        raise UserError(f"It has {len(own)} trials for {task}, where every method gets {count}.")
    return own


def trials_in(name: str, method: str, budget: str) -> Iterator[Row]:
    """A method's trials under an experiment's own protocol."""
    spec = experiment(name)
    options = Options(budget=budget, methods=[method], split="validation")
    cell = rows_of(spec.model_copy(update={"tuning": None}), options)[0].cell
    fixed = shortened(cell.settings, tuning_of(cell.task, name))
    with naming(own_trials_path(cell.task, method) or spec.path):
        for trial in trials_of(cell.task, method, name):
            settings = cell.changes | trial | fixed
            tried = resolve(cell.task, method, budget, settings, "validation")
            yield Row(variant=name, cell=tried, seeds=[TUNING_SEED])


def shortened(settings: dict[str, Any], tuning: Tuning) -> dict[str, Any]:
    return {"steps": max(1, round(settings["steps"] * tuning.share_of_steps))} | tuning.settings


def trials_on(task: str, method: str, budget: str, tuning: Tuning) -> Iterator[Row]:
    """A method's trials on the task as it stands, and under each reading that bears on it.

    No trial inherits an earlier choice, so tuning twice gives the same result.
    """
    untuned = partial(resolve, task, method, budget, tuned=False)
    plain = untuned().settings
    fixed = shortened(plain, tuning)
    with naming(own_trials_path(task, method) or f"{task}.yaml"):
        for reading in ["", *task_file(task).readings]:
            read = untuned(reading=reading).settings
            if reading and read == plain and not task_file(task).readings[reading].tuned_by:
                continue
            for trial in trials_of(task, method, reading):
                if clash := among(trial, differences(read, plain)):
                    raise UserError(f"{reading} fixes {min(clash)}, so a trial cannot choose it.")
                cell = untuned(trial | fixed, "validation", reading=reading)
                yield Row(variant=reading, cell=cell, seeds=[TUNING_SEED])
