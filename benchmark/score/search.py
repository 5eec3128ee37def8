"""Bayesian optimisation on a grid, with a trained method as the surrogate."""

import math

import torch
from torch import Tensor
from torch.distributions import Distribution

from benchmark.contracts import Objectives, Points
from benchmark.score.predicting import Predictor


def regrets(predictor: Predictor, objectives: Objectives) -> Tensor | None:
    """The lowest value found, less the grid's lowest, after each step: (tasks, steps + 1).

    A point estimate cannot weigh a risk, so it has none.
    """
    parts = []
    for tasks in predictor.chunks(objectives.points):
        if (found := search(predictor, objectives.points[tasks], objectives.steps)) is None:
            return None
        parts.append(found)
    lowest = objectives.points.y[..., 0].amin(dim=1, keepdim=True)
    return torch.cat(parts).cummin(dim=1).values - lowest


def search(predictor: Predictor, grid: Points, steps: int) -> Tensor | None:
    """The values that are tried: the grid's first point, and then each of greatest promise."""
    tried = torch.zeros(len(grid.x), 1, 1, dtype=torch.long)
    for _ in range(steps):
        context = Points.of(*(each.take_along_dim(tried, dim=1) for each in (grid.x, grid.y)))
        prediction = predictor.predict(context, grid.x)
        if not isinstance(prediction, Distribution):
            return None
        mean, sd = (each[..., :1].cpu().double() for each in (prediction.mean, prediction.stddev))
        promise = expected_improvement(mean, sd, best=context.y[..., :1].amin(dim=1, keepdim=True))
        choice = promise.scatter(1, tried, -torch.inf).argmax(dim=1, keepdim=True)
        tried = torch.cat([tried, choice], dim=1)
    return grid.y[..., :1].take_along_dim(tried, dim=1).squeeze(-1)


def expected_improvement(mean: Tensor, sd: Tensor, best: Tensor) -> Tensor:
    """E max(best − Y, 0) for a Gaussian Y (Jones, Schonlau and Welch, 1998)."""
    z = (best - mean) / sd
    chance = (-z / math.sqrt(2)).erfc() / 2  # which keeps its digits far out in the tail
    return sd * (z * chance + (-z.square() / 2).exp() / math.sqrt(2 * math.pi))
