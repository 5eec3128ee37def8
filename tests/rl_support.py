import torch

from benchmark import catalog
from benchmark.rl_contracts import Spaces, Transitions
from benchmark.running.rl.replay import Generated
from benchmark.running.rl.training import RLTrainer
from benchmark.running.seeding import generator
from benchmark.tasks.point_robot import PointRobot, PointRobotSettings

SPACES = Spaces(state=3, action=2, horizon=8, training_tasks=4)
SMALL = {"width": 16, "encoder_width": 16, "gate_width": 16, "updates": 2, "episodes": 3}
SMALL |= dict.fromkeys(["initial_steps", "prior_steps", "posterior_steps", "extra_steps"], 10)
SMALL |= {"capacity": 500, "context_size": 6, "transitions_per_task": 8}


def trainer_of(name, task=None, seed=0, **settings):
    """A small agent, by default on short generated episodes."""
    agent = catalog.class_in(catalog.AGENTS, name)
    model = catalog.settings_class(agent)
    small = {key: value for key, value in SMALL.items() if key in model.model_fields}
    return RLTrainer(task or Generated(SPACES), agent, model(**small | settings), ("test", seed))


def random_transitions(*shape, seed=0):
    rows = torch.randn(*shape, SPACES.transition, generator=generator("transitions", seed))
    made = Transitions(rows, SPACES)
    made.mask.fill_(1)
    made.terminal.fill_(0)
    return made


class FixedGoals(PointRobot):
    """The point robot, with the same few goals in training and in testing."""

    def __init__(self, goals, **settings):
        sizes = {"training_tasks": len(goals), "test_tasks": len(goals)}
        super().__init__(PointRobotSettings(**sizes | settings))
        self.goals = torch.tensor(goals)

    def tasks(self, split, count, generator):
        return self.goals
