from contextlib import contextmanager

import torch

from benchmark.checks.miniatures import SmallAgent
from benchmark.config import catalog
from benchmark.tasks.point_robot import PointRobot, PointRobotSettings


def trainer_of(name, task=None, seed=0, **settings):
    """A small agent, by default on short generated episodes."""
    return SmallAgent(catalog.class_in(catalog.AGENTS, name), settings).trainer(task, seed)


class FixedGoals(PointRobot):
    """The point robot, with the same few goals in training and in testing."""

    def __init__(self, goals, **settings):
        sizes = {"training_tasks": len(goals), "test_tasks": len(goals)}
        super().__init__(PointRobotSettings(**sizes | settings))
        self.goals = torch.tensor(goals)

    def tasks(self, split, count, generator):
        return self.goals


@contextmanager
def default_dtype(dtype):
    before = torch.get_default_dtype()
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(before)
