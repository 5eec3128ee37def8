"""The runs that `tune` compares."""

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.config.options import Options
from benchmark.config.protocols import protocol
from benchmark.config.resolving import resolve
from benchmark.config.validation import naming
from benchmark.errors import UserError

TUNING_SEED = 999


def tuning_trials(options: Options) -> list[Cell]:
    """Cells on validation tasks, the same number for each method of a task."""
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
            with naming(f"{task}.yaml"):
                trials += [
                    resolve(task, method, options.budget, trial | fixed, "validation")
                    for trial in tunings[task].trials_of(method)
                ]
    return trials
