"""Choosing among the training tasks."""

import torch
from torch import Generator, Tensor

from benchmark.rl_contracts import Spaces


def draw_tasks(count: int, spaces: Spaces, noise: Generator) -> Tensor:
    """The numbers of this many different tasks, or of all if there are fewer."""
    return torch.rand(spaces.training_tasks, generator=noise, device=noise.device).argsort()[:count]
