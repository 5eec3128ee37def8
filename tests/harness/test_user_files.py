"""Experiments, task files and config files: a key is applied, or refused by file and name."""

import re
from pathlib import Path

import pytest
from support import GUIDE_FILES, write

from benchmark.checks.files import check_file
from benchmark.config import reader
from benchmark.config.experiments import Experiment, experiment_in
from benchmark.config.layers import Layered
from benchmark.config.options import Options, parse
from benchmark.config.rows import rows_of as rows_in
from benchmark.config.task_files import TaskFile, task_file_at
from benchmark.errors import UserError
from benchmark.workflow.plan import make_plan

pytestmark = pytest.mark.usefixtures("folder")

TABLE = "extends: moenp_table1\nmethods: [cnp, blind]\n"
MSE = "{metric: mse, heading: MSE}"
LINES = "figure: lines\npanels: [{heading: MSE, lines: {mse: ''}, against: context}]"
BOMB = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(9)
)


def saved(text, name="mine.yaml"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path(name).absolute()


def rows_of(text):
    return rows_in(experiment_in(saved(text)), Options(budget="smoke"))


@pytest.mark.parametrize(
    "text",
    [
        "common: {CNP: {lr: 0.05}}",
        "Common: {ALL: {LR: 5e-2}}",
        "budgets: {Smoke: {cnp: {Lr: 0.05}}, paper: }",
        "variants: {fast: {LR: 0.05}}",
    ],
)
def test_a_setting_is_applied_however_it_is_spelled(text):
    assert rows_of(TABLE + text)[0].cell.settings["lr"] == 0.05


@pytest.mark.parametrize("model", [Experiment, TaskFile])
def test_no_validator_switches_off_an_inherited_one_by_taking_its_name(model):
    checks = Layered.__pydantic_decorators__
    inherited = {*checks.field_validators, *checks.model_validators}
    assert inherited
    assert not inherited & vars(model).keys()


def test_methods_and_tasks_are_found_however_they_are_spelled():
    rows = rows_of("extends: moenp_table1\ntask: Acrobot\nmethods: [CNP, MoE-NP, blind, cnp]")
    assert [row.cell.method for row in rows] == ["cnp", "moe_np", "blind"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("common: {all: {learning_rate: 0.05}}", "Unknown setting for all 'learning_rate'"),
        ("common: {maml: {iner_lr: 0.05}}", "Did you mean 'inner_lr'?"),
        ("common: {cpn: {lr: 0.05}}", "Unknown method 'cpn'"),
        ("common: {pearl: {lr: 0.05}}", "pearl is given settings, but cannot do acrobot"),
        ("common: {cnp: {lr: 1, LR: 2}}", "'lr' is given twice"),
        ("common: {cnp: {lr: fast}}", "lr='fast'"),
        ("budgets: {papr: {all: {lr: 1}}}", "Did you mean 'paper'?"),
        ("budgets: {paper: {all: {stepz: 1}}}", "Did you mean 'steps'?"),
        ("variants: {wide: {widht: 1}}", "Did you mean 'width'?"),
        ("only: {cnp: [wide]}", "no variant 'wide'"),
        ("seeds: 2\nseeds: 3", "line 4, gives 'seeds' twice"),
        ("seeds: 2\nSeeds: 3", "'seeds' is given twice"),
        (f"columns: [{MSE}, {{metric: rmse, heading: MSE}}]", "the heading 'MSE'"),
        ("columns: [{metric: mse, heading: Seeds}]", "the heading 'Seeds'"),
        ("columns: [{metric: mse, heading: M, where: {step: 1}}]", "needs step in `by`"),
        ("paper:", "paper, which is empty"),
        ("paper: [3]", "paper.0=3"),
        ("paper: [{method: cpn, metric: mse, mean: 1}]", "Unknown method 'cpn'"),
        (LINES, "needs context in `by`"),
        ("figure: lines", "needs `panels`"),
        ("windows: [10]", "`windows` goes with `window` in `by`"),
        (BOMB, "more than 100,000 values"),
        ("caption: &a [*a]", "nested more than 30 deep"),
        ("caption: " + "[" * 5000, "nested more than 30 deep"),
        ("#" * reader.MAX_BYTES, "larger than the limit"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_in_an_experiment_is_refused_by_file_and_name(text, message):
    with pytest.raises(UserError, match=rf"mine\.yaml.*{re.escape(message)}"):
        rows_of(TABLE + text)


def test_extends_follows_a_chain_clears_what_it_is_told_to_and_joins_no_group():
    spec = experiment_in(saved("extends: atnp_fig6\nwhere: {}\ncommon: {ALL: {Points: 64}}"))
    assert (spec.group, spec.where, spec.by) == ("own", {}, ["step"])
    assert spec.common["all"].items() >= {"points": 64, "init_gain": 1}.items()
    for cleared in ("where:", "where: {}", "where: {context: null}"):
        assert experiment_in(saved(TABLE + cleared)).where == {}
    fewer = experiment_in(saved("extends: moenp_ablation\nvariants: {wide masses: }"))
    assert list(fewer.variants) == ["Gaussian likelihood", "squared error", "released code"]
    saved("extends: mine", "other.yaml")
    with pytest.raises(UserError, match="extends itself"):
        experiment_in(saved("extends: other"))


def test_a_method_that_is_singled_out_is_labelled():
    rows = rows_of(TABLE + "common: {all: {lr: 0.01}, cnp: {steps: 40}}")
    assert [row.label for row in rows] == ["CNP (steps=40)", "Blind"]
    rows = rows_of(TABLE + "common: {cnp: {steps: 40}}\nbudgets: {smoke: {all: {steps: 9}}}")
    assert [row.label for row in rows] == ["CNP", "Blind"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("columns: [{metric: msee, heading: MSE}]", "no method gives 'msee'"),
        ("figure: curves", "the figure `curves` cannot draw these runs"),
        ("where: {context: 30}", "not scored at context=30"),
        ("where: {}", "the scores differ by context"),
        ("by: [kernel]", "`by` names 'kernel'"),
        ("common: {all: {learning_rate: 1}}", "'learning_rate'"),
        ("paper: [{method: cnp, metric: mse, mean: 1, variant: wide}]", "no variant 'wide'"),
    ],
)
def test_check_refuses_a_table_that_cannot_be_made(text, message, capsys):
    small = "budgets: {standard: {all: {training_tasks: 4, test_tasks: 2}}}\n"
    with pytest.raises(UserError, match="fails"):
        check_file(saved(TABLE + small + text))
    assert message in capsys.readouterr().out


def test_check_refuses_a_column_at_a_condition_that_its_metric_lacks(capsys):
    table = """
extends: moenp_table1
methods: [moe_np]
budgets: {standard: {all: {training_tasks: 4, test_tasks: 2}}}
by: [context]
columns: [{metric: experts_in_use, heading: Experts, where: {context: 50}}]
"""
    with pytest.raises(UserError, match="fails"):
        check_file(saved(table))
    assert "experts_in_use has no context" in capsys.readouterr().out


def test_check_passes_a_sound_table_and_keeps_no_record(capsys):
    check_file(saved("extends: moenp_fig3"))
    assert {line.split()[0] for line in capsys.readouterr().out.splitlines()} == {"ok"}
    assert not Path("results").exists()


@pytest.mark.slow
def test_a_broken_experiment_stops_only_its_own_target(folder):
    user = write(folder, {"plugins/experiments/mine.yaml": TABLE + "paper:"})
    assert "rule train" in user.npsuite("make", "table1", "--dry-run")
    output = user.npsuite("make", "mine", succeeds=False)
    assert "mine.yaml: Bad entry paper, which is empty" in output.splitlines()[-1]
    assert "Traceback" not in output


@pytest.mark.slow
def test_a_tasks_file_follows_the_same_rules(folder):
    text = "common: {ALL: {Steps: 3}, Ridge: {STEPS: 5}}"
    user = write(folder, GUIDE_FILES | {"plugins/tasks/sines.yaml": text})
    user.edit("plugins/experiments/sine_table.yaml", "steps: 300, ", "")
    assert "| Ridge (steps=5) " in user.npsuite("make", "sine_table", "--config", "seeds=1")
    user.edit("plugins/tasks/sines.yaml", "Steps", "epochs")
    for words in (["run", "sines", "blind"], ["check", "plugins/tasks/sines.py"]):
        assert "sines.yaml: Unknown setting for all 'epochs'" in user.npsuite(
            *words, succeeds=False
        )
    with pytest.raises(UserError, match=r"mine\.yaml: Unknown method 'mamll'"):
        task_file_at(saved("same_settings_as: {reptile: mamll}"))


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfSeeds: 010\r\nsettings:\r\n  CNP: {lr: 0.5}\r\n",
        "seeds: 10\nsettings: {cnp: {lr: 0.5}}".encode("utf-16"),
        "---\nseeds: 1e1  # ten\nsettings:\n  cnp:\n    <<: {lr: 1}\n    lr: .5\n  np:\n",
    ],
)
def test_a_config_file_means_the_same_however_it_was_saved(content):
    options = parse({}, [saved(content)])
    assert (options.seeds, options.settings) == (10, {"cnp": {"lr": 0.5}})


def test_later_config_is_laid_over_earlier_whatever_its_spelling():
    first = saved("Seeds: 3\nsettings: {CNP: {LR: 0.5, width: 8}}")
    second = saved('{\n\t"budget": "smoke"\n}', "more.json")
    options = parse({"seeds": 2, "settings": {"cnp": {"lr": 0.1}}}, [first, second])
    (row, *_) = make_plan(options, ["moenp_table1"]).manifests["moenp_table1"].rows
    assert (options.seeds, options.budget, row.custom) == (2, "smoke", {"lr": 0.1, "width": 8})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("settings: {cnp: {lr: 1}}\nsettings: {np: {lr: 1}}", "line 2, gives 'settings' twice"),
        ("settings: {cnp: {widht: 1}}", "Did you mean 'width'?"),
        (BOMB, "more than 100,000 values"),
    ],
    ids=["twice", "unknown", "aliases"],
)
@pytest.mark.slow
def test_a_mistake_in_a_config_file_stops_the_workflow_by_file_and_name(folder, text, message):
    user = write(folder, {"mine.yaml": text})
    output = user.npsuite("make", "table1", "-n", "--configfile", "mine.yaml", succeeds=False)
    assert re.search(rf"npsuite: \S*mine\.yaml.*{re.escape(message)}", output)
    assert "Traceback" not in output
