import numpy as np
import pytest
import torch
from scipy import integrate, stats
from support import make_method, manifest_of, smoke_run
from torch.distributions import Normal
from torch.testing import assert_close

from baselines.atnp import product
from benchmark.checks.miniatures import make_batch, make_points
from benchmark.config.options import parse
from benchmark.config.settings import resolve
from benchmark.errors import UserError
from benchmark.score.supervised import Scorer
from benchmark.train.building import build
from benchmark.train.referee import Referee
from benchmark.train.supervised import Trainer


def trainer_of(method="atnp", **settings):
    run = smoke_run(method, task="gp_curves", **settings)
    return Referee.of(run.cell, run.seed).trainer


@pytest.mark.parametrize("weight", [0, 0.01, 0.5, 0.9, 1])
def test_the_product_matches_numerical_integration(weight):
    y = np.linspace(-12, 12, 48001)
    density = stats.norm.pdf(y, -1, 0.4) ** weight * stats.norm.pdf(y, 2, 1.3) ** (1 - weight)
    density /= integrate.simpson(density, x=y)
    one = torch.ones(1, 1, 1, dtype=torch.float64)
    weights = torch.tensor([[weight, 1 - weight]], dtype=torch.float64)
    ours = product(Normal(-one, 0.4 * one), Normal(2 * one, 1.3 * one), weights)
    np.testing.assert_allclose(ours.log_prob(torch.tensor(y)).exp().flatten(), density, atol=1e-9)


@pytest.mark.parametrize("added", [0, 0.5])
def test_the_loss_is_the_products_nll_on_all_points(added):
    method, batch = make_method("atnp", expert_loss=added), make_batch()
    context, target = batch.context, batch.target
    alone = method.network.predict(context, target.x).log_prob(target.y).mean()
    combined = method.predict(context, target.x).log_prob(target.y).mean()
    assert_close(method.loss(batch), -combined - added * alone)


def test_at_step_0_it_is_as_good_as_its_gp_unless_the_gate_is_gumbels():
    def at_step_0(**settings):
        task, method, chosen = build(resolve("gp_curves", "atnp", overrides=settings))
        trainer, task.split = Trainer(task, method, chosen, ("test", 0)), "validation"
        rows = Scorer(task, trainer.method, ("test", 0)).scores(1)
        return {row["metric"]: row["value"] for row in rows}

    biased, gumbel = at_step_0(), at_step_0(gate="gumbel")
    assert -biased["log_likelihood"] == pytest.approx(biased["gp_nll"], abs=0.01)
    assert biased["network_nll"] > biased["gp_nll"] + 0.5
    assert (biased["gp_weight"], gumbel["gp_weight"]) == pytest.approx((0.993, 0.5), abs=0.05)
    assert -gumbel["log_likelihood"] > gumbel["gp_nll"] + 0.03


def test_the_gumbel_gate_picks_each_expert_by_its_chance():
    method, context = make_method("atnp", gate="gumbel"), make_points(tasks=1)[[0] * 4000]
    method.gate.scores.bias.data[0] += 1
    picked = (method.weights(context)[:, 0] > 0.5).double().mean().item()
    assert picked == pytest.approx(method.eval().weights(context)[0, 0].item(), abs=0.02)


def test_a_converged_gate_drops_the_gp_for_good():
    trainer = trainer_of(converged_below=0.9)
    method, calls = trainer.method, []
    method.gp.register_forward_hook(lambda *_: calls.append(trainer.step))
    method.gate.scores.bias.data[1] += 20
    for _ in range(15):
        trainer.advance()
    assert calls == list(range(10))  # 0.993 × 0.99¹⁰ is the first below 0.9

    method.gate.scores.bias.data[1] -= 40
    resumed = trainer_of(converged_below=0.9)
    resumed.load_state_dict(trainer.state_dict())
    resumed.advance()
    batch = resumed.draw_batch()
    ours, alone = (
        each.predict(batch.context, batch.target.x)
        for each in (resumed.method, resumed.method.network)
    )
    assert_close((ours.mean, ours.stddev), (alone.mean, alone.stddev))


@pytest.mark.parametrize("train_gp", [True, False])
def test_only_a_trainable_gp_changes(train_gp):
    trainer = trainer_of(train_gp=train_gp)
    trainer.advance()
    pairs = zip(trainer.method.gp.parameters(), trainer_of().method.gp.parameters(), strict=True)
    assert [torch.equal(*pair) for pair in pairs] == [not train_gp] * 3


@pytest.mark.parametrize("expert", ["cnp", "ANP", "moe_np", "convcnp", "tnp"])
def test_the_expert_is_the_baseline_itself(expert):
    host, baseline = trainer_of(expert=expert), trainer_of(expert)
    assert_close(host.method.network.state_dict(), baseline.method.state_dict(), rtol=0, atol=0)
    assert host.method.settings.min_sd == baseline.method.settings.min_sd
    assert host.update().isfinite()


def test_the_experts_settings_can_be_changed():
    config = {"methods": "atnp", "settings": {"ATNP": {"expert": "TNP", "layers": 2}}}
    (row,) = manifest_of(
        "atnp_fig4", parse(config | {"settings": {"atnp": {"expert": "TNP"}}})
    ).rows
    assert row.label == "ATNP (expert=tnp)"
    (row,) = manifest_of("atnp_fig4", parse(config)).rows
    assert row.cell.changes == {"expert": "tnp", "layers": 2}


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ("gp_curves", {"expert": "maml"}, "maml gives no variance"),
        ("gp_curves", {"loss": "squared_error"}, "cnp gives no variance"),
        ("gp_curves", {"expert": "atnp"}, "atnp cannot be the expert"),
        ("gp_curves", {"expert": "oracle"}, "oracle cannot be the expert"),
        ("gp_curves", {"expert": "annp"}, "Unknown expert 'annp'"),
        ("gp_curves", {"heads": 2}, "Unknown setting of atnp"),
        ("gp_curves", {"expert": "anp", "heads": 3}, "a multiple of heads"),
        ("gp_curves", {"kernel": "cosine"}, "'rbf', 'matern'"),
        ("acrobot", {"expert": "convcnp"}, "convcnp cannot do acrobot"),
    ],
)
def test_an_unfit_expert_is_refused_before_training(task, settings, message):
    with pytest.raises(UserError, match=message):
        resolve(task, "atnp", "smoke", settings)
