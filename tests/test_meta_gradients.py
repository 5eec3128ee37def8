import pytest
import torch
from support import make_batch, make_method, make_points
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from torch.testing import assert_close

from baselines.blocks.adaptation import AdaptationSettings, adapt
from benchmark.running.seeding import generator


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
