import math

import pytest
import torch
from support import SUPERVISED_TASKS, make_method
from torch.distributions import Normal

from baselines.blocks import networks
from benchmark.checks.generated import Functions
from benchmark.checks.miniatures import SHAPES
from benchmark.config.settings import resolve
from benchmark.contracts import Evaluation, Method, MethodSettings, Points, Task, TaskSettings
from benchmark.score import predicting
from benchmark.score.gate_scores import assignment_accuracy
from benchmark.score.supervised import Scorer
from benchmark.train.referee import Referee
from benchmark.train.seeding import generator


class TwoLines(Task):
    scores_context = False

    def evaluations(self, generator):
        y = torch.tensor([[1.0, 2.0, 3.0], [10.0, 10.0, 14.0]]).unsqueeze(-1)
        yield Evaluation(Points.of(torch.zeros_like(y), y), 1, {"context": 1}, swap_contexts=True)


class RepeatsItsContext(Method):
    noise = generator("unused")

    def predict(self, context, x):
        self.seen = (context, x)
        return Normal(context.y.expand_as(x), 1.0)


def scores_of(task, method):
    return {row["metric"]: row["value"] for row in Scorer(task, method, ("t", 0)).scores()}


@pytest.mark.parametrize(
    ("scores_context", "own", "wrong"),
    [(False, (1 + 4 + 0 + 16) / 4, (64 + 49 + 81 + 169) / 4), (True, 21 / 6, (363 + 162) / 6)],
)
def test_scores_by_hand(scores_context, own, wrong):
    task = TwoLines(TaskSettings())
    task.scores_context = scores_context
    found = scores_of(task, RepeatsItsContext(MethodSettings(), SHAPES))
    log_likelihood = -own / 2 - math.log(2 * math.pi) / 2
    assert found == pytest.approx(
        {"mse": own, "log_likelihood": log_likelihood, "mse_wrong_context": wrong}
    )


class Many(Functions):
    """Evaluations of a few shapes, in turn, whose conditions cut across those shapes."""

    def evaluations(self, generator):
        for number in range(30):
            points = self.draw(generator, 8 + number % 3)[: 1 + number % 4]
            yield Evaluation(points, 2 + number % 2, {"kind": number % 5}, swap_contexts=True)


def test_evaluations_that_are_scored_together_get_the_rows_that_they_get_alone(monkeypatch):
    scorer = Scorer(Many(SHAPES), make_method("np").float(), ("t", 0))
    assert len(list(scorer.groups(scorer.evaluations()))) == 6
    together = scorer.scores()
    monkeypatch.setattr(predicting, "POINTS_PER_CALL", 1)
    assert len(list(scorer.groups(scorer.evaluations()))) == 30
    alone = [row | {"value": pytest.approx(row["value"], rel=1e-5)} for row in scorer.scores()]
    assert together == alone


@pytest.mark.parametrize("rows", [1, 20, 70, 10_000])
def test_a_decoder_in_blocks_gives_what_it_gives_at_once(rows, monkeypatch):
    monkeypatch.setattr(networks, "CACHED_ROWS", rows)
    decoder, x, z = (
        networks.ConditionedMLP(2, 3, 8, 4),
        torch.randn(5, 7, 2),
        torch.randn(2, 2, 5, 3),
    )
    with torch.no_grad():
        in_blocks = decoder(x, z)
    torch.testing.assert_close(in_blocks, decoder(x, z))


def test_predict_is_given_no_target_label():
    method = RepeatsItsContext(MethodSettings(), SHAPES)
    scores_of(TwoLines(TaskSettings()), method)
    context, x = method.seen
    assert sorted(context.y.flatten().tolist()) == [1, 10]
    assert not x.any()


def test_a_prediction_of_the_wrong_shape_is_not_broadcast():
    method = RepeatsItsContext(MethodSettings(), SHAPES)
    method.predict = lambda context, x: context.y
    with pytest.raises(ValueError, match="shape"):
        scores_of(TwoLines(TaskSettings()), method)


def test_scores_do_not_depend_on_chunking_and_leave_training_noise_alone(monkeypatch):
    method = make_method("moe_np").float()
    state = method.noise.get_state()
    whole = scores_of(Functions(SHAPES), method)
    monkeypatch.setattr(predicting, "POINTS_PER_CALL", 1)
    assert scores_of(Functions(SHAPES), method) == pytest.approx(whole, rel=1e-5)
    assert torch.equal(method.noise.get_state(), state)


@pytest.mark.parametrize(
    ("picks", "accuracy"),
    [([0, 0, 1, 1], 1), ([1, 1, 0, 0], 1), ([2, 2, 2, 2], 0.5), ([0, 1, 2, 2], 0.75)],
)
def test_assignment_accuracy_is_up_to_a_relabelling(picks, accuracy):
    assert assignment_accuracy(torch.eye(3)[picks], torch.tensor([0, 0, 1, 1])) == accuracy


@pytest.mark.parametrize("task", SUPERVISED_TASKS)
def test_every_method_sees_the_same_batches_for_a_seed(task):
    def third_batch(method, seed):
        # The ATNP paper trains MAML on data of its own, so give it the usual.
        cell = resolve(task, method, "smoke", resolve(task, "cnp", "smoke").task_settings)
        trainer = Referee.of(cell, seed).trainer
        trainer.advance()
        trainer.advance()
        return trainer.draw_batch().target.pairs

    expected = third_batch("cnp", 0)
    assert all(torch.equal(third_batch(name, 0), expected) for name in ("moe_np", "maml", "blind"))
    assert not torch.equal(third_batch("cnp", 1), expected)
