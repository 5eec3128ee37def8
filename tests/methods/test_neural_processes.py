"""Objectives and predictions, against loops over the papers' equations in NumPy and SciPy."""

import numpy as np
import pytest
import torch
from scipy import integrate, special, stats
from support import make_method
from torch.testing import assert_close

from baselines.blocks.gaussians import latent, sample, sample_for_prediction
from baselines.fcrl import simclr_losses
from benchmark.checks.miniatures import make_batch, make_points, reseeded
from benchmark.contracts import Points
from benchmark.train.seeding import generator

CONTEXT = 5
LATENT = 8


def run_layers(module, inputs):
    """A plain MLP on one vector, from the module's weights."""
    layers = [each for each in module.modules() if isinstance(each, torch.nn.Linear)]
    for index, layer in enumerate(layers):
        bias = 0 if layer.bias is None else layer.bias.detach().numpy()
        inputs = layer.weight.detach().numpy() @ (np.maximum(inputs, 0) if index else inputs) + bias
    return inputs


def encode(encoder, pairs):
    pooled = np.mean([np.maximum(run_layers(encoder.h, pair), 0) for pair in pairs], axis=0)
    return run_layers(encoder.g, pooled)


def latent_of(encoder, pairs):
    mean, raw = np.split(encode(encoder, pairs), 2)
    return mean, 1e-3 + np.logaddexp(0, raw - 3)


def log_density(method, x, y, z):
    mean, raw = np.split(run_layers(method.decoder, np.r_[x, z]), 2)
    return stats.norm.logpdf(y, mean, 0.01 + np.logaddexp(0, raw)).sum()


def kl_by_quadrature(q, p):
    grid = q[0] + q[1] * np.linspace(-10, 10, 401)[:, None]
    log_q, log_p = stats.norm.logpdf(grid, *q), stats.norm.logpdf(grid, *p)
    return integrate.trapezoid(np.exp(log_q) * (log_q - log_p), grid, axis=0).sum()


def gate(module, inputs, experts):
    scores = np.array([run_layers(module, np.r_[inputs, z])[0] for z in experts])
    return special.softmax(scores / 0.1)


def noise(*shape):
    return torch.randn(shape, generator=generator("test", "noise"), dtype=torch.float64).numpy()


def lively(name, **settings):
    """With large weights, so that no term is too small to notice and no KL is symmetric."""
    method = make_method(name, **settings)
    with torch.no_grad():
        for parameter in method.parameters():
            parameter *= 2.5
    return method


def test_cnp_loss_is_the_mean_negative_log_likelihood():
    method, batch = lively("cnp"), make_batch()
    densities = [
        log_density(method, pair[:3], pair[3:], encode(method.encoder, pairs[:CONTEXT]))
        for pairs in batch.target.pairs.numpy()
        for pair in pairs
    ]
    assert method.loss(batch).item() == pytest.approx(-np.mean(densities), rel=1e-8)


def test_np_loss_is_equation_4():
    method, batch = lively("np"), make_batch()
    elbo = 0
    for pairs, eps in zip(batch.target.pairs.numpy(), noise(3, LATENT), strict=True):
        q, p = latent_of(method.encoder, pairs), latent_of(method.encoder, pairs[:CONTEXT])
        elbo += sum(log_density(method, pair[:3], pair[3:], q[0] + q[1] * eps) for pair in pairs)
        elbo -= kl_by_quadrature(q, p)
    assert method.loss(batch).item() == pytest.approx(-elbo / (3 * 12), rel=1e-8)


def test_np_with_several_draws_has_the_importance_weighted_bound():
    method = lively("np", importance_samples=4, second_encoder=True, bounded_latent_sd=True)
    batch, bound = make_batch(), 0
    for pairs, eps in zip(
        batch.target.pairs.numpy(), noise(4, 3, LATENT).swapaxes(0, 1), strict=True
    ):
        codes = (np.split(encode(method.encoder, each), 2) for each in (pairs, pairs[:CONTEXT]))
        q, p = (stats.norm(mean, 0.1 + 0.9 * special.expit(raw)) for mean, raw in codes)
        r = encode(method.second.encoder, pairs[:CONTEXT])
        log_weights = [
            sum(log_density(method, pair[:3], pair[3:], np.r_[z, r]) for pair in pairs)
            + (p.logpdf(z) - q.logpdf(z)).sum()
            for z in q.mean() + q.std() * eps
        ]
        bound += special.logsumexp(log_weights, b=1 / 4)
    assert method.loss(batch).item() == pytest.approx(-bound / (3 * 12), rel=1e-8)


def test_moe_np_loss_is_equation_8():
    method, batch = lively("moe_np", experts=2), make_batch()
    elbo = 0
    for pairs, eps in zip(
        batch.target.pairs.numpy(), noise(2, 3, LATENT).swapaxes(0, 1), strict=True
    ):
        z = []
        for encoder, e in zip(method.encoders, eps, strict=True):
            q, p = latent_of(encoder, pairs), latent_of(encoder, pairs[:CONTEXT])
            z.append(q[0] + q[1] * e)
            elbo -= kl_by_quadrature(q, p)
        for pair in pairs:
            alpha = gate(method.posterior_gate, pair, z)
            elbo += alpha @ [log_density(method, pair[:3], pair[3:], each) for each in z]
            elbo -= stats.entropy(alpha, gate(method.prior_gate, pair[:3], z))
    assert method.loss(batch).item() == pytest.approx(-elbo / (3 * 12), rel=1e-8)


def test_moe_np_prediction_is_equation_9():
    method, points = lively("moe_np", experts=2, test_samples=1), make_points(tasks=1)
    pairs = points.pairs[0].numpy()
    latents = [latent_of(encoder, pairs[:CONTEXT]) for encoder in method.encoders]
    z = [mean + sd * eps for (mean, sd), eps in zip(latents, noise(2, LATENT), strict=True)]
    expected = [
        special.logsumexp(
            [log_density(method, pair[:3], pair[3:], each) for each in z],
            b=gate(method.prior_gate, pair[:3], z),
        )
        for pair in pairs
    ]
    found = method.predict(points[:, :CONTEXT], points.x).log_prob(points.y)
    assert found[0].tolist() == pytest.approx(expected, rel=1e-8)


def test_the_released_codes_departures():
    departures = {"stochastic_experts": False, "gates_see_z": False, "loss": "squared_error"}
    method, batch = lively("moe_np", **departures), make_batch()
    losses = []
    for pairs in batch.target.pairs.numpy():
        z = [encode(encoder, pairs[:CONTEXT]) for encoder in method.encoders]
        for pair in pairs:
            q = special.softmax(run_layers(method.posterior_gate, pair) / 0.1)
            p = special.softmax(run_layers(method.prior_gate, pair[:3]) / 0.1)
            blend = q @ [run_layers(method.decoder, np.r_[pair[:3], each]) for each in z]
            losses.append(np.mean((blend - pair[3:]) ** 2) + stats.entropy(q, p))
    assert method.loss(batch).item() == pytest.approx(np.mean(losses), rel=1e-8)


def test_one_gate_weighs_the_experts_and_is_drawn_to_equal_weights():
    departures = {"stochastic_experts": False, "gates_see_z": False, "loss": "squared_error"}
    method, batch = lively("moe_np", one_gate=True, **departures), make_batch()
    losses = []
    for pairs in batch.target.pairs.numpy():
        z = [encode(encoder, pairs[:CONTEXT]) for encoder in method.encoders]
        for pair in pairs:
            p = special.softmax(run_layers(method.prior_gate, pair[:3]) / 0.1)
            blend = p @ [run_layers(method.decoder, np.r_[pair[:3], each]) for each in z]
            losses.append(np.mean((blend - pair[3:]) ** 2) + stats.entropy(p, [1, 1, 1]))
    (loss := method.loss(batch)).backward()
    assert loss.item() == pytest.approx(np.mean(losses), rel=1e-8)
    assert all(each.grad is not None for each in method.parameters())


@pytest.mark.parametrize("loss", ["gaussian", "squared_error"])
def test_moe_np_with_one_expert_is_np(loss):
    batch = make_batch()
    outcomes = []
    for method in make_method("np", loss=loss), make_method("moe_np", experts=1, loss=loss):
        optimizer = torch.optim.Adam(method.parameters(), lr=0.01)
        losses = [method.update(batch, optimizer) for _ in range(5)]
        prediction = method.predict(batch.context, batch.target.x)
        outcome = prediction.log_prob(batch.target.y) if loss == "gaussian" else prediction
        outcomes.append([*losses, outcome])
    assert_close(*outcomes)


def test_both_gates_see_z_and_are_equivariant_in_it():
    method, points = lively("moe_np"), make_points()
    z, order = torch.from_numpy(noise(3, 3, LATENT)), [2, 0, 1]
    for each, inputs in (method.prior_gate, points.x), (method.posterior_gate, points.pairs):
        assert_close(each(inputs, z[order]), each(inputs, z)[order])
        assert not torch.allclose(each(inputs, z[order]), each(inputs, z))


@pytest.mark.parametrize("name", ["np", "moe_np"])
def test_a_target_label_changes_the_training_posterior_but_not_the_prior(name):
    method, points = make_method(name), make_points()
    y = points.y.clone()
    y[:, -1] += 1
    z = []
    method.decoder.register_forward_pre_hook(lambda _, arguments: z.append(arguments[1]))
    for each in points, Points.of(points.x, y):
        reseeded(method).loss(make_batch(each))
        reseeded(method).predict(make_batch(each).context, each.x)
    assert not torch.allclose(z[0], z[2])
    assert torch.equal(z[1], z[3])


def test_draws_have_the_right_distribution():
    normal = latent(torch.tensor([[2.0, 4.0]]))
    draws = [
        sample(normal.expand((4000, 1)), generator("draws")),
        sample_for_prediction(normal, 4001, generator("draws")),
    ]
    for values in draws:
        standardised = ((values - normal.loc) / normal.scale).flatten()
        assert stats.kstest(standardised, "norm").pvalue > 0.01


def simclr_by_hand(views, temperature):
    unit = views / np.linalg.norm(views, axis=1, keepdims=True)
    likeness, count = np.exp(unit @ unit.T / temperature), len(views)
    return [
        -np.log(likeness[i, (i + count // 2) % count] / np.delete(likeness[i], i).sum())
        for i in range(count)
    ]


def test_simclr_term():
    views = noise(6, 4)
    found = simclr_losses(torch.from_numpy(views), 0.5)
    assert found.tolist() == pytest.approx(simclr_by_hand(views, 0.5))


def test_fcrl_is_cnp_plus_the_simclr_term_over_halves_of_the_context():
    fcrl, cnp, batch = lively("fcrl", contrastive_weight=0.3), lively("cnp"), make_batch()
    contexts = batch.context.pairs.numpy()
    halves = np.array([encode(fcrl.encoder, pairs[i::2]) for i in (0, 1) for pairs in contexts])
    views = fcrl.projection(torch.from_numpy(halves)).detach().numpy()
    expected = cnp.loss(batch).item() + 0.3 * np.mean(simclr_by_hand(views, 0.5))
    assert fcrl.loss(batch).item() == pytest.approx(expected, rel=1e-8)
