"""Collecting and updating, with PEARL on one CPU thread."""

from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
import torch

from baselines.rl.cores.sac import SAC
from benchmark.config.settings import resolve
from benchmark.rl_contracts import Transitions
from benchmark.speed.floor import over_floor
from benchmark.speed.timing import Result, duration, faster, side_by_side
from benchmark.train.building import build, task_of
from benchmark.train.rl import RLTrainer

BARE = {"cheetah": "HalfCheetah-v5", "humanoid": "Humanoid-v5"}
BARE_STEPS = 500


class Collection:
    """An untrained PEARL's iterations, with their inference and their writing to the buffers."""

    def __init__(self, task: str, budget: str = "standard", **settings: Any) -> None:
        self.cell = resolve(task, "pearl", budget, settings)
        self.trainer = RLTrainer(*build(self.cell), ("speed", 0))
        self.trainer.collect()  # the first is larger
        self.calls = self.trainer.simulator.steps = 0

    def __call__(self) -> None:
        self.trainer.collect()
        self.calls += 1

    @property
    def steps_per_call(self) -> float:
        return self.trainer.simulator.steps / self.calls


def results() -> Iterator[Result]:
    yield point_robot()
    yield from map(locomotion, BARE)
    for task in ("point_robot", "cheetah"):
        trainer = Collection(task, "paper", initial_steps=1, capacity=1000).trainer
        yield over_floor(f"PEARL update, `paper` budget, {task}", trainer.update)


def point_robot() -> Result:
    collection = Collection("point_robot")
    agent, robot = collection.trainer.method, task_of(collection.cell).environment()
    assert isinstance(agent, SAC)
    no_context = Transitions(torch.zeros(1, 0, agent.spaces.transition), agent.spaces)

    @torch.no_grad()
    def episode() -> None:
        policy, (state, _) = agent.posterior_sampling(no_context), robot.reset()
        for _ in range(agent.spaces.horizon):
            action = policy(torch.from_numpy(state).float().view(1, 1, -1))
            state, *_ = robot.step(action.numpy()[0, 0])

    ours, one = side_by_side(collection, episode)
    ours, theirs = ours / collection.steps_per_call, one / agent.spaces.horizon
    return faster("Point-robot step, collected", ours, "one episode at a time", theirs, 10)


def locomotion(task: str) -> Result:
    """Time collection on a MuJoCo body against gymnasium alone.

    Gymnasium gets random actions like an untrained policy's, so that it meets such contacts.
    """
    collection, bare = Collection(task), gymnasium.make(BARE[task])
    most: Any = bare.action_space.high  # type: ignore[attr-defined]
    actions = most * np.tanh(np.random.default_rng(0).normal(size=(BARE_STEPS, len(most))))

    def steps() -> None:
        bare.reset()
        for action in actions:
            if bare.step(action)[2]:
                bare.reset()

    ours, theirs = side_by_side(collection, steps)
    ours, theirs = ours / collection.steps_per_call, theirs / BARE_STEPS
    return Result(
        f"{task.title()} step, collected",
        duration(ours),
        f"gymnasium without a policy, {duration(theirs)}",
        f"{theirs / ours:.0%} of its speed",
        "70%",
    )
