import copy

import pytest
import torch
from support import make_method
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from torch.testing import assert_close

from baselines.blocks.adaptation import AdaptationSettings, adapt
from benchmark.checks.miniatures import make_batch, make_points
from benchmark.train.seeding import generator


def meta_gradient(method, batch):
    method.loss(batch).backward()
    return parameters_to_vector(parameter.grad for parameter in method.parameters())


@pytest.mark.parametrize("steps", [1, 3])
@pytest.mark.parametrize("name", ["maml", "cavia"])
def test_meta_gradients_match_finite_differences(name, steps):
    method, batch = make_method(name, inner_steps=steps, inner_lr=0.7), make_batch()
    gradient = meta_gradient(method, batch)
    centre = parameters_to_vector(method.parameters()).detach()

    def loss_at(weights):
        vector_to_parameters(weights, method.parameters())
        with torch.no_grad():
            return method.loss(batch).item()

    for direction in torch.randn(5, len(centre), generator=generator(name), dtype=torch.float64):
        slope = (loss_at(centre + 1e-7 * direction) - loss_at(centre - 1e-7 * direction)) / 2e-7
        assert (gradient @ direction).item() == pytest.approx(slope, abs=1e-8)


@pytest.mark.parametrize("steps", [1, 3])
def test_maml_matches_learn2learn(steps):
    ours, theirs = (make_method(name, inner_steps=steps) for name in ("maml", "maml_learn2learn"))
    batch = make_batch()
    assert_close(meta_gradient(ours, batch), meta_gradient(theirs, batch), rtol=0, atol=1e-12)
    with torch.no_grad():
        assert_close(*(each.predict(batch.context, batch.target.x) for each in (ours, theirs)))


def test_the_inner_loop_follows_its_closed_form():
    # Descent on mean((v − y)²) over two outputs closes the gap to ȳ by the factor 1 − rate.
    context, settings = make_points(), AdaptationSettings(inner_lr=0.25, inner_steps=3)
    start = torch.zeros(3, 1, 2, dtype=torch.float64, requires_grad=True)
    (adapted,) = adapt(lambda x, values: values[0], [start], context, settings)
    assert_close(adapted, (1 - 0.75**3) * context.y.mean(dim=1, keepdim=True))


@pytest.mark.parametrize("name", ["maml", "cavia"])
def test_the_outer_loss_is_on_points_outside_the_context(name):
    method, points = make_method(name), make_points()
    errors = (method.predict(points[:, :5], points.x) - points.y).square()
    assert_close(method.loss(make_batch(points, context=5)), errors[:, 5:].mean())


def descended(network, sets, rate):
    """A copy of the network after a step of plain SGD on each (x, y)."""
    learner = copy.deepcopy(network)
    optimizer = torch.optim.SGD(learner.parameters(), lr=rate)
    for x, y in sets:
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(learner(x), y).backward()
        optimizer.step()
    return learner


def test_reptile_moves_towards_the_mean_of_the_adapted_weights():
    method, points = make_method("reptile", inner_steps=3, inner_lr=0.2), make_points()
    start = parameters_to_vector(method.parameters()).detach()
    ends = [
        descended(method.network, [(x[i::3], y[i::3]) for i in range(3)], 0.2).parameters()
        for x, y in zip(points.x, points.y, strict=True)
    ]
    end = torch.stack([parameters_to_vector(each) for each in ends]).mean(dim=0)
    method.update(make_batch(points), torch.optim.SGD(method.parameters(), lr=0.3))
    assert_close(parameters_to_vector(method.parameters()), start + 0.3 * (end - start))


def test_reptile_predicts_after_descent_on_the_context():
    method, context, x = make_method("reptile", test_inner_steps=7), make_points(), make_points().x
    learner = descended(method.network, [(context.x[1], context.y[1])] * 7, 0.01)
    with torch.no_grad():
        assert_close(method.predict(context, x)[1], learner(x[1]))
