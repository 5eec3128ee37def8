"""A Gaussian process whose prior is fitted across the training tasks, by marginal likelihood.

A task is a mean function that all share, plus its own offset, slope, smooth part, rough part and
noise. The mean is a GP too: a trend, a curve along the first input, and for each other input an
effect that may change along the first. Its weights are integrated out, as in section 2.7 of
Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006.
"""

import math

import torch
from gpytorch import kernels
from gpytorch.constraints import Positive
from pydantic import Field
from torch import Tensor, nn
from torch.distributions import Distribution
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from torch.optim import Optimizer

from baselines.blocks.chains import by_point
from baselines.blocks.posteriors import JITTER, cholesky, solve
from benchmark.contracts import Batch, Method, MethodSettings, Points, Shapes

KNOTS = 64  # of the shared curve
ENTRIES = 150_000  # of the covariance matrices that the hyperparameters are fitted to
FEWEST_TASKS, ITERATIONS = 16, 60
BOUNDS = (-12, 6)  # of every hyperparameter; all but the pivot are logarithms
START = {"curve": 0.5, "effects": 0.3, "changes": 0.1, "offset": 0.7, "slope": 0.2}
START |= {"smooth": 0.3, "rough": 0.1, "noise": 0.1}
TREND_SD = 3.0


class PooledGPSettings(MethodSettings):
    scale_freedom: float = Field(4.0, gt=0)
    """How many points of a context weigh as much as the prior, in setting a task's own variance."""


class PooledGP(Method):
    settings: PooledGPSettings
    label = "Pooled GP"
    is_fitted_at_once = True

    def __init__(self, settings: PooledGPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.outputs = nn.ModuleList(OneOutput(shapes.x) for _ in range(shapes.y)).double()

    def update(self, batch: Batch, optimizer: Optimizer) -> Tensor:
        return torch.stack([gp.fit(own) for gp, own in self.by_output(batch.target)]).mean()

    def predict(self, context: Points, x: Tensor) -> Distribution:
        """Some tasks are rougher than others, so variances scale as in a Student-t process."""
        found = [gp.posterior(own, x.double()) for gp, own in self.by_output(context)]
        mean, variance, misfit = map(torch.stack, zip(*found, strict=True))
        freedom, count = self.settings.scale_freedom, context.mask.sum(dim=1, keepdim=True)
        return by_point(mean, (variance * (freedom + misfit) / (freedom + count)).sqrt(), like=x)

    def by_output(self, points: Points) -> list[tuple["OneOutput", Points]]:
        x, mask = points.x.double(), points.mask.double()
        own = [Points(x, y, mask) for y in points.y.double().split(1, dim=-1)]
        return list(zip(self.outputs, own, strict=True))  # type: ignore[arg-type]


class OneOutput(nn.Module):
    knots: Tensor
    weights: Tensor
    """The posterior mean of the mean function's weights, whose prior is standard normal."""
    precision_factor: Tensor

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.log_sds = nn.Parameter(torch.tensor(list(START.values())).log())
        self.pivot = nn.Parameter(torch.zeros(()))  # where the slope adds no variance
        self.curve, self.rough, self.smooth = (
            kernels.MaternKernel(
                nu, ard_num_dims=count, lengthscale_constraint=Positive(torch.exp, torch.log)
            )
            for nu, count in ((0.5, 1), (0.5, 1), (2.5, inputs))
        )
        self.register_buffer("knots", torch.linspace(-2, 2, KNOTS).unsqueeze(-1))
        self.register_buffer("weights", torch.zeros(KNOTS + 2 * inputs, 1))
        self.register_buffer("precision_factor", torch.eye(len(self.weights)))

    @property
    def sd(self) -> dict[str, Tensor]:
        return dict(zip(START, self.log_sds.exp(), strict=True))

    def features(self, x: Tensor) -> Tensor:
        """The mean function is these, times its weights. The first are those of the curve."""
        sd, first, others = self.sd, x[..., :1], x[..., 1:]
        factor = cholesky(self.curve.forward(self.knots, self.knots), x.new_full((1,), JITTER))
        values, places = first.unique(return_inverse=True)
        curve = solve(factor, self.curve.forward(self.knots, values.unsqueeze(-1))).T[
            places[..., 0]
        ]
        trend = TREND_SD * nn.functional.pad(first, (1, 0), value=1)
        effects = [sd["effects"] * others, sd["changes"] * others * first]
        return torch.cat([sd["curve"] * curve, trend, *effects], dim=-1)

    def covariance(self, left: Tensor, right: Tensor) -> Tensor:
        """Of a task's departure from the mean function, without the noise."""
        sd, (u, v) = self.sd, (each[..., :1] for each in (left, right))
        line = sd["offset"] ** 2 + sd["slope"] ** 2 * (u - self.pivot) @ (v - self.pivot).mT
        smooth, rough = self.smooth.forward(left, right), self.rough.forward(u, v)
        return line + sd["smooth"] ** 2 * smooth + sd["rough"] ** 2 * rough

    def whitened(self, points: Points) -> tuple[Tensor, Tensor, Tensor]:
        """Each task's Cholesky factor, and its features and y with that covariance removed."""
        rows = points.mask.unsqueeze(-1)
        noise = torch.where(points.mask > 0, self.sd["noise"] ** 2, 1)
        factor = cholesky(self.covariance(points.x, points.x) * rows * rows.mT, plus=noise)
        both = solve(factor, torch.cat([self.features(points.x), points.y], dim=-1) * rows)
        return factor, both[..., :-1], both[..., -1:]

    def marginal(self, parts: list[Points]) -> tuple[Tensor, Tensor, Tensor]:
        """−ln p(y) per point but for a constant, and the weights' mean and precision's factor."""
        gram = projection = misfit = self.pivot.new_zeros(())
        for part in parts:
            factor, features, y = self.whitened(part)
            features, y = features.flatten(0, 1), y.flatten(0, 1)
            gram, projection = gram + features.T @ features, projection + features.T @ y
            misfit = misfit + y.square().sum() / 2 + log_volume(factor)
        factor = cholesky(gram, plus=gram.new_ones(1))
        weights = torch.cholesky_solve(projection, factor)
        loss = misfit + log_volume(factor) - (weights * projection).sum() / 2
        return loss / sum(part.mask.sum() for part in parts), weights, factor

    def fit(self, points: Points) -> Tensor:
        """Choose the hyperparameters on the first tasks, and then the mean function on all."""
        from scipy.optimize import minimize  # slow to import

        first, parameters = points.x[..., 0], list(self.parameters())
        values = first[points.mask > 0].unique()
        self.knots[:, 0] = values[torch.linspace(0, len(values) - 1, KNOTS).round().long()]
        extent = points.mean((first - points.mean(first).unsqueeze(-1)).square()).mean().sqrt()
        for kernel in (self.rough, self.smooth):
            kernel.raw_lengthscale.data[..., 0] = math.log(max(extent.item(), 1e-5))
        count = max(FEWEST_TASKS, ENTRIES // points.slots**2)
        parts = [points[start : start + count] for start in range(0, len(first), count)]

        def loss_and_gradient(vector: object) -> tuple[float, object]:
            vector_to_parameters(first.new_tensor(vector), parameters)
            loss = self.marginal(parts[:1])[0]
            gradient = parameters_to_vector(torch.autograd.grad(loss, parameters))
            return loss.nan_to_num(1e3).item(), gradient.nan_to_num().cpu().numpy()

        start = parameters_to_vector(parameters).detach().cpu().numpy()
        options = {"maxiter": ITERATIONS, "ftol": 1e-6}
        best = minimize(
            loss_and_gradient, start, jac=True, bounds=[BOUNDS] * len(start), options=options
        )
        vector_to_parameters(first.new_tensor(best.x), parameters)
        with torch.no_grad():
            loss, self.weights, self.precision_factor = self.marginal(parts)
        return loss

    def posterior(self, context: Points, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The mean and variance (tasks, points) of a noisy y, and each context's χ² (tasks, 1)."""
        sd, asked = self.sd, self.features(x)
        factor, features, y = self.whitened(context)
        cross = solve(factor, self.covariance(context.x, x) * context.mask.unsqueeze(-1))
        unexplained = asked - cross.mT @ features  # R in Eq. 2.41
        mean = cross.mT @ y + unexplained @ self.weights
        slope = sd["slope"] * (x[..., 0] - self.pivot)
        prior = sd["offset"] ** 2 + slope**2 + sd["smooth"] ** 2 + sd["rough"] ** 2
        of_weights = solve(self.precision_factor, unexplained.mT).square().sum(dim=-2)
        off_the_knots = sd["curve"] ** 2 - asked[..., :KNOTS].square().sum(dim=-1)
        own = prior - cross.square().sum(dim=-2)
        variance = own.relu() + of_weights + off_the_knots.relu() + sd["noise"] ** 2
        return mean[..., 0], variance, (y - features @ self.weights).square().sum(dim=-2)


def log_volume(factor: Tensor) -> Tensor:
    return factor.diagonal(dim1=-2, dim2=-1).log().sum()
