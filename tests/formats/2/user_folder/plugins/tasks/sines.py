"""Sine waves of random amplitude and phase."""

from collections.abc import Callable, Iterator

import torch
from torch import Generator

from benchmark.contracts import Batch, Evaluation, Points, Shapes, Task
from benchmark.tasks._waves.shape import wave


class Sines(Task):
    shapes = Shapes(x=1, y=1)
    scores_context = False

    def waves(self, count: int, generator: Generator) -> Points:
        amplitude, phase = torch.rand(2, count, 1, 1, generator=generator, device=generator.device)
        x = 6 * torch.rand(count, 30, 1, generator=generator, device=generator.device)
        return Points.of(x, amplitude * wave(x + 3 * phase))

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        size = self.settings.batch_size
        return lambda: Batch.split(self.waves(size, generator), (3, 20), generator)

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        yield Evaluation(self.waves(200, generator), context_size=10)
