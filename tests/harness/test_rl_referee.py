import pytest
import torch
from rl_support import FixedGoals, trainer_of
from support import RL_TASKS, finished, manifest_of, smoke_run

from benchmark.checks.generated import Drifting
from benchmark.checks.miniatures import SPACES
from benchmark.config.experiments import experiment
from benchmark.config.options import parse
from benchmark.config.settings import resolve
from benchmark.contracts import Settings
from benchmark.errors import UserError
from benchmark.rl_contracts import Agent
from benchmark.runner.attempts import Attempt, scored
from benchmark.score.rl import RLScorer
from benchmark.store import records
from benchmark.train.rl import RLTrainer
from benchmark.workflow.plan import make_plan

pytestmark = pytest.mark.usefixtures("folder")


class Spy(Agent):
    """Walks right, and notes what it is shown."""

    def __init__(self, settings, spaces):
        super().__init__(settings, spaces)
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.collected = self.learned_from = 0
        self.contexts = []

    def walk(self, state):
        return torch.tensor([1.0, 0.0]).expand_as(state)

    def collect(self, simulator):
        self.collected += int(simulator.run(torch.tensor([0]), self.walk, 3).mask.sum())

    def update(self):
        self.learned_from = self.collected
        return torch.zeros(())

    def policy(self, context, exploring):
        self.contexts.append((context, exploring, self.learned_from))
        return self.walk


def spied(**settings):
    task = FixedGoals([[0.5, 0.0]], horizon=10, **settings)
    trainer = RLTrainer(task, Spy, Settings(), ("test", 0))
    return trainer, RLScorer(task, trainer.method, ("test", 0))


def rows(record, metric):
    return [
        row for row in records.rows_of(record.tables[records.METRICS]) if row["metric"] == metric
    ]


def test_a_score_is_of_weights_that_have_learned_from_no_more_steps_than_it_says():
    attempt = Attempt(smoke_run("pearl", task="point_robot"), "cpu")
    attempt.referee.trainer, attempt.referee.scorer = spied(steps=100, scores=5, test_episodes=1)
    attempt.referee.unscored = sorted(attempt.referee.trainer.scored_steps)
    while not attempt.referee.trainer.finished:
        attempt.referee.advance()
    steps = sorted(row["step"] for row in attempt.referee.metrics() if row["metric"] == "return")
    learned_from = [steps for *_, steps in attempt.referee.trainer.method.contexts[:6]]
    assert steps == [0, 20, 40, 60, 80, 100]
    assert learned_from == [0, 0, 30, 60, 60, 90]  # an iteration takes 30


def test_a_held_out_context_grows_by_unscored_episodes_and_hides_the_dense_reward():
    trainer, scorer = spied(test_episodes=3)
    scores = scorer.scores()
    seen = [(context.mask.shape[1], exploring) for context, exploring, _ in trainer.method.contexts]
    assert seen == [(0, False), (0, True), (1, True), (2, False)]
    context = trainer.method.contexts[-1][0]
    assert torch.equal(context.dense_reward, context.reward)
    assert scores[0]["value"] == pytest.approx(context.reward[0, 0].sum().item())
    assert trainer.simulator.steps == 0


def test_steps_after_the_end_of_an_episode_are_neither_counted_nor_kept():
    simulator = trainer_of("blind").simulator
    push = torch.tensor([[[1.0, 0.0]], [[0.0, 0.0]]])  # the first state reaches 7/8 in three steps
    episodes = simulator.run(torch.tensor([0, 1]), lambda state: push).flat()
    assert episodes.mask.sum(dim=1).tolist() == [3, SPACES.horizon]
    assert episodes.terminal.nonzero().tolist() == [[0, 2]]
    assert not episodes.rows[0, 3:].any()
    assert simulator.steps == 3 + SPACES.horizon
    assert torch.equal(episodes.next_state[1, :-1], episodes.state[1, 1:])


def test_a_policy_of_the_wrong_shape_is_named():
    with pytest.raises(ValueError, match=r"actions have \(1, 1, 2\)"):
        trainer_of("blind").simulator.run(torch.tensor([0]), lambda state: state)


@pytest.mark.parametrize("task", RL_TASKS)
@pytest.mark.parametrize("method", ["moe_np", "maml"])
def test_a_run_resumed_at_any_point_equals_an_uninterrupted_one(task, method):
    run = smoke_run(
        method, task=task, steps=350, **({"ood_episodes": 2} if task == "point_robot" else {})
    )
    expected = finished(run)
    attempt = Attempt(run, "cpu")
    while not attempt.referee.trainer.finished:
        attempt.referee.advance()
        if attempt.referee.trainer.updates_due in (1, 3):
            attempt.save()
            attempt = Attempt(run, "cpu")
    assert attempt.referee.trainer.updates > 1
    attempt.finish()
    assert scored(expected.run, "cpu").tables == expected.tables
    assert "gymnasium" in expected.facts["packages"]
    assert ("mujoco" in expected.facts["packages"]) == (task != "point_robot")


def test_scoring_does_not_change_training():
    seldom, often = (finished(smoke_run("pearl", task="point_robot", scores=n)) for n in (1, 6))
    assert len(rows(often, "return")) == 7
    assert rows(seldom, "training_loss") == rows(often, "training_loss")


def test_divergence_is_recorded():
    record = finished(smoke_run("pearl", task="cheetah", lr=1e30))
    assert record.facts["status"] == "diverged"
    assert [row["value"] for row in rows(record, "return") if row["step"] != "0"] == ["nan"] * 2


def test_an_agent_that_collects_nothing_is_stopped():
    idle = type("Idle", (Spy,), {"collect": lambda self, simulator: None})
    with pytest.raises(ValueError, match="took no step"):
        RLTrainer(Drifting(SPACES), idle, Settings(), ("test", 0)).advance()


def test_a_name_means_the_form_that_suits_the_task():
    assert "max_kl" in resolve("cheetah", "maml").settings
    assert "max_kl" not in resolve("acrobot", "maml").settings
    with pytest.raises(UserError, match="cnp has no form for reinforcement learning"):
        resolve("cheetah", "cnp")
    with pytest.raises(UserError, match="pearl has no form for supervised tasks"):
        resolve("acrobot", "pearl")


def test_supervised_methods_and_settings_hold_up_no_rl_experiment():
    settings = {"maml": {"inner_steps": 3, "max_kl": 0.02}}
    plan = make_plan(
        parse({"budget": "smoke", "methods": "cnp,maml", "settings": settings}),
        ["moenp_fig7", "moenp_table1"],
    )
    assert "moenp_fig7" not in plan.obstacles
    assert plan.manifests["moenp_fig7"].rows[0].custom == {"max_kl": 0.02}
    assert plan.manifests["moenp_table1"].rows[1].custom == {"inner_steps": 3}
    assert "cnp has no form" in plan.unsuited["moenp_fig7"]


@pytest.mark.parametrize("budget", ["smoke", "standard", "paper"])
def test_methods_are_compared_at_equal_steps_and_experiments_share_runs(budget):
    sharing = ("moenp_schedule", "moenp_fig9", "moenp_gate")
    main, released, *others = (
        [row.cell for row in manifest_of(name, parse({"budget": budget})).rows]
        for name in ("moenp_fig7", "moenp_fig7_released", *sharing)
    )
    main += released
    assert len({(cell.task, cell.settings["steps"]) for cell in main}) == len(RL_TASKS)
    for cells in others:
        assert any(cell in main for cell in cells if cell.method == "moe_np")
    if budget == "paper":
        efforts = experiment("moenp_fig7").paper_effort
        assert all(cell.settings["steps"] == efforts[cell.task].steps for cell in main)
        assert all(experiment(n).paper_effort.items() <= efforts.items() for n in sharing)
