"""What holds for every RL task."""

import warnings

import torch
from gymnasium.utils import env_checker

from baselines.rl.random_policy import RandomPolicy
from benchmark.contracts import Settings
from benchmark.rl_contracts import RLTask
from benchmark.score.rl import RLScorer
from benchmark.train.rl import RLTrainer
from benchmark.train.seeding import generator


def check_its_environment_passes_gymnasiums_checker(task: RLTask) -> None:
    environment = task.environment()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*infinity")  # states need not be bounded
        env_checker.check_env(environment, skip_render_check=True)
    found = environment.observation_space.shape, environment.action_space.shape
    assert found == ((task.spaces.state,), (task.spaces.action,)), f"its spaces have sizes {found}"


def check_it_draws_tasks_only_from_the_generator_that_it_is_given(task: RLTask) -> None:
    for split in ("training", "validation", "test"):
        first, again = (task.tasks(split, 4, generator(split)) for _ in range(2))
        assert torch.equal(first, again), "one seed gives different tasks"
        assert (len(first), first.shape[-1]) == (4, len(task.fields)), f"4 tasks are {first.shape}"


def check_a_random_policy_gets_the_same_finite_score_twice(task: RLTask) -> None:
    agent = RLTrainer(task, RandomPolicy, Settings(), ("test", 0)).method
    scorer = RLScorer(task, agent, ("test", 0))
    first, again = (torch.tensor([row["value"] for row in scorer.scores()]) for _ in range(2))
    assert first.isfinite().all(), "its return is not finite"
    assert torch.equal(first, again), "an episode depends on more than its task and its seed"
