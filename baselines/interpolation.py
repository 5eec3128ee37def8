"""Straight lines between a task's own points along the first input, and its last value beyond them.

The variance is a + b·dᵖ at a distance d from the context, fitted to the training tasks.
"""

import torch
from torch import Tensor, nn
from torch.distributions import Distribution, Independent, Normal
from torch.optim import Optimizer

from benchmark.contracts import Batch, Method, MethodSettings, Points, Shapes

MIN_VARIANCE = 1e-13  # for an output that is constant within tasks
FITTED_TASKS = 256
POWERS = torch.tensor([0.5, 1, 1.5, 2, 3])
RATIOS = torch.logspace(-3, 4, 29)  # of b·dᵖ to a, at the mean distance


class Interpolation(Method):
    label = "Interpolation"
    is_fitted_at_once = True

    def __init__(self, settings: MethodSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        # a, b and p of each output, between points and beyond them
        self.spread = nn.Parameter(torch.ones(2, 3, shapes.y), requires_grad=False)

    def update(self, batch: Batch, optimizer: Optimizer) -> Tensor:
        """Hide each task's points in several ways, and fit the spread to the errors there."""
        points = batch.target[:FITTED_TASKS]
        x, lots = (
            points.x[..., 0],
            torch.rand(points.mask.shape, generator=self.noise, device=points.x.device),
        )
        is_early = x <= points.mean(x).unsqueeze(-1)
        found = []
        for is_seen in (lots < 0.25, lots < 0.5, lots > 0.25, is_early, ~is_early):
            context = points.masked(is_seen)
            mean, distance, is_beyond = interpolated(context, points.x)
            is_scored = (points.mask > 0) & ~is_seen & context.mask.any(dim=1, keepdim=True)
            found.append([each[is_scored] for each in (points.y - mean, distance, is_beyond)])
        errors, distance, is_beyond = map(torch.cat, zip(*found, strict=True))
        for side, is_here in enumerate([~is_beyond, is_beyond]):
            for output in range(errors.shape[1] if is_here.any() else 0):
                self.spread[side, :, output] = likeliest(errors[is_here, output], distance[is_here])
        return self.spread.mean()

    def predict(self, context: Points, x: Tensor) -> Distribution:
        mean, distance, is_beyond = interpolated(context, x)
        a, b, p = self.spread[is_beyond.long()].unbind(dim=-2)
        sd = (a + b * distance.unsqueeze(-1) ** p + MIN_VARIANCE).sqrt()
        return Independent(Normal(mean, sd, validate_args=False), 1)


def interpolated(context: Points, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The line's value at x, the distance from the context, and whether x lies beyond it."""
    ahead = x[..., :1] - context.x[..., 0].unsqueeze(1)
    gaps, values = [], []
    for signed in (ahead, -ahead):
        on_side = signed.where((signed >= 0) & (context.mask.unsqueeze(1) > 0), torch.inf)
        gaps.append(gap := on_side.amin(dim=-1, keepdim=True))
        nearest = ((on_side == gap) & gap.isfinite()).to(context.y.dtype)  # ties are averaged
        values.append(nearest @ context.y / nearest.sum(dim=-1, keepdim=True).clamp(min=1))
    left, right = (1 / gap.clamp(min=1e-12) for gap in gaps)
    mean = (left * values[0] + right * values[1]) / (left + right)
    return mean, 1 / (left + right)[..., 0], (left * right == 0)[..., 0]


def likeliest(errors: Tensor, distance: Tensor) -> Tensor:
    """The likeliest a, b and p for Gaussian errors, on a grid. Given the others, a is exact."""
    power, ratio = torch.cartesian_prod(POWERS, RATIOS).to(errors.device).double().T
    ratio = ratio / distance.mean().double() ** power
    shape = 1 + ratio * distance.unsqueeze(-1) ** power
    a = (errors.square().unsqueeze(-1) / shape).mean(dim=0)
    best = (a.log() + shape.log().mean(dim=0)).argmin()
    return torch.stack([a[best], a[best] * ratio[best], power[best]])
