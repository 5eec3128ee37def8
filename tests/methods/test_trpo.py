"""Meta-learning by TRPO, against independent answers."""

import numpy as np
import pytest
import torch
from rl_support import FixedGoals, default_dtype, trainer_of
from torch.testing import assert_close

from baselines.rl.cores import trpo
from baselines.rl.cores.advantages import RIDGE, advantages, discounted
from baselines.rl.cores.trust_region import (
    TrustRegionSettings,
    conjugate_gradients,
    trust_region_step,
)
from benchmark.checks.miniatures import random_transitions
from benchmark.score.rl import RLScorer
from benchmark.train.seeding import generator

both = pytest.mark.parametrize("name", ["maml", "cavia"])


def positive_definite(size):
    root = torch.randn(size, size, generator=generator("matrix"), dtype=torch.float64)
    return root @ root.T + torch.eye(size)


def test_discounted_returns_by_hand():
    assert discounted(torch.tensor([1.0, 2, 4]), 0.5).tolist() == [3, 4, 4]
    assert discounted(torch.tensor([1.0, 2, 4]), 0.0).tolist() == [1, 2, 4]


def test_advantages_are_standardised_residuals_of_a_ridge_regression():
    episodes = random_transitions(2, 6, 8)
    episodes.rows[0, 1, 5:] = 0
    features, returns = [], []
    for states, rewards, mask in zip(
        episodes.state[0], episodes.reward[0], episodes.mask[0], strict=True
    ):
        for t in range(int(mask.sum())):
            features.append([*states[t], *states[t] ** 2, *((t / 100) ** n for n in range(4))])
            returns.append(sum(0.9**n * float(reward) for n, reward in enumerate(rewards[t:])))
    augmented = np.vstack([np.array(features, float), RIDGE**0.5 * np.eye(10)])
    fit = np.linalg.lstsq(augmented, [*returns, *[0] * 10], rcond=None)[0]
    residuals = returns - augmented[:-10] @ fit
    found, real = advantages(episodes, episodes.reward, 0.9)[0], episodes.flat().mask[0] == 1
    np.testing.assert_allclose(
        found[real], (residuals - residuals.mean()) / residuals.std(), atol=1e-4
    )
    assert not found[~real].any()


def test_no_reward_gives_no_advantage():
    episodes = random_transitions(2, 3, 8)
    assert not advantages(episodes, 0 * episodes.reward, 0.9).any()


def test_conjugate_gradients_solve_a_small_system():
    matrix, target = positive_definite(6), torch.arange(6.0).double()
    found = conjugate_gradients(lambda vector: matrix @ vector, target)
    assert_close(found, torch.linalg.solve(matrix, target), atol=1e-4, rtol=0)


@pytest.mark.parametrize(("wall", "share"), [(0.0, 1.0), (1000.0, 0.8**3), (1e12, 0.0)])
def test_the_step_is_the_natural_gradient_shrunk_until_the_kl_allows_it(wall, share):
    fisher, slope = positive_definite(4), torch.arange(4.0).double()
    x = torch.zeros(4, dtype=torch.float64, requires_grad=True)

    def loss_and_kl():
        quadratic = x @ fisher @ x / 2  # 0.01 at the full step; the wall leaves the Hessian alone
        return slope @ x, quadratic + (wall - 0.01) * quadratic**2

    trust_region_step(loss_and_kl, [x], TrustRegionSettings(max_kl=0.01, damping=0))
    natural = torch.linalg.solve(fisher, slope)
    assert_close(x.detach(), -share * natural * (0.02 / (slope @ natural)).sqrt())


@both
def test_the_meta_gradient_is_second_order_and_matches_finite_differences(name, monkeypatch):
    found = {}
    monkeypatch.setattr(trpo, "trust_region_step", lambda loss, *_: found.update(loss=loss))
    with default_dtype(torch.float64):
        trainer = trainer_of(name, inner_lr=0.5)
        for values in trainer.method.parameters():  # with no bias, the origin is on every kink
            values.data += 0.1 * torch.randn(values.shape, generator=generator("start"))
        trainer.collect()
        trainer.update()
        parameters = list(trainer.method.parameters())
        loss, kl = found["loss"]()
        assert kl.item() == pytest.approx(0, abs=1e-12)
        for values, slope in zip(parameters, torch.autograd.grad(loss, parameters), strict=True):
            nudge = 1e-7 * torch.randn(values.shape, generator=generator("nudge"))
            with torch.no_grad():
                values += nudge
                above = found["loss"]()[0]
                values -= 2 * nudge
                below = found["loss"]()[0]
                values += nudge
            assert_close((above - below) / 2, (slope * nudge).sum(), rtol=1e-4, atol=1e-14)


@both
@pytest.mark.parametrize("dense", [False, True])
def test_only_the_dense_objective_learns_from_goals_that_are_out_of_reach(name, dense):
    task = FixedGoals([[3.0, 0.0], [0.0, 3.0]], horizon=5)
    trainer = trainer_of(name, task, dense_objective=dense)
    before = [values.clone() for values in trainer.method.parameters()]
    for _ in range(3):  # the line search may refuse a step
        trainer.collect()
        trainer.update()
    assert all(map(torch.equal, before, trainer.method.parameters())) != dense


@both
def test_adapting_improves_the_return_on_two_opposite_goals(name):
    goals = [[0.25, 0.0], [-0.25, 0.0]]
    task = FixedGoals(goals, horizon=10, steps=16000, test_episodes=21, test_repeats=10)
    rate = {"maml": 0.3, "cavia": 1}[name]
    trainer = trainer_of(name, task, episodes=20, discount=0.9, inner_lr=rate, max_kl=0.03)
    scorer = RLScorer(task, trainer.method, ("test", 0))
    untrained, _ = (row["value"] for row in scorer.scores())
    while not trainer.finished:
        trainer.advance()
    after, before = (row["value"] for row in scorer.scores())
    assert after > 6 > before  # the best is 9.8, or half that for one fixed walk
    assert after > untrained + 1
