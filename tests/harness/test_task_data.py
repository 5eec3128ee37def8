"""A task's data are checked by the referee, and a mistake in them is never laid to a method."""

import pytest
import torch
from torch import nn

from baselines.cnp import CNP, CNPSettings
from benchmark.checks import tasks as task_checks
from benchmark.contracts import Batch, Evaluation, Points, Shapes, Task, TaskSettings
from benchmark.errors import UserError
from benchmark.runner.scales import problem_of_scale
from benchmark.train.referee import Referee

SMALL = CNPSettings(width=8, encoder_width=8, latent_size=4)


class Waves(Task):
    shapes, scores_context = Shapes(1, 1), False

    def __init__(self, training=None, held_out=None, steps=5):
        super().__init__(TaskSettings(steps=steps, batch_size=4))
        self.training, self.held_out = (each or (lambda p: p) for each in (training, held_out))

    def waves(self, generator):
        x = 6 * torch.rand(4, 12, 1, generator=generator)
        y = (x + torch.rand(4, 1, 1, generator=generator)).sin()
        return Points.of(x, y).masked(torch.arange(12) != 2)

    def sampler(self, generator):
        return lambda: Batch.split(self.training(self.waves(generator)), (3, 8), generator)

    def evaluations(self, generator):
        yield Evaluation(self.held_out(self.waves(generator)), 6)


def referee_of(task, method=CNP, keeps_padding=False, settings=SMALL):
    referee = Referee(task, method, settings, "waves", 0)
    referee.trainer.keeps_padding = keeps_padding
    return referee


def scores(referee):
    while not referee.trainer.finished:
        referee.advance()
    return {row["metric"]: row["value"] for row in referee.metrics()}


def with_label(slot, value):
    return lambda p: Points(p.x, p.y.index_fill(1, torch.tensor(slot), value), p.mask)


@pytest.mark.parametrize("keeps_padding", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        with_label(2, torch.nan),
        lambda p: Points(p.x.index_fill(1, torch.tensor(2), torch.inf), p.y, p.mask),
        lambda p: Points(p.x.double(), p.y.double(), p.mask.bool()),
    ],
    ids=["NaN under the mask", "an infinite x under it", "float64"],
)
def test_it_changes_no_score(change, keeps_padding):
    clean, changed = (
        scores(referee_of(t, CNP, keeps_padding)) for t in (Waves(), Waves(change, change))
    )
    assert changed == pytest.approx(clean)


@pytest.mark.parametrize("keeps_padding", [False, True])
@pytest.mark.parametrize(("part", "kind"), [("training", "training"), ("held_out", "held-out")])
def test_a_real_label_that_is_nan_is_blamed_on_the_data(part, kind, keeps_padding):
    task = Waves(**{part: with_label(7, torch.nan)})
    with pytest.raises(UserError, match=f"The {kind} data of waves hold an x or a y that is NaN"):
        scores(referee_of(task, CNP, keeps_padding))
    with pytest.raises(UserError, match=f"The {kind} data of Waves"):
        task_checks.check_every_real_point_is_finite(task)
    task_checks.check_it_draws_only_from_the_generators_that_it_is_given(task)


def test_a_held_out_task_with_nothing_to_predict_is_left_out_and_counted():
    def emptied(points):
        return points.masked((torch.arange(12) < 6) | (torch.arange(4) < 2).unsqueeze(1))

    found, expected = (scores(referee_of(Waves(held_out=f))) for f in (emptied, lambda p: p[:2]))
    assert found == pytest.approx(expected | {"tasks_left_out": 2})


def test_a_test_with_nothing_to_predict_is_refused():
    with pytest.raises(UserError, match="No held-out task of waves has a point to score"):
        scores(referee_of(Waves(held_out=lambda p: p[:, :6])))


def test_raw_years_get_a_warning():
    in_years = Waves(held_out=lambda p: Points(p.x + 1980, p.y, p.mask))
    assert "has x of about 1,98" in problem_of_scale(in_years, "waves")
    assert not problem_of_scale(Waves(), "waves")


def test_a_blow_up_is_a_divergence_although_every_loss_was_finite():
    class Exploding(CNP):
        def predict(self, context, x):
            return 1e16 + 0 * x

    sound, exploding = referee_of(Waves()), referee_of(Waves(), Exploding)
    assert scores(sound)["mse"] < 2
    assert not sound.diverged
    assert torch.tensor(scores(exploding)["mse"]).isnan()
    assert exploding.diverged


def test_dropout_gives_one_result_for_a_seed_even_after_a_resume():
    class Dropping(CNP):
        def encode(self, context):
            return nn.functional.dropout(super().encode(context))

    whole, interrupted, resumed = (referee_of(Waves(), Dropping) for _ in range(3))
    interrupted.advance()
    resumed.load_state_dict(interrupted.state_dict())
    first = scores(whole)
    torch.manual_seed(1)
    assert scores(resumed) == first != scores(referee_of(Waves()))


class Misleading(Waves):
    """Training pulls a method away from the tasks that stop it."""

    def stopping_evaluations(self, generator):
        return self.evaluations(generator)


def test_early_stopping_puts_back_the_best_weights_and_survives_a_resume():
    def made():
        task = Misleading(training=lambda p: Points(p.x, 0 * p.y + 5, p.mask), steps=100)
        return referee_of(task, settings=SMALL.model_copy(update={"lr": 0.03}))

    whole, interrupted, resumed = made(), made(), made()
    found = scores(whole)
    assert whole.trainer.step == found["best_step"] + 40 < 100
    while interrupted.trainer.step < found["best_step"]:
        interrupted.advance()
    assert interrupted.scorer.scores()[0]["value"] == pytest.approx(found["mse"])
    interrupted.advance()
    resumed.load_state_dict(interrupted.state_dict())
    assert scores(resumed) == found
