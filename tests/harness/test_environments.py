import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.envs.mujoco.humanoid_v5 import mass_center
from support import RL_TASKS

from benchmark.config.settings import resolve
from benchmark.errors import UserError
from benchmark.score.rl import mean_return
from benchmark.train.building import task_of
from benchmark.train.episodes import Episodes, Lockstep
from benchmark.train.seeding import generator

CPU = torch.device("cpu")


def make(name, **settings):
    return task_of(resolve(name, "zero_action", overrides=settings))


def drawn(task, split, count):
    return task.tasks(split, count, generator("tasks", split))


def degrees(goals):
    return goals[:, 1].atan2(goals[:, 0]).rad2deg()


@pytest.mark.parametrize("name", RL_TASKS)
def test_an_episode_is_truncated_at_the_horizon(name):
    environment = make(name, horizon=3).environment()
    environment.reset(seed=0)
    still = np.zeros(environment.action_space.shape)
    assert [environment.step(still)[2:4] for _ in range(3)] == [(0, 0), (0, 0), (0, 1)]


def test_the_point_robots_rewards_by_hand():
    robot = make("point_robot").environment()
    robot.reset(options={"task": [0.4, 0.3]})
    # It passes (0.1, 0.1), (0.2, 0.15), (0.3, 0.25) and (0.4, 0.3). The first action is clipped.
    steps = [robot.step(np.array(action)) for action in ([7, 1], [1, 0.5], [1, 1], [1, 0.5])]
    distances = [0.13**0.5, 0.25, 0.0125**0.5, 0]
    assert [step[1] for step in steps] == pytest.approx([0, 0, 1 - distances[2], 1])
    assert [-step[4]["dense_reward"] for step in steps] == pytest.approx(distances)


def test_batched_robots_equal_single_ones():
    task = make("point_robot")
    goals = drawn(task, "test", 5)
    batched, single = (Episodes(task, goals, generator(), CPU) for _ in range(2))
    single.environments = Lockstep(task.environment)
    first, second = (
        each.run(torch.arange(5), task.oracle(goals), episodes=2) for each in (batched, single)
    )
    assert first.reward.any()
    assert torch.equal(first.rows, second.rows)


def test_goals_lie_on_the_arcs_and_unfamiliar_ones_between_them():
    task = make("point_robot", ood_tasks=1000)
    usual, (unfamiliar, _) = drawn(task, "training", 3000), task.out_of_distribution(generator())
    edges = torch.tensor([30.0, 75, 105, 150])
    shares = [
        torch.bucketize(degrees(goals), edges).bincount(minlength=5) / len(goals)
        for goals in (usual, unfamiliar)
    ]
    assert shares[0].tolist() == pytest.approx([1 / 3, 0, 1 / 3, 0, 1 / 3], abs=0.03)
    assert shares[1].tolist() == pytest.approx([0, 1 / 2, 0, 1 / 2, 0], abs=0.04)
    assert not shares[0][1::2].any()
    assert not shares[1][::2].any()
    torch.testing.assert_close(usual.norm(dim=1), torch.ones(3000))


def test_the_oracle_earns_what_geometry_allows():
    task = make("point_robot")
    goals = drawn(task, "test", 2000)
    episodes = Episodes(task, goals, generator(), CPU).run(torch.arange(2000), task.oracle(goals))
    # After t steps, the robot can be anywhere in a square of half-side t / 10.
    nearest = (goals.abs()[:, None] - torch.arange(1, 21)[:, None] / 10).clamp(min=0).norm(dim=-1)
    best = ((1 - nearest) * (nearest <= 0.2)).sum(dim=1).mean().item()
    assert mean_return(episodes) == pytest.approx(best, abs=1e-3)
    assert best == pytest.approx(12.8, abs=0.1)


def test_the_cheetah_is_gymnasiums_with_a_direction_that_switches():
    ours, theirs = make("cheetah").environment(), gym.make("HalfCheetah-v5")
    ours.reset(seed=3, options={"task": [[0, -1], [2.5, 1], [4, -1]]})
    theirs.reset(seed=3)
    actions = np.random.default_rng(0).uniform(-1, 1, (7, 6))
    for action, direction in zip(actions, [-1, -1, -1, 1, 1, -1, -1], strict=True):
        state, reward, *_ = ours.step(action)
        their_state, *_, info = theirs.step(action)
        np.testing.assert_allclose(state, [*their_state, *theirs.unwrapped.get_body_com("torso")])
        assert reward == pytest.approx(direction * info["x_velocity"] - 0.05 * sum(action**2))


def test_the_humanoid_is_gymnasiums_with_a_goal_and_is_paid_for_the_step_that_falls():
    ours, theirs = make("humanoid").environment(), gym.make("Humanoid-v5")
    ours.reset(seed=3, options={"task": [[0, 0.1, -0.2]]})
    theirs.reset(seed=3)
    actions, fallen, impacts = np.random.default_rng(0), False, 0
    while not fallen:
        action = actions.uniform(-1, 1, 17)
        state, reward, terminal, *_ = ours.step(action)
        their_state, _, fallen, _, info = theirs.step(0.4 * action)
        x, y = mass_center(theirs.unwrapped.model, theirs.unwrapped.data)
        costs = info["reward_ctrl"] + info["reward_contact"]
        assert reward == pytest.approx(5 - abs(x - 0.1) - abs(y + 0.2) + costs)
        np.testing.assert_allclose(state, their_state[:45], atol=1e-9)
        assert terminal == fallen
        impacts += info["reward_contact"]
    assert impacts < 0


@pytest.mark.parametrize("name", ["cheetah", "humanoid"])
def test_the_control_is_told_the_aim_of_its_next_step_and_meets_the_same_world(name):
    told, usual = task_of(resolve(name, "told_aim")), task_of(resolve(name, "blind"))
    aims = np.array([[0.1, 0.2], [-0.1, 0.3]])[:, : len(told.fields) - 1]
    options = {"task": np.column_stack([[0, 1.5], aims])}
    ours, theirs = told.environment(), usual.environment()
    state, their_state = (each.reset(seed=0, options=options)[0] for each in (ours, theirs))
    assert len(state) == told.spaces.state
    for aim in aims[[0, 0, 1, 1]]:
        np.testing.assert_array_equal(state, [*their_state, *aim])
        steps = [each.step(np.full(told.action_size, 0.5)) for each in (ours, theirs)]
        (state, reward, *_), (their_state, their_reward, *_) = steps
        assert reward == their_reward


def test_the_control_refuses_a_task_that_shows_no_aim():
    with pytest.raises(UserError, match="do not show an aim"):
        resolve("point_robot", "told_aim")


def test_cheetah_schedules_switch_near_equal_shares_and_test_sequences_are_new():
    task = make("cheetah")
    training, test = drawn(task, "training", 12), drawn(task, "test", 4)
    for starts in torch.cat([training, test])[..., 0]:
        expected = [0, 250, 500] if starts[2] == 500 else [0, 500 / 3, 1000 / 3]
        assert starts.tolist() == pytest.approx(expected, abs=25)
    assert test[:, :, 1].tolist() == [[1, -1, -1]] * 4
    assert [1, -1, -1] not in training[:, :, 1].tolist()
    assert [1, -1, -1] not in drawn(task, "validation", 12)[:, :, 1].tolist()
    final = drawn(make("cheetah", final_only=True), "training", 12)
    assert torch.equal(final[..., 1], training[:, -1:, 1].expand(-1, 3))


def test_humanoid_goals_are_uniform_on_their_disc():
    goals = drawn(make("humanoid"), "training", 1000)[..., 1:].flatten(0, 1)
    assert goals.norm(dim=1).max() <= 0.2
    assert (goals.norm(dim=1) < 0.1).float().mean() == pytest.approx(1 / 4, abs=0.03)
    assert goals.mean(dim=0).abs().max() < 0.01


def test_an_episode_ends_where_it_is_truncated_and_is_not_terminal_there(monkeypatch):
    task = make("point_robot", horizon=9)
    limited = gym.wrappers.TimeLimit(task.environment(), max_episode_steps=4)
    monkeypatch.setattr(task, "environments", lambda: Lockstep(lambda: limited))
    simulator = Episodes(task, drawn(task, "test", 1), generator("resets"), CPU)
    episode = simulator.run(torch.tensor([0]), torch.ones_like)
    assert (simulator.steps, episode.terminal.sum()) == (4, 0)


def test_a_warning_of_mujocos_is_shown_and_leaves_no_file(folder, capsys):
    cheetah = make("cheetah").environment()
    cheetah.reset(seed=0)
    cheetah.data.qvel[0] = np.nan
    cheetah.step(np.zeros(6))
    assert "MuJoCo warns" in capsys.readouterr().err
    assert not list(folder.iterdir())
