"""Small copies of a contestant, and data to try them on."""

from dataclasses import dataclass, field
from typing import Any

import torch

from benchmark.checks.generated import Drifting, Functions
from benchmark.config import catalog
from benchmark.contracts import Batch, Method, Points, Shapes
from benchmark.rl_contracts import RLTask, Spaces, Transitions
from benchmark.train.rl import RLTrainer
from benchmark.train.seeding import generator, global_stream
from benchmark.train.supervised import Trainer

SHAPES = Shapes(x=3, y=2)
SIZES = ("width", "encoder_width", "latent_size", "token_size", "channels", "pair_width")
SMALL = {"heads": 2, "layers": 2, "levels": 2, "points_per_unit": 8, "extent": 5}

SPACES = Spaces(state=3, action=2, horizon=8, training_tasks=4)
SMALL_AGENT = {
    **dict.fromkeys(["width", "encoder_width", "gate_width"], 16),
    **dict.fromkeys(["initial_steps", "prior_steps", "posterior_steps", "extra_steps"], 10),
    **{"updates": 2, "episodes": 3, "capacity": 500, "context_size": 6, "transitions_per_task": 8},
}


@dataclass(frozen=True)
class Miniature:
    contestant: Any
    """The class of a method or of an agent."""
    changes: dict[str, Any] = field(default_factory=dict)

    def settings(self, small: dict[str, Any]) -> Any:
        model = catalog.settings_class(self.contestant, self.changes.get("expert"))
        known = {name: value for name, value in small.items() if name in model.model_fields}
        return model(**known | self.changes)


class SmallMethod(Miniature):
    @property
    def shapes(self) -> Shapes:
        """The shapes to try: several inputs, unless the method takes only one."""
        return Shapes(x=1, y=2) if self.contestant.objection(Functions(SHAPES)) else SHAPES

    def made(self, shapes: Shapes | None = None) -> Method:
        """The method, in float64."""
        settings = self.settings(SMALL | dict.fromkeys(SIZES, 8))
        with global_stream("test"):
            return reseeded(self.contestant(settings, shapes or self.shapes).double())

    def trainer(self, steps: int = 3, seed: int = 0) -> Trainer:
        settings = self.settings(SMALL | dict.fromkeys(SIZES, 32) | {"lr": 3e-3})
        task = Functions(self.shapes, steps)
        return Trainer(task, self.contestant, settings, ("test", seed))

    def points(self, count: int = 12, seed: int = 0) -> Points:
        return make_points(count=count, seed=seed, inputs=self.shapes.x)


class SmallAgent(Miniature):
    def trainer(self, task: RLTask | None = None, seed: int = 0) -> RLTrainer:
        task = task or Drifting(SPACES)
        return RLTrainer(task, self.contestant, self.settings(SMALL_AGENT), ("test", seed))


def reseeded(method: Method) -> Method:
    method.noise = generator("test", "noise")
    return method


def make_points(tasks: int = 3, count: int = 12, seed: int = 0, inputs: int = SHAPES.x) -> Points:
    values = torch.randn(tasks, count, 5, generator=generator("points", seed), dtype=torch.float64)
    return Points.of(values[..., :inputs], values[..., 3:])


def make_batch(points: Points | None = None, context: int = 5) -> Batch:
    return Batch.split(points or make_points(), (context, context), generator("split"))


def random_transitions(*shape: int, seed: int = 0) -> Transitions:
    rows = torch.randn(*shape, SPACES.transition, generator=generator("transitions", seed))
    made = Transitions(rows, SPACES)
    made.mask.fill_(1)
    made.terminal.fill_(0)
    return made
