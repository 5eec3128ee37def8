"""What holds for every experiment."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import pandas as pd
from torch import Generator

from benchmark.config.experiments import TIMINGS, Experiment
from benchmark.config.options import Options
from benchmark.config.rows import refuse_unknown_settings, rows_of
from benchmark.contracts import Evaluation, Task
from benchmark.errors import UserError
from benchmark.paths import BUDGETS
from benchmark.report.analysis.frames import scores_of
from benchmark.report.analysis.verdicts import verdict_on
from benchmark.report.figures.drawing import figure_files
from benchmark.report.results import results_of
from benchmark.runner.attempts import scores_of as scored
from benchmark.store import records
from benchmark.store.data import StoredData
from benchmark.store.manifests import Manifest
from benchmark.store.runs import Run
from benchmark.train.building import build
from benchmark.train.referee import Referee

NAME = "table"
BRIEF = {"steps": 2, "scores": 1, "horizon": 10, "generated": True}  # those that the task has
AT_MOST = {"searches": 1, "search_steps": 2, "jointly_scored": 1, "test_tasks": 16}
OF_SOME_METHODS = ["experts_in_use"]  # a copy of one of our tables may leave those methods out
LOOKED_AT = 500  # evaluations, of which a task can have thousands


def check_every_setting_reaches_a_method(spec: Experiment) -> None:
    refuse_unknown_settings(spec)


def check_every_method_and_variant_has_a_row_at_every_budget(spec: Experiment) -> None:
    for budget in BUDGETS:
        rows = rows_of(spec, Options(budget=budget))
        unused = {*spec.methods, *filter(None, spec.tasks)} - {
            name for row in rows for name in (row.cell.method, row.variant)
        }
        assert not unused, f"there is no row for {', '.join(sorted(unused))}"


def check_the_papers_values_name_its_variants(spec: Experiment) -> None:
    unknown = {value.variant for value in spec.paper} - {"", *spec.tasks}
    assert not unknown, f"there is no variant {min(unknown)!r}"


def check_its_files_can_be_made_from_runs_of_two_steps(spec: Experiment) -> None:
    if spec.ranking:  # all its runs are those of other experiments
        return
    with tempfile.TemporaryDirectory() as folder:
        rows = rows_of(spec, Options(seeds=1))
        manifest = Manifest(
            experiment=NAME, budget="standard", rows=rows, planned_spec=spec, home=folder
        )
        made, data = [], StoredData()
        for row in manifest.rows:
            brief = {k: BRIEF.get(k, value) for k, value in row.cell.task_settings.items()}
            brief |= {k: min(brief[k], most) for k, most in AT_MOST.items() if k in brief}
            row.cell = data.attached(row.cell.but(task_settings=brief))
            row.records = [(row.cell.key, folder)]
            made.append(rehearsed(Run(cell=row.cell, seed=0, origin=folder)))
            records.write(made[-1])
        assert_shows_what_is_recorded(spec, made)
        results = results_of(manifest)
        for _, claim in spec.claims_by_reading():
            verdict_on(claim, results.scores, spec)
        try:
            if spec.figure:
                figure_files(results)
        except Exception as error:
            raise UserError(
                f"the figure `{spec.figure}` cannot draw these runs: {error!r}"
            ) from None


def assert_shows_what_is_recorded(spec: Experiment, made: list[records.Record]) -> None:
    unfiltered = spec.model_copy(update={"where": {}, "windows": [], "by": ["step"]})
    scores = pd.concat(scores_of(record, unfiltered) for record in made)
    given = {*scores.metric, *TIMINGS, *OF_SOME_METHODS}
    if unknown := spec.metrics - given:
        raise UserError(f"no method gives {min(unknown)!r}. They give: {', '.join(sorted(given))}.")
    conditions = set(scores.columns) - {"metric", "value", "step"}
    unknown = set(spec.by) - conditions - {"step", "window"}
    assert not unknown, f"`by` names {min(unknown)!r}, which no score depends on"
    shown = scores[scores.metric.isin(spec.metrics)]
    for name in sorted(conditions - {*spec.by, *spec.where}):
        assert shown[name].nunique() < 2, f"the scores differ by {name}; put it in `where` or `by`"
    for where in [each.where for each in spec.columns] + [each.where for each in spec.panels]:
        for name in where.keys() & conditions:
            assert (scores[name] == where[name]).any(), f"nothing is scored at {name}={where[name]}"
    for column in spec.columns:
        own = scores[scores.metric == column.metric]
        for name in column.where.keys() & conditions:
            is_shown = own.empty or own[name].notna().any()
            assert is_shown, f"{column.metric} has no {name}; take it out of that column's `where`"


def rehearsed(run: Run) -> records.Record:
    task, method, settings = build(run.cell)
    if isinstance(task, Task):
        keep_one_of_each_condition(task)
    referee = Referee(task, method, settings, run.cell.task, run.seed)
    while not referee.trainer.finished:
        referee.advance()
    facts = {"status": "finished", "training_seconds": referee.training_seconds}
    facts["training_seconds_by_step"] = referee.seconds_by_step
    return records.Record(run, facts, scored(referee, run)["tables"])


def keep_one_of_each_condition(task: Task) -> None:
    """Make a task give one evaluation for each set of conditions, with two tasks in it."""
    evaluations = task.evaluations

    def thinned(generator: Generator) -> Iterator[Evaluation]:
        kinds = {str(each.conditions): each for each in islice(evaluations(generator), LOOKED_AT)}
        for each in kinds.values():
            groups = None if each.groups is None else each.groups[:2]
            is_plain = type(each) is Evaluation  # a subclass may hold more for each task
            names = each.task_names and each.task_names[:2]
            few = replace(each, points=each.points[:2], groups=groups, task_names=names)
            yield few if is_plain else each

    task.evaluations = thinned  # type: ignore[method-assign]
