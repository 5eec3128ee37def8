"""A model's belief about one task's y at some inputs."""

import numbers
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Distribution

from benchmark.contracts import Points
from benchmark.errors import UserError
from benchmark.models.inputs import Array, as_batch, as_rows, as_tasks, finite
from benchmark.score import marginals
from benchmark.score.batching import concatenated
from benchmark.train.process import plain_torch
from benchmark.train.seeding import global_stream

if TYPE_CHECKING:
    from benchmark.models.model import Model

MAX_SAMPLED = 10_000_000  # samples × points
SAMPLED_TOGETHER = 64
FEWEST_IN_TURN = 16


@dataclass(frozen=True)
class Question:
    """What a model was asked. Several contexts stand for the equal mixture of their answers."""

    model: "Model"
    contexts: Points
    x: Tensor

    def densities(self) -> Iterator[Distribution]:
        for prediction in self.model.predictions(self.contexts, self.x):
            assert isinstance(prediction, Distribution)
            yield prediction


@dataclass(frozen=True)
class Forecast:
    mean: Array
    """(points, y)"""
    sd: Array | None
    """The same, or None for a method that gives only a point estimate."""
    _question: Question | None = field(default=None, repr=False, compare=False)

    def quantile(self, level: Any) -> Array:
        """The value (points, y) that each output stays below with this chance.

        Several levels give (levels, points, y).
        """
        if np.ndim(level):
            return np.stack([self.quantile(each) for each in level])
        if not 0 < (level := float(level)) < 1:
            raise UserError(f"A quantile's level must lie between 0 and 1, and is {level:g}.")
        question = self._with_a_density()
        try:
            with plain_torch():
                parts = [
                    marginals.quantile_of_mixture(each, level) for each in question.densities()
                ]
        except NotImplementedError as error:
            raise UserError("PyTorch has no CDF for this method's distribution.") from error
        return torch.cat(parts).numpy()

    def log_prob(self, y: Any) -> Array:
        """ln p(y) of each point on its own, all its outputs together: (points,)."""
        question, (points, width) = self._with_a_density(), self.mean.shape
        given = finite("y", as_rows("y", y, width, most=points))
        if len(given) != points:
            raise UserError(f"y has {len(given):,} points, and the forecast has {points:,}.")
        found = []
        with plain_torch():
            left = as_batch(given)[0]
            for density in question.densities():
                here, left = left.tensor_split([density.mean.shape[1]])
                found.append(marginals.log_prob_of_mixture(density, here))
        return torch.cat(found).numpy()

    def sample(self, count: int = 1, seed: int | None = None) -> Array:
        """Draws of y at all points together, noise included: (count, points, y)."""
        question, most = self._with_a_density(), MAX_SAMPLED // len(self.mean)
        if not (isinstance(count, numbers.Integral) and 1 <= count <= most):
            raise UserError(f"count must be a whole number from 1 to {most:,}, and is {count!r}.")
        with plain_torch(), global_stream("sample", secrets.randbits(64) if seed is None else seed):
            chosen = torch.randint(len(question.contexts.x), (count,)).split(SAMPLED_TOGETHER)
            draws = [drawn(question, question.contexts[each]) for each in chosen]
        return torch.cat(draws).double().numpy()

    def _with_a_density(self) -> Question:
        if self.sd is None or self._question is None:
            raise UserError("This forecast is a point estimate, so it has only a mean.")
        return self._question


@dataclass(frozen=True)
class Forecasts(Forecast):
    """Those of a batch of tasks, whose axis comes just before that of the points."""

    parts: tuple[Forecast, ...] = field(default=(), repr=False, compare=False)

    @classmethod
    def of(cls, parts: list[Forecast]) -> "Forecasts":
        sds = [each.sd for each in parts if each.sd is not None]
        means = np.stack([each.mean for each in parts])
        return cls(means, np.stack(sds) if sds else None, parts=tuple(parts))

    def quantile(self, level: Any) -> Array:
        return np.stack([each.quantile(level) for each in self.parts], axis=-3)

    def log_prob(self, y: Any) -> Array:
        pairs = zip(self.parts, as_tasks(y=y, forecast=self.mean), strict=True)
        return np.stack([each.log_prob(own) for each, (own, _) in pairs])

    def sample(self, count: int = 1, seed: int | None = None) -> Array:
        seeds = np.random.SeedSequence(seed).generate_state(len(self.parts)).tolist()
        pairs = zip(self.parts, seeds, strict=True)
        return np.stack([each.sample(count, own) for each, own in pairs], axis=-3)


def drawn(question: Question, contexts: Points) -> Tensor:
    """A function for each context, autoregressively (Bruinsma et al., ICLR 2023).

    Points are drawn in a random order, and each joins the context. Once that is as large as any
    in training, the rest are drawn at once.
    """

    def at(places: Tensor) -> Tensor:
        densities = Question(question.model, contexts, question.x[:, places]).densities()
        return torch.cat([each.sample() for each in densities], dim=1)

    order, parts = torch.randperm(question.x.shape[1]), []
    room = question.model.largest_context - int(contexts.mask.sum(dim=1).min())
    in_turn, rest = order.tensor_split([max(room, FEWEST_IN_TURN)])
    for place in in_turn.split(1):
        parts.append(y := at(place))
        new = Points.of(question.x[:, place].expand(len(y), -1, -1), y)
        contexts = concatenated([contexts, new], dim=1)
    return torch.cat(parts + ([at(rest)] if len(rest) else []), dim=1)[:, order.argsort()]
