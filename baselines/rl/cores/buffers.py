"""Replay buffers for all training tasks, in one preallocated tensor."""

import torch
from torch import Generator, Tensor, nn

from benchmark.rl_contracts import Spaces, Transitions


class Buffers(nn.Module):
    """A ring of transitions for each task. As a module, it is saved and moved with its agent."""

    rows: Tensor
    written: Tensor

    def __init__(self, spaces: Spaces, capacity: int) -> None:
        super().__init__()
        self.spaces, self.capacity = spaces, capacity
        tasks = spaces.training_tasks
        self.register_buffer("rows", torch.zeros(tasks, capacity, spaces.transition))
        self.register_buffer("written", torch.zeros(tasks, dtype=torch.long))

    def clear(self, tasks: Tensor) -> None:
        self.written[tasks] = 0

    def add(self, tasks: Tensor, episodes: Transitions) -> None:
        """Store one episode (tasks, steps) for each of these tasks, which may repeat."""
        real = episodes.mask.bool()
        lengths = real.sum(dim=1)
        earlier_of_same_task = (tasks.unsqueeze(1) == tasks).tril(-1)
        first = self.written[tasks] + (earlier_of_same_task * lengths).sum(dim=1)
        episode, step = real.nonzero().T
        self.rows[tasks[episode], (first[episode] + step) % self.capacity] = episodes.rows[real]
        self.written.index_add_(0, tasks, lengths)

    def sample(self, tasks: Tensor, count: int, noise: Generator) -> Transitions:
        """Draw (tasks, count) transitions, with replacement."""
        held = self.written[tasks].clamp(max=self.capacity).unsqueeze(1)
        draws = torch.randint(2**62, (len(tasks), count), generator=noise, device=tasks.device)
        return Transitions(self.rows[tasks.unsqueeze(1), draws % held], self.spaces)
