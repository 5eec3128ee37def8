import math
import subprocess
import sys

import numpy as np
import pytest
import torch
from gymnasium.envs.classic_control import AcrobotEnv
from scipy import stats
from support import SUPERVISED_TASKS

from benchmark.config.settings import resolve
from benchmark.score.supervised import scored_points
from benchmark.tasks import acrobot
from benchmark.tasks._images import ImageCompletion
from benchmark.train.building import build
from benchmark.train.seeding import generator


def task_of(name, budget="smoke", **settings):
    return build(resolve(name, "blind", budget, settings))[0]


def gymnasium_acrobot(masses, state):
    env = AcrobotEnv()
    env.LINK_MASS_1, env.LINK_MASS_2 = masses
    env.state = np.array(state)
    return env


def test_acrobot_steps_as_gymnasium_does_at_any_mass_and_state():
    random = np.random.default_rng(0)
    masses, actions = random.uniform(0.4, 1.6, (500, 2)), random.integers(3, size=500)
    states = random.uniform(-1, 1, (500, 4)) * [math.pi, math.pi, 4 * math.pi, 9 * math.pi]
    ours = acrobot.step(*map(torch.from_numpy, (states.T, actions - 1, masses.T)))
    theirs = [
        gymnasium_acrobot(m, s).step(a)[0] for m, s, a in zip(masses, states, actions, strict=True)
    ]
    assert (ours[2].abs() == 4 * math.pi).any()  # so the speed limits are tested too
    assert (ours[3].abs() == 9 * math.pi).any()
    np.testing.assert_allclose(acrobot.observe(ours), theirs, rtol=0, atol=1e-5)


@pytest.mark.parametrize("mass", [0.5, 1.4])
def test_whole_acrobot_episodes_follow_gymnasium(mass):
    rows = (
        task_of("acrobot", masses=(mass, mass)).transitions(1, 1, generator("episode"))[0].numpy()
    )
    assert rows.shape == (200, 13)
    np.testing.assert_array_equal(rows[1:, :6], rows[:-1, 7:])
    cos1, sin1, cos2, sin2, *speeds = rows[0, :6].astype(float)
    env = gymnasium_acrobot((mass, mass), [math.atan2(sin1, cos1), math.atan2(sin2, cos2), *speeds])
    theirs = [env.step(int(action))[0] for action in rows[:, 6]]
    np.testing.assert_allclose(rows[:, 7:], theirs, rtol=0, atol=1e-5)


def test_acrobot_is_tested_as_the_paper_says():
    task = task_of("acrobot", "standard")
    (table1,) = (each for each in task.evaluations(generator("test")) if each.context_size == 50)
    assert table1.points.x.shape == (33, 15 * 200, 7)
    assert scored_points(task, table1).mask.all()
    assert len(table1.points.x[0].unique(dim=0)) == 3000
    assert table1.points.x[..., 6].unique().tolist() == [0, 1, 2]


@pytest.mark.parametrize("reading", ["piecewise", "overlapping"])
def test_mixture_curve_follows_section_5_2(reading):
    task = task_of("mixture_curve", "standard", reading=reading)
    (evaluation,) = task.evaluations(generator("test"))
    assert scored_points(task, evaluation).mask[0].tolist() == [0] * 15 + [1] * 85
    x, y = evaluation.points.pairs.flatten(0, 1).double().numpy().T
    is_cosine = evaluation.groups.flatten().numpy() == 1
    assert stats.kstest(x, stats.uniform(-math.pi, 4 * math.pi).cdf).pvalue > 0.01
    assert stats.kstest((y - np.sin(x))[~is_cosine] / 0.03, "norm").pvalue > 0.01
    assert stats.kstest((y - np.cos(x))[is_cosine] / 0.01, "norm").pvalue > 0.01
    chance = (x >= math.pi) if reading == "piecewise" else np.full_like(x, 0.5)
    for side in x < math.pi, x >= math.pi:
        assert is_cosine[side].mean() == pytest.approx(chance[side].mean(), abs=0.02)

    sine, cosine = stats.norm.pdf(y, np.sin(x), 0.03), stats.norm.pdf(y, np.cos(x), 0.01)
    found = task.oracle(evaluation).log_prob(evaluation.points.y).flatten()
    np.testing.assert_allclose(found, np.log((1 - chance) * sine + chance * cosine), atol=1e-3)


@pytest.mark.parametrize("name", SUPERVISED_TASKS)
def test_the_size_of_the_context_varies(name):
    draw = task_of(name).sampler(generator("batches"))
    assert len({int(draw().context.mask[0].sum()) for _ in range(10)}) > 1


@pytest.mark.parametrize("name", SUPERVISED_TASKS)
def test_training_validation_and_test_share_no_point(name):
    task = task_of(name)
    if isinstance(task, ImageCompletion):
        pytest.skip("different images share pixels; test_images.py checks their splits")
    if name == "own_table":
        pytest.skip("countries share values; test_own_table.py checks its splits")
    sets = [
        next(task.evaluations(generator(name, split))).points for split in ("validation", "test")
    ]
    sets.append(task.sampler(generator(name, 0, "data"))().target)
    pairs = [points.pairs.flatten(0, 1).unique(dim=0) for points in sets]
    assert len(torch.cat(pairs).unique(dim=0)) == sum(map(len, pairs))


def test_two_fresh_processes_make_the_same_data_and_import_no_simulator():
    script = """
import sys
from benchmark.config.settings import resolve
from benchmark.runner import execute
from benchmark.train.building import task_of
from benchmark.train.seeding import generator
for name in sys.argv[1:]:
    task = task_of(resolve(name, "cnp", "smoke"))
    sets = task.sampler(generator(name))().target, next(task.evaluations(generator(name))).points
    print([points.pairs.nan_to_num().double().sum().item() for points in sets])
assert not {"gymnasium", "mujoco", "snakemake"} & set(sys.modules)
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script, *SUPERVISED_TASKS]) for _ in range(2)
    )
    assert first == second != b""
