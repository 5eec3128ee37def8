"""The remedies for a collapsed gate, and the metric that shows one."""

import numpy as np
import pytest
import torch
from scipy import special, stats
from support import finished, make_method, smoke_run

from baselines.blocks.gates import Gate, GateSettings
from benchmark.checks import checks_in, methods
from benchmark.checks.miniatures import SmallMethod, make_batch, reseeded
from benchmark.config import catalog
from benchmark.score.gate_scores import experts_in_use
from benchmark.store import records
from benchmark.train.referee import Referee
from benchmark.train.seeding import generator


def test_experts_in_use_is_the_perplexity_of_the_mean_weights():
    gate = torch.rand(50, 4, generator=generator("gate")).softmax(dim=-1) ** 3
    gate /= gate.sum(dim=-1, keepdim=True)
    assert experts_in_use(gate) == pytest.approx(np.exp(stats.entropy(gate.mean(dim=0))))
    assert experts_in_use(torch.eye(3)[[0, 0, 0]]) == 1
    assert experts_in_use(torch.eye(3)[[0, 2]]) == pytest.approx(2)


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("task", ["acrobot", "cifar10", "gp_curves", "point_robot", "humanoid"])
def test_every_run_of_moe_np_records_its_experts_in_use(task):
    def recorded(**settings):
        record = finished(smoke_run("moe_np", task=task, **settings))
        rows = records.rows_of(record.tables[records.METRICS])
        (value,) = (float(row["value"]) for row in rows if row["metric"] == "experts_in_use")
        return value

    assert recorded(experts=3, temperature=1e6) == pytest.approx(3)
    assert recorded(experts=1) == pytest.approx(1)


def test_with_gumbel_noise_an_expert_wins_as_often_as_the_softmax_of_its_score_says():
    gate = Gate(GateSettings(gates_see_z=False), inputs=1, latent_size=1)
    scores = [1.0, 0.0, -0.5]
    gate.scorer.forward = lambda inputs: torch.tensor(scores).expand(*inputs.shape[:2], 3)
    log_weights = gate(torch.zeros(1, 20_000, 1), torch.zeros(3, 1, 1), generator("noise"))
    wins = log_weights.argmax(dim=0).flatten().bincount() / 20_000
    np.testing.assert_allclose(wins, special.softmax(scores), atol=0.012)


def test_the_warm_up_scales_the_gates_kl_alone_from_nothing_to_equation_8():
    batch = make_batch()

    def loss(share, **settings):
        method = make_method("moe_np", **settings)
        method.share_trained = share
        return reseeded(method).loss(batch).item()

    method = make_method("moe_np")
    z, _ = method.infer_experts(batch)
    q, p = method.posterior_gate(batch.target.pairs, z), method.prior_gate(batch.target.x, z)
    kl = stats.entropy(q.exp().detach(), p.exp().detach(), axis=0).mean()
    assert kl > 1e-4
    found = [loss(share, gate_warm_up=0.4) for share in (0, 0.1, 0.4, 0.9)]
    assert found == pytest.approx([loss(0) - missing * kl for missing in (1, 0.75, 0, 0)])


def test_the_referee_tells_a_method_how_far_training_has_come():
    referee, shares = Referee.of(smoke_run(steps=4).cell, seed=0), []
    while not referee.trainer.finished:
        referee.advance()
        shares.append(float(referee.trainer.method.share_trained))
    assert shares == [0, 0.25, 0.5, 0.75]


@pytest.mark.parametrize("check", ["its update can be captured", "the seed alone decides training"])
def test_the_remedies_keep_to_the_contracts(check):
    remedies = {"gate_warm_up": 0.5, "gumbel_noise": True}
    checks_in(methods)[check](SmallMethod(catalog.method_class("moe_np"), remedies))
