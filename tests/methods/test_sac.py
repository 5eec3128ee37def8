"""The soft actor-critic and its task encoders, against independent answers."""

import numpy as np
import pytest
import torch
from rl_support import FixedGoals, trainer_of
from scipy import stats
from torch.distributions import Normal, TanhTransform, TransformedDistribution
from torch.nn.functional import softplus
from torch.testing import assert_close

from baselines.rl.cores.buffers import Buffers
from baselines.rl.cores.sac import squashed
from baselines.rl.pearl import kl_to_prior, product_of_gaussians
from benchmark.checks.miniatures import SPACES, random_transitions
from benchmark.score.rl import RLScorer
from benchmark.train.seeding import generator


def test_the_product_of_gaussians_and_its_kl_match_numerical_integration():
    factors = torch.randn(1, 4, 2, generator=generator("factors"), dtype=torch.float64)
    posterior = product_of_gaussians(factors, torch.tensor([[1.0, 1, 0, 1]]), variance_unit=3)
    z, width = np.linspace(-8, 8, 4001, retstep=True)
    density = np.prod(
        [stats.norm.pdf(z, m, (3 * softplus(v)).sqrt()) for m, v in factors[0, [0, 1, 3]]], axis=0
    )
    density /= density.sum() * width
    np.testing.assert_allclose(posterior.log_prob(torch.tensor(z)).exp()[0], density, atol=1e-8)
    assert kl_to_prior(posterior).item() == pytest.approx(stats.entropy(density, stats.norm.pdf(z)))


def test_without_a_context_z_comes_from_the_prior():
    nothing = random_transitions(4000, 0)
    with torch.no_grad():
        for name in ("pearl", "fcrl", "moe_np"):
            z, _ = trainer_of(name).method.infer(nothing)
            assert stats.kstest(z.flatten(), "norm").pvalue > 0.001
        assert not trainer_of("moe_np", stochastic_experts=False).method.infer(nothing)[0].any()


def test_the_squashed_density_is_pytorchs():
    mean, draw = torch.randn(2, 50, 3, generator=generator("draws"), dtype=torch.float64)
    normal = Normal(mean, 0.7)
    action, log_density = squashed(normal, draw)
    expected = TransformedDistribution(normal, TanhTransform()).log_prob(action).sum(dim=-1)
    assert_close(log_density, expected, atol=1e-3, rtol=0)


def test_only_a_terminal_step_loses_the_next_states_value():
    agent = trainer_of("pearl", discount=0.9, reward_scale=10, value_unit=2).method
    agent.target_value.last.weight.zero_()
    agent.target_value.last.bias.fill_(3.5)
    batch = random_transitions(1, 2)
    batch.dense_reward.copy_(torch.tensor([[0.5, -1.0]]))
    batch.terminal[0, 1] = 1
    assert_close(agent.critic_target(batch, torch.zeros(1, 5)), torch.tensor([[5 + 0.9 * 7, -10]]))


def test_the_actors_loss_trains_neither_critics_nor_encoder():
    trainer = trainer_of("pearl")
    agent, critic_loss = trainer.method, trainer.method.critic_loss
    agent.critic_loss = lambda *data: (lambda loss, inputs: (0 * loss, inputs))(*critic_loss(*data))
    trainer.collect()
    trainer.update()
    moved = {
        name.split(".")[0]
        for name, p in agent.named_parameters()
        if p.grad is not None and p.grad.any()
    }
    assert moved == {"actor", "value"}


def test_a_context_shows_the_encoder_no_dense_reward():
    encoder, context = trainer_of("pearl").method.encoder, random_transitions(2, 5)
    expected = encoder(context)
    context.dense_reward.add_(1)
    assert torch.equal(encoder(context), expected)


def test_experts_are_drawn_with_the_gates_chances_and_eq_14_holds():
    agent = trainer_of("moe_np", temperature=0.002, gate_kl_weight=2, kl_weight=3).method
    z = torch.randn(3, 1, 5, generator=generator("z"))
    state = random_transitions(1, 1).state.expand(-1, 20000, -1)
    with torch.no_grad():
        chances = agent.gate(state, z).exp()[:, 0, 0]
        latent, penalty = agent.latent_at(state, z, at_random=True)
        likeliest, _ = agent.latent_at(state, z, at_random=False)
    shares = torch.isclose(latent, z, atol=1e-6).all(dim=-1).float().mean(dim=1)
    assert chances.max() - chances.min() > 0.1
    assert_close(shares, chances, atol=0.015, rtol=0)
    assert_close(likeliest[0, 0], z[chances.argmax(), 0])
    assert penalty.item() == pytest.approx(2 * stats.entropy(chances, [1 / 3] * 3), rel=1e-4)

    context = random_transitions(2, 6)
    posteriors = [product_of_gaussians(each(context), context.mask, 1) for each in agent.encoders]
    assert_close(agent.infer(context)[1], 3 * sum(map(kl_to_prior, posteriors)))


def test_the_critics_target_routes_the_next_state_afresh():
    agent, batch = trainer_of("moe_np").method, random_transitions(2, 4)
    routed = []
    agent.gate.register_forward_pre_hook(lambda _, inputs: routed.append(inputs[0]))
    agent.critic_loss(random_transitions(2, 6, seed=1), batch)
    assert_close(routed, [batch.state, batch.next_state])


def test_fcrl_is_pearl_plus_a_term_that_is_lower_when_tasks_differ():
    def contrast(context):
        penalties = [
            trainer_of("fcrl", contrastive_weight=weight).method.infer(context)[1]
            for weight in (1, 0)
        ]
        assert_close(penalties[1], trainer_of("pearl").method.infer(context)[1])
        return (penalties[0] - penalties[1]).item()

    alike, apart = random_transitions(4, 6), random_transitions(4, 6)
    alike.rows[:] = alike.rows[0, 0].clone()
    apart.state.copy_(20 * apart.state[:, :1].clone())
    assert contrast(alike) == pytest.approx(np.log(7), abs=1e-3)  # a blind guess among 7 others
    assert contrast(apart) < 0.8 * np.log(7)


def test_a_buffer_keeps_each_tasks_latest_real_steps():
    buffers, episodes = Buffers(SPACES, capacity=5), random_transitions(3, 4)
    episodes.reward.copy_(torch.arange(12).view(3, 4))
    episodes.mask[0, 2:] = episodes.mask[1, 3:] = 0
    buffers.add(torch.tensor([2, 0, 2]), episodes)
    drawn = buffers.sample(torch.tensor([0, 2]), 200, generator("draws")).reward
    assert [of_task.unique().tolist() for of_task in drawn] == [[4, 5, 6], [1, 8, 9, 10, 11]]


def test_an_iteration_meets_its_quotas_in_whole_episodes_and_fills_the_right_buffers():
    task = FixedGoals([[1.0, 0], [0, 1], [-1, 0]], horizon=10)
    quotas = {"initial_steps": 35, "prior_steps": 20, "posterior_steps": 25, "extra_steps": 10}
    trainer = trainer_of("pearl", task, collected_tasks=2, **quotas)
    contexts = []
    trainer.method.encoder.register_forward_pre_hook(lambda _, inputs: contexts.append(inputs[0]))
    trainer.collect()
    buffers = trainer.method.experience
    assert sorted(buffers.recent.written.tolist()) == [40, 50, 50]
    assert sorted(buffers.replay.written.tolist()) == [40, 100, 100]
    assert trainer.simulator.steps == 240
    together = [(12, 0), (4, 0), (2, 0), (2, 6), (2, 6), (2, 0)]  # episodes, context points
    assert [context.mask.shape for context in contexts] == together


def learned_returns(name, goals, steps):
    task = FixedGoals(goals, horizon=10, steps=steps, test_episodes=5, test_repeats=5)
    settings = {"width": 32, "depth": 2, "lr": 5e-3, "discount": 0.8, "target_rate": 0.1}
    settings |= {"reward_scale": 100, "value_unit": 50, "transitions_per_task": 16, "updates": 40}
    settings |= {"prior_steps": 50, "posterior_steps": 50, "context_size": 32, "prior_episodes": 4}
    if name != "blind":
        settings |= {"latent_size": 1, "encoder_depth": 2, "kl_weight": 1}
    trainer = trainer_of(name, task, **settings)
    while not trainer.finished:
        trainer.advance()
    return [row["value"] for row in RLScorer(task, trainer.method, ("test", 0)).scores()]


def test_sac_learns_to_reach_a_single_goal():
    assert learned_returns("blind", [[0.4, 0.3]], steps=800)[0] > 7  # the best is 7.9


def test_pearl_tells_two_opposite_goals_apart_and_the_blind_control_cannot():
    goals = [[0.25, 0.0], [-0.25, 0.0]] * 4  # the best is 9.8, or half that for one fixed walk
    informed, uninformed = learned_returns("pearl", goals, steps=15000)
    assert informed > 6.5
    assert uninformed < 5.5
    assert learned_returns("blind", goals, steps=15000)[0] < 5


@pytest.mark.parametrize("name", ["pearl", "fcrl", "moe_np"])
@pytest.mark.parametrize("is_seen", [False, True])
def test_z_depends_on_the_next_state_only_if_the_setting_says_so(name, is_seen):
    agent = trainer_of(name, context_next_state=is_seen).method
    context, draws = random_transitions(2, 6), []
    for shift in (0, 1):
        context.next_state.add_(shift)
        agent.noise = generator("z")
        draws.append(agent.infer(context)[0])
    assert torch.equal(*draws) != is_seen
