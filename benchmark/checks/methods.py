"""What holds for every supervised method."""

import torch
from torch import Tensor
from torch.testing import assert_close

from benchmark.checks import NotApplicableError
from benchmark.checks.generated import Functions
from benchmark.checks.inspection import assert_capturable, assert_imports_only_contracts
from benchmark.checks.miniatures import SmallMethod, make_batch, reseeded
from benchmark.contracts import Batch, Method, Points
from benchmark.score.point_scores import point_scores
from benchmark.score.predicting import in_turn_of
from benchmark.score.supervised import Scorer
from benchmark.train.seeding import generator, global_stream
from benchmark.train.supervised import Trainer, unpadded


def scores(method: Method, context: Points, target: Points) -> Tensor:
    """Everything a prediction is judged by, as (tasks, points, metrics)."""
    with torch.no_grad(), global_stream("test"):
        prediction = reseeded(method).eval().predict(context, target.x)
    return torch.stack(list(point_scores(prediction, target.y).values()), dim=-1)


def step(method: Method, batch: Batch) -> list[Tensor]:
    """The loss, and the parameters that it leads to."""
    optimizer = torch.optim.SGD(method.parameters(), lr=0.1)
    return [method.update(batch, optimizer), *method.parameters()]


def require_steps(small: SmallMethod) -> None:
    if small.contestant.is_fitted_at_once or not list(small.made().parameters()):
        raise NotApplicableError("it is not trained by steps")


def in_turn(method: Method, context: Points, target: Points) -> Tensor:
    """The mean and the sd of each target given those before it, as (tasks, points, 2 × y)."""
    with torch.no_grad():
        chain = in_turn_of(reseeded(method).eval(), context, target)
    if chain is None:
        raise NotApplicableError("it has no joint density of its own")
    return torch.cat([chain.mean, chain.stddev], dim=-1)


def trained(trainer: Trainer) -> Trainer:
    while not trainer.finished:
        trainer.advance()
    return trainer


def check_a_task_alone_and_in_a_batch_get_the_same_prediction(small: SmallMethod) -> None:
    method, context, target = small.made(), small.points(), small.points(seed=1)
    assert_close(scores(method, context[1:2], target[1:2]), scores(method, context, target)[1:2])


def check_a_marginal_does_not_depend_on_other_targets(small: SmallMethod) -> None:
    method, context, target = small.made(), small.points(), small.points(seed=1)
    assert_close(scores(method, context, target[:, 4:5]), scores(method, context, target)[:, 4:5])


def check_a_joint_density_sees_only_the_labels_before_each_target(small: SmallMethod) -> None:
    method, context, target = small.made(), small.points(), small.points(seed=1)
    expected = in_turn(method, context, target)
    for slot in range(target.slots):
        y = target.y + 3 * (torch.arange(target.slots) >= slot).unsqueeze(-1)
        found = in_turn(method, context, Points(target.x, y, target.mask))
        assert_close(
            found[:, : slot + 1], expected[:, : slot + 1], msg=f"target {slot} sees too much"
        )


def check_padding_does_not_change_a_joint_density(small: SmallMethod) -> None:
    method, context, target = small.made(), small.points(), small.points(seed=1)
    is_real = torch.arange(target.slots) % 3 > 0
    padded = in_turn(method, context.masked(is_real), target.masked(is_real))
    assert_close(padded[:, is_real], in_turn(method, context[:, is_real], target[:, is_real]))


def check_shuffling_or_padding_the_context_changes_nothing(small: SmallMethod) -> None:
    method, points, target = small.made(), small.points(), small.points(seed=1)
    expected = scores(method, points[:, :5], target)
    assert_close(scores(method, points[:, [3, 0, 4, 2, 1]], target), expected)
    assert_close(scores(method, points.masked(torch.arange(12) < 5), target), expected)


def check_it_uses_its_context(small: SmallMethod) -> None:
    method, target = small.made(), small.points(seed=1)
    first, second = (scores(method, small.points(seed=seed), target) for seed in (2, 3))
    assert not torch.equal(first, second), "two contexts give the same prediction"


def check_predicting_leaves_it_unchanged(small: SmallMethod) -> None:
    method = small.made()
    scores(method, small.points(), small.points(seed=1))
    assert_close(method.state_dict(), small.made().state_dict(), rtol=0, atol=0)


def check_one_context_point_is_enough(small: SmallMethod) -> None:
    method = small.made()
    is_trained = bool(list(method.parameters()))
    found = step(method, unpadded(make_batch(small.points(), context=1))) if is_trained else []
    found.append(scores(method, small.points(count=1), small.points()))
    assert all(values.isfinite().all() for values in found), "a value is not finite"


def check_padding_does_not_change_an_update(small: SmallMethod) -> None:
    require_steps(small)
    padded = Batch.split(small.points(), (2, 11), generator("split"))
    trimmed = unpadded(padded)
    assert trimmed.context.slots < padded.context.slots
    assert trimmed.held_out.slots < padded.held_out.slots
    assert_close(step(small.made(), padded), step(small.made(), trimmed))


def check_every_parameter_is_trained(small: SmallMethod) -> None:
    require_steps(small)
    _, *after = step(small.made(), make_batch(small.points()))
    for (name, old), new in zip(small.made().named_parameters(), after, strict=True):
        assert (new - old).abs().max() > 1e-13, f"{name} does not change"


def check_training_improves_the_score(small: SmallMethod) -> None:
    require_steps(small)
    try:
        improve(small, steps=60)
    except AssertionError:  # an equivariant method must first learn to find near points
        improve(small, steps=300)


def improve(small: SmallMethod, steps: int) -> None:
    trainer = small.trainer(steps)
    scorer = Scorer(Functions(small.shapes), trainer.method, ("test", 0))

    def measured() -> tuple[float, float]:
        found = {row["metric"]: row["value"] for row in scorer.scores()}
        return found.get("log_likelihood", -found["mse"]), found["mse"]

    before, first_error = measured()
    trained(trainer)
    after, error = measured()
    assert after > before + 0.1 * abs(before), f"it goes from {before:.3g} to {after:.3g}"
    # A method may start with a good mean, as one with a GP does, and then gain only in likelihood.
    error_of_zero = next(iter(scorer.evaluations())).points.y.square().mean().item()
    assert error < 0.9 * max(first_error, error_of_zero), f"its squared error stays at {error:.3g}"


def check_the_seed_alone_decides_training(small: SmallMethod) -> None:
    require_steps(small)
    first = trained(small.trainer()).losses
    torch.manual_seed(123)
    assert trained(small.trainer()).losses == first, "draw random numbers from self.noise"
    assert trained(small.trainer(seed=1)).losses != first, "two seeds train alike"


def check_saved_state_holds_all_that_training_needs(small: SmallMethod) -> None:
    require_steps(small)
    interrupted, resumed, whole = (small.trainer(steps=4) for _ in range(3))
    interrupted.advance()
    resumed.load_state_dict(interrupted.state_dict())
    assert trained(resumed).losses == trained(whole).losses, "a resumed run differs"


def check_its_update_can_be_captured(small: SmallMethod) -> None:
    if not small.contestant.capturable:
        raise NotApplicableError("it runs eagerly")
    trainer = small.trainer()
    trainer.keeps_padding = True
    trainer.advance()
    assert_capturable(trainer.update)


def check_it_imports_only_the_contracts_from_the_referee(small: SmallMethod) -> None:
    assert_imports_only_contracts(small.contestant)
