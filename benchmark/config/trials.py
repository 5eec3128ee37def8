"""The runs that `tune` compares."""

from collections.abc import Iterator
from functools import partial

from benchmark.config import catalog
from benchmark.config.cells import Row
from benchmark.config.layers import among
from benchmark.config.options import Options
from benchmark.config.settings import differences, resolve
from benchmark.config.task_files import Tuning, own_trials_path, task_file, trials_of
from benchmark.config.validation import naming
from benchmark.errors import UserError

TUNING_SEED = 999


def tuning_trials(options: Options) -> list[Row]:
    """As many rows for each method of a task, on validation tasks. A variant is a reading."""
    tunings = {task: tuning for task in catalog.sound_tasks() if (tuning := task_file(task).tuning)}
    if untunable := sorted(set(options.tasks or []) - tunings.keys()):
        raise UserError(f"{untunable[0]} lists no trials. These do: {', '.join(tunings)}.")
    tunings = {task: tunings[task] for task in options.tasks or tunings}
    listed = [(task, method) for task, tuning in tunings.items() for method in tuning.methods]
    trials: list[Row] = []
    for method in options.methods_for(method for _, method in listed):
        # A new method is listed by no task, and is tuned on all that it has a form for.
        suited = [task for task in tunings if not catalog.missing_form(task, method)]
        for task in [task for task, each in listed if each == method] or suited:
            if (owner := task_file(task).settings_owner(method)) != method:
                raise UserError(f"{method} takes the settings of {owner}; tune that instead.")
            trials += trials_on(task, method, options.budget, tunings[task])
    if not trials:
        raise UserError(f"None of these methods has a form for {', '.join(tunings)}.")
    return trials


def trials_on(task: str, method: str, budget: str, tuning: Tuning) -> Iterator[Row]:
    """A method's trials on the task as it stands, and under each reading that bears on it.

    No trial inherits an earlier choice, so tuning twice gives the same result.
    """
    untuned = partial(resolve, task, method, budget, tuned=False)
    plain = untuned().settings
    fixed = {"steps": max(1, round(plain["steps"] * tuning.share_of_steps))} | tuning.settings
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
