"""A reading reaches every method of a comparison, and each claim is judged under each."""

import pytest
from support import finished, manifest_of, write

from benchmark.config.experiments import experiment, experiment_in
from benchmark.config.options import parse
from benchmark.config.rows import cell_in, rows_of
from benchmark.config.settings import resolve
from benchmark.config.task_files import task_file_at
from benchmark.errors import UserError
from benchmark.report import claims
from benchmark.report.outputs import render
from benchmark.report.results import results_of
from benchmark.store import records

pytestmark = pytest.mark.usefixtures("folder")

TASK = """
from benchmark.tasks import mixture_curve


class Mine(mixture_curve.MixtureCurve):
    pass
"""


def table(folder, text):
    (folder / "mine.yaml").write_text(text)
    return rows_of(experiment_in(folder / "mine.yaml"), parse({}))


def test_a_cells_command_gives_it_again_without_the_reading():
    cell = resolve("mixture_curve", "moe_np", reading="Overlapping")
    assert cell.settings["reading"] == "overlapping"
    assert resolve("mixture_curve", "moe_np", overrides=cell.changes) == cell


def test_several_readings_are_variants_and_a_method_that_none_touches_stands_once():
    rows = manifest_of("atnp_fig3", parse({})).rows
    assert [(row.variant, row.label, row.cell.settings.get("train_gp")) for row in rows] == [
        ("trained GP", "ATNP", True),
        ("fixed GP", "ATNP", False),
        ("", "Oracle", None),
    ]
    assert cell_in("atnp_fig3", "atnp", "standard", None, {}) == rows[0].cell


def test_one_reading_is_that_of_every_variant_and_a_table_may_overrule_it(folder):
    text = "extends: atnp_table2\nreadings: [fixed GP]\ncommon: {atnp: {noise_sd: 0.5}}"
    hosts = [row.cell.settings for row in table(folder, text) if row.cell.method == "atnp"]
    assert [(s["train_gp"], s["length_scale"], s["noise_sd"]) for s in hosts] == [(0, 1, 0.5)] * 4


def test_a_copy_of_a_table_on_another_task_does_not_inherit_its_reading(folder):
    assert table(folder, "extends: moenp_table1\ntask: gp_curves\nmethods: [cnp]\npaper: []")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("extends: atnp_fig4\nreadings: [frozen]", "mine.yaml.*reading of gp_curves"),
        ("extends: moenp_table1\ntask: mnist\nreadings: [x]", "mnist has no readings"),
        ("extends: atnp_table2\nreadings: [trained GP, fixed GP]", "no variant 'trained GP'"),
    ],
)
def test_a_reading_that_cannot_be_applied_is_refused(folder, text, problem):
    with pytest.raises(UserError, match=problem):
        table(folder, text)


def test_a_readings_name_cannot_leave_the_folder_of_tuned_values(folder):
    (folder / "mine.yaml").write_text("readings: {../up: {says: x}}")
    with pytest.raises(UserError, match="letters, digits"):
        task_file_at(folder / "mine.yaml")


@pytest.mark.parametrize(
    ("reading", "problem"),
    [
        ("settings: {all: {los: squared_error}}", "los"),
        ("settings: {cnp: {lr: 0.5}}", "odd fixes lr, so a trial cannot choose it"),
        ("trials: {cnp: [{lr: 0.5}]}", "same number of trials"),
    ],
)
def test_a_fault_in_a_users_reading_is_named(folder, reading, problem):
    yaml = f"extends: mixture_curve\nreadings:\n  odd:\n    says: x\n    {reading}\n"
    user = write(folder, {"plugins/tasks/mine.py": TASK, "plugins/tasks/mine.yaml": yaml})
    command = (
        ["cost", "tune", "--methods", "cnp"] if "{cnp: {" in reading else ["run", "mine", "cnp"]
    )
    assert problem in user.npsuite(*command, succeeds=False)


def test_a_claim_is_judged_under_each_reading_unless_it_names_one():
    judged = [
        (name, each.of["metric"]) for name, each in experiment("moenp_fig3").claims_by_reading()
    ]
    assert judged == [
        ("piecewise", "prior_gate_accuracy"),
        ("piecewise", "log_likelihood"),
        ("overlapping", "log_likelihood"),
    ]


def test_a_table_from_before_a_reading_was_added_gives_no_verdict_under_it():
    manifest = manifest_of("atnp_fig3", parse({"budget": "smoke", "seeds": 2, "methods": "atnp"}))
    manifest.rows = [manifest.rows[0].model_copy(update={"variant": ""})]
    for run in manifest.runs:
        finished(run)
    found = claims.verdicts({"atnp_fig3": results_of(manifest)})
    judged = found[(found.experiment == "atnp_fig3") & (found.verdict != "not run")]
    assert list(judged.reading) == ["trained GP"] * 4


TWO_TASKS = """
title: Two
caption: Two tasks.
task: {Robot: point_robot, Cheetah: cheetah}
methods: [zero_action]
seeds: 3
fewer_seeds: {Cheetah: 2}
columns: [{metric: return, heading: Return}]
"""
NEEDS_A_CONTROL = """
claims:
  - says: It stands still.
    section: ours
    of: {method: zero_action, metric: return, variant: Cheetah}
    below: 1
    needs: [{says: an aim that can be followed, control: told_aim, above: {method: zero_action}}]
"""


def test_a_control_that_a_precondition_names_joins_that_variant_and_no_copy(folder):
    (folder / "first.yaml").write_text(TWO_TASKS + NEEDS_A_CONTROL)
    rows = rows_of(experiment_in(folder / "first.yaml"), parse({}))
    assert [row.variant for row in rows if row.cell.method == "told_aim"] == ["Cheetah"]
    copy = table(folder, "extends: first\ntask: {Cheetah: null}\nseeds: 1")
    assert [row.cell.method for row in copy] == ["zero_action"]


def test_a_task_with_fewer_seeds_runs_those_and_is_not_shown_as_short_of_any(folder):
    write(folder, {"plugins/experiments/two.yaml": TWO_TASKS})
    usual, asked = (manifest_of("two", parse(config)) for config in ({}, {"seeds": 4}))
    assert [len(asked.runs_of(row)) for row in asked.rows] == [4, 4]
    for run in usual.runs:
        rows = [{"step": 0, "metric": "return", "value": run.seed}]
        facts = {"status": "finished", "training_seconds": 0}
        tables = {records.METRICS: records.as_csv(rows)}
        records.write(records.Record(run, facts, tables))
    shown = [line.split("|") for line in render(usual)[".md"].splitlines() if "Zero" in line]
    assert [(row[3].strip(), row[4].strip()) for row in shown] == [
        ("1.000 ± 1.000", "3"),
        ("0.500 ± 0.707", "2"),
    ]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (TWO_TASKS.replace("Cheetah: 2", "Cheetah: 4"), "more than `seeds`"),
        (TWO_TASKS.replace("Cheetah: 2", "Cheeta: 2"), "no variant 'Cheeta'"),
        (TWO_TASKS + "variants_compete: true", "do not compete"),
        (TWO_TASKS + NEEDS_A_CONTROL.replace("below: 1", "below: {variant: Robot}"), "differ in"),
        (TWO_TASKS + NEEDS_A_CONTROL + "method_seeds: {Zero-Action: 2}", "can have fewer"),
        (TWO_TASKS + "method_seeds: {zero_acton: 2}", "zero_action"),
    ],
)
def test_seeds_that_could_not_be_paired_are_refused(folder, text, problem):
    with pytest.raises(UserError, match=problem):
        table(folder, text)
