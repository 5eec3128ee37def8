"""What holds for every supervised method."""

import torch
from torch import Tensor
from torch.testing import assert_close

from benchmark.checks import NotApplicableError
from benchmark.checks.inspection import assert_capturable, assert_imports_only_contracts
from benchmark.checks.subjects import MethodSubject, make_batch, reseeded
from benchmark.contracts import Batch, Method, Points
from benchmark.running.replay import Generated
from benchmark.running.scoring import Scorer, point_scores
from benchmark.running.seeding import generator
from benchmark.running.training import Trainer, unpadded


def scores(method: Method, context: Points, target: Points) -> Tensor:
    """Everything a prediction is judged by, as (tasks, points, metrics)."""
    with torch.no_grad():
        prediction = reseeded(method).eval().predict(context, target.x)
    return torch.stack(list(point_scores(prediction, target.y).values()), dim=-1)


def step(method: Method, batch: Batch) -> list[Tensor]:
    """The loss, and the parameters that it leads to."""
    optimizer = torch.optim.SGD(method.parameters(), lr=0.1)
    return [method.update(batch, optimizer), *method.parameters()]


def trained(trainer: Trainer) -> Trainer:
    while not trainer.finished:
        trainer.advance()
    return trainer


def check_a_task_alone_and_in_a_batch_get_the_same_prediction(subject: MethodSubject) -> None:
    method, context, target = subject.made(), subject.points(), subject.points(seed=1)
    assert_close(scores(method, context[1:2], target[1:2]), scores(method, context, target)[1:2])


def check_a_target_does_not_depend_on_other_targets(subject: MethodSubject) -> None:
    method, context, target = subject.made(), subject.points(), subject.points(seed=1)
    assert_close(scores(method, context, target[:, 4:5]), scores(method, context, target)[:, 4:5])


def check_shuffling_or_padding_the_context_changes_nothing(subject: MethodSubject) -> None:
    method, points, target = subject.made(), subject.points(), subject.points(seed=1)
    expected = scores(method, points[:, :5], target)
    assert_close(scores(method, points[:, [3, 0, 4, 2, 1]], target), expected)
    assert_close(scores(method, points.masked(torch.arange(12) < 5), target), expected)


def check_it_uses_its_context(subject: MethodSubject) -> None:
    method, target = subject.made(), subject.points(seed=1)
    first, second = (scores(method, subject.points(seed=seed), target) for seed in (2, 3))
    assert not torch.equal(first, second), "two contexts give the same prediction"


def check_predicting_leaves_it_unchanged(subject: MethodSubject) -> None:
    method = subject.made()
    scores(method, subject.points(), subject.points(seed=1))
    assert_close(method.state_dict(), subject.made().state_dict(), rtol=0, atol=0)


def check_one_context_point_is_enough(subject: MethodSubject) -> None:
    method = subject.made()
    found = step(method, unpadded(make_batch(subject.points(), context=1)))
    found.append(scores(method, subject.points(count=1), subject.points()))
    assert all(values.isfinite().all() for values in found), "a value is not finite"


def check_padding_does_not_change_an_update(subject: MethodSubject) -> None:
    padded = Batch.split(subject.points(), (2, 11), generator("split"))
    trimmed = unpadded(padded)
    assert trimmed.context.slots < padded.context.slots
    assert trimmed.held_out.slots < padded.held_out.slots
    assert_close(step(subject.made(), padded), step(subject.made(), trimmed))


def check_every_parameter_is_trained(subject: MethodSubject) -> None:
    _, *after = step(subject.made(), make_batch(subject.points()))
    for (name, old), new in zip(subject.made().named_parameters(), after, strict=True):
        assert (new - old).abs().max() > 1e-13, f"{name} does not change"


def check_training_improves_the_score(subject: MethodSubject) -> None:
    trainer = subject.trainer(steps=60)
    scorer = Scorer(Generated(subject.shapes), trainer.method, ("test", 0), "test")

    def measured() -> tuple[float, float]:
        found = {row["metric"]: row["value"] for row in scorer.scores()}
        return found.get("log_likelihood", -found["mse"]), found["mse"]

    before, first_error = measured()
    trained(trainer)
    after, error = measured()
    assert after > before + 0.1 * abs(before), f"60 steps take it from {before:.3g} to {after:.3g}"
    # A method may start with a good mean, as one with a GP does, and then gain only in likelihood.
    error_of_zero = next(iter(scorer.evaluations())).points.y.square().mean().item()
    assert error < 0.9 * max(first_error, error_of_zero), f"its squared error stays at {error:.3g}"


def check_the_seed_alone_decides_training(subject: MethodSubject) -> None:
    first = trained(subject.trainer()).losses
    state = torch.manual_seed(123).get_state()
    assert trained(subject.trainer()).losses == first, "draw random numbers from self.noise"
    assert torch.equal(torch.get_rng_state(), state), "draw random numbers from self.noise"
    assert trained(subject.trainer(seed=1)).losses != first, "two seeds train alike"


def check_saved_state_holds_all_that_training_needs(subject: MethodSubject) -> None:
    interrupted, resumed, whole = (subject.trainer(steps=4) for _ in range(3))
    interrupted.advance()
    resumed.load_state_dict(interrupted.state_dict())
    assert trained(resumed).losses == trained(whole).losses, "a resumed run differs"


def check_its_update_can_be_captured(subject: MethodSubject) -> None:
    if not subject.contestant.capturable:
        raise NotApplicableError("it runs eagerly")
    trainer = subject.trainer()
    trainer.keeps_padding = True
    trainer.advance()
    assert_capturable(trainer.update)


def check_it_imports_only_the_contracts_from_the_referee(subject: MethodSubject) -> None:
    assert_imports_only_contracts(subject.contestant)
