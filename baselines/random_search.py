"""A control that believes the same everywhere, so that a search guided by it is random."""

from torch import Tensor
from torch.distributions import Distribution, Independent, Normal

from benchmark.contracts import Method, Points


class RandomSearch(Method):
    label = "Random search"

    def predict(self, context: Points, x: Tensor) -> Distribution:
        return Independent(Normal(x.new_zeros(*x.shape[:2], context.y.shape[-1]), 1), 1)
