"""ConvCNP, ConvGNP, LBANP and TE-TNP, and the joint densities that any method may give."""

import pytest
import torch
from support import make_method
from torch.autograd.graph import saved_tensors_hooks
from torch.distributions import LowRankMultivariateNormal
from torch.testing import assert_close
from torch.utils.flop_counter import FlopCounterMode

from baselines import te_tnp
from baselines.blocks.chains import gaussian_process_chain
from baselines.convgnp import ConvGNP
from benchmark.checks import methods
from benchmark.checks.inspection import assert_capturable
from benchmark.checks.miniatures import SmallMethod, make_batch, make_points
from benchmark.config.settings import resolve
from benchmark.contracts import Points, Shapes
from benchmark.score.point_scores import log_prob
from benchmark.score.predicting import in_turn_of


def moments(method, context, x):
    prediction = method.eval().predict(context, x)
    return torch.stack([prediction.mean, prediction.stddev])


@pytest.mark.parametrize("inputs", [1, 2])
@pytest.mark.parametrize("name", ["convcnp", "convgnp", "te_tnp", "tnp"])
def test_a_shift_of_every_input_changes_only_a_method_that_is_not_equivariant(name, inputs):
    settings = {"follows_context": True} if name.startswith("conv") else {}
    method = make_method(name, Shapes(inputs, 2), **settings)
    context = make_points(inputs=inputs).masked(torch.arange(12) % 3 > 0)
    x = make_points(seed=1, inputs=inputs).x
    expected = moments(method, context, x)
    for shift in 20 * make_points(seed=2, inputs=inputs).x[0, :4]:
        found = moments(method, Points(context.x + shift, context.y, context.mask), x + shift)
        assert torch.allclose(found, expected) == (name != "tnp")


def test_a_2d_grid_holds_the_kernel_weighted_sums_of_the_points():
    method, context = make_method("convcnp", Shapes(2, 2)), make_points(inputs=2)
    cells = torch.cartesian_prod(method.grid, method.grid)
    weights = (-((torch.cdist(context.x, cells[None]) / method.log_scales[0].exp()) ** 2) / 2).exp()
    found = method.onto_grid(method.grid, context).flatten(2)
    assert_close(found[:, 0], weights.sum(dim=1))
    assert_close(found[:, 1:], context.y.mT @ weights)


def test_a_2d_grid_is_read_where_each_target_is():
    method, x = make_method("convcnp", Shapes(2, 2)), make_points(inputs=2).x
    places = torch.stack(torch.meshgrid(method.grid, method.grid, indexing="ij"))
    assert_close(method.off_grid(method.grid, places.expand(3, -1, -1, -1), x), x)


def test_far_from_its_grid_a_convcnp_ignores_the_context():
    method, x = make_method("convcnp", follows_context=True), torch.full((3, 1, 1), 50.0).double()
    first, second = (moments(method, make_points(seed=seed, inputs=1), x) for seed in (0, 1))
    assert_close(first, second)


def test_a_context_wider_than_the_grid_gets_a_wider_one_and_spares_the_other_tasks():
    method, points = make_method("convcnp", follows_context=True), make_points(inputs=1)
    wide = Points(points.x * torch.tensor([1, 9, 1]).view(3, 1, 1), points.y, points.mask)
    found = moments(method, wide, wide.x)
    assert_close(found[:, :1], moments(method, points[:1], points.x[:1]))
    assert len(found[0, 1, :, 0].unique()) == 12


def joint_of(method, context, target):
    mean, noise, basis = method.gaussian(context, target.x)
    return LowRankMultivariateNormal(mean, basis, noise)


def test_convgnps_loss_and_marginals_are_those_of_its_low_rank_gaussian():
    method, batch = make_method("convgnp", rank=2), make_batch(make_points(inputs=1))
    joint = joint_of(method, batch.context, target := batch.held_out)
    expected = -joint.log_prob(target.y.movedim(-1, 0)).sum(dim=0).mean() / target.slots
    assert_close(method.loss(batch), expected)
    assert_close(method.predict(batch.context, target.x).stddev, joint.stddev.movedim(0, -1))


def test_a_joint_gaussian_is_accepted_as_it_is():
    class Joint(ConvGNP):
        def predict_in_turn(self, context, target):
            mean, noise, basis = self.gaussian(context, target.x)
            parts = (each.movedim(0, 2).flatten(1, 2) for each in (mean, 9 * basis, noise))
            return LowRankMultivariateNormal(*parts)

    small = SmallMethod(Joint)
    method, context, target = small.made(), small.points(), small.points(seed=1)
    found = log_prob(in_turn_of(method, context, target), target.y).sum(dim=1)
    assert_close(found, method.predict_in_turn(context, target).log_prob(target.y.flatten(1)))
    methods.check_a_joint_density_sees_only_the_labels_before_each_target(small)
    methods.check_padding_does_not_change_a_joint_density(small)


def test_a_gps_chain_begins_with_its_posterior():
    points, noise = make_points(), torch.full((1, 3, 1), 0.1, dtype=torch.float64)
    prior = (-torch.cdist(points.x, points.x)).exp().expand(2, -1, -1, -1)
    found = gaussian_process_chain(prior, noise, 0 * prior[..., 0], points[:, :5], points[:, 5:])
    weights = torch.linalg.solve(prior[0, :, :5, :5] + 0.1 * torch.eye(5), prior[0, :, :5, 5:6])
    assert_close(found.mean[:, :1], weights.mT @ points.y[:, :5])


def test_lbanps_work_is_linear_in_the_context():
    def flops(count):
        with FlopCounterMode(display=False) as counter, torch.nn.attention.sdpa_kernel(plain):
            method.predict(make_points(count=count), make_points().x)
        return counter.get_total_flops()

    method, plain = make_method("lbanp"), torch.nn.attention.SDPBackend.MATH
    assert flops(48) - flops(32) == flops(32) - flops(16) > 0


def test_te_tnp_predicts_the_same_a_few_pairs_at_a_time(monkeypatch):
    method, context, x = make_method("te_tnp"), make_points(), make_points(seed=1).x
    expected = moments(method, context, x)
    monkeypatch.setattr(te_tnp, "PAIRS_IN_TESTING", 100)
    assert_close(moments(method, context, x), expected)


def test_te_tnp_learns_the_same_from_many_pairs_and_keeps_none_of_their_activations(monkeypatch):
    method, batch = make_method("te_tnp", pair_width=37), make_batch()

    def gradients_and_widths_kept():
        widths = set()
        with saved_tensors_hooks(lambda kept: widths.update(kept.shape) or kept, lambda kept: kept):
            loss = method.loss(batch)
        return torch.autograd.grad(loss, list(method.parameters())), widths

    expected, whole = gradients_and_widths_kept()
    monkeypatch.setattr(te_tnp, "PAIRS_IN_TRAINING", 1)
    found, in_parts = gradients_and_widths_kept()
    assert_close(found, expected)
    assert 37 in whole - in_parts
    assert_capturable(lambda: method.loss(batch).backward(), between=method.zero_grad)


@pytest.mark.parametrize("name", ["cnp", "atnp"])
def test_a_loss_on_the_targets_alone_is_their_negative_log_likelihood(name):
    method, batch = make_method(name, loss_on_context=False).eval(), make_batch()
    expected = -method.predict(batch.context, batch.held_out.x).log_prob(batch.held_out.y).mean()
    assert_close(method.loss(batch), expected)
    assert not torch.isclose(make_method(name).eval().loss(batch), expected)


@pytest.mark.parametrize("task", ["gp_curves", "mnist", "sawtooth"])
def test_atnp_targets_differs_from_atnp_only_in_what_its_loss_covers(task):
    plain = resolve(task, "atnp", overrides={"loss_on_context": False})
    assert resolve(task, "atnp_targets").settings == plain.settings
