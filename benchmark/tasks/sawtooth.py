"""Sawtooth waves in 1-D, of random frequency, direction and phase. No GP describes them."""

from torch import Generator, Tensor

from benchmark.contracts import Shapes
from benchmark.tasks._synthetic import Synthetic

FREQUENCIES = (2.0, 4.0)


class Sawtooth(Synthetic):
    shapes = Shapes(x=1, y=1)

    def values(self, x: Tensor, generator: Generator) -> Tensor:
        """(ω u x − φ) mod 1, with u = ±1."""
        lot, side, phase = x.new_empty(3, len(x), 1, 1).uniform_(generator=generator)
        frequency = FREQUENCIES[0] + lot * (FREQUENCIES[1] - FREQUENCIES[0])
        return (frequency * (side - 0.5).sign() * x - phase) % 1
