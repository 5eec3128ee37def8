"""MuJoCo's half cheetah, running in a direction that changes during an episode."""

from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

import torch
from torch import Generator, Tensor

from benchmark.tasks._locomotion import LocomotionTask

if TYPE_CHECKING:
    from gymnasium import Env

# The authors' sequences. Validation takes those of training, with other switch times.
TRAINING = [(-1, 1), (-1, 1, -1), (1, -1, 1), (1, 1, -1), (-1, -1, 1), (-1, 1, 1)]
TEST = [(1, -1), (1, -1, -1)]


class Cheetah(LocomotionTask):
    state_size, action_size = 20, 6
    fields = ("start", "direction")

    def tasks(self, split: str, count: int, generator: Generator) -> Tensor:
        sequences = islice(cycle(TEST if split == "test" else TRAINING), count)
        aims = [torch.tensor(directions).unsqueeze(1) for directions in sequences]
        return torch.stack([self.schedule(of_task, generator) for of_task in aims])

    def environment(self) -> "Env[Any, Any]":
        from benchmark.tasks.environments.locomotion import CheetahEnv

        return CheetahEnv(self.settings.horizon, self.settings.shows_aim)
