"""An independent Gaussian process for each output, with trainable hyperparameters."""

import math
from typing import Any, Literal

import torch
from gpytorch import kernels
from gpytorch.constraints import Positive
from linear_operator import to_dense
from pydantic import Field
from torch import Tensor, nn
from torch.distributions import Normal

from baselines.blocks.posteriors import exact_posterior, sparse_posterior
from benchmark.contracts import MethodSettings, Points, Shapes

MIN_NOISE_SD = 1e-3  # keeps the Cholesky factor sound when inputs repeat
POLYNOMIAL_DEGREE = 3


class GPSettings(MethodSettings):
    kernel: Literal["rbf", "matern", "rational_quadratic", "periodic", "linear", "polynomial"] = (
        "rbf"
    )
    """The GP's kernel. Matérn is of order 5/2, and the polynomial of degree 3."""
    length_scale: float = Field(0.4, gt=0)
    """The kernel's initial length scale, if it has one. Its other values start at 1."""
    noise_sd: float = Field(0.1, gt=MIN_NOISE_SD)
    """The GP's initial noise level."""
    train_gp: bool = True
    """If false, the GP keeps its initial hyperparameters."""
    sparse: bool = False
    """Whether the GP sees the context through inducing points."""
    inducing_points: int = Field(16, ge=1, le=4096)
    """How many. Their places are trained."""
    inducing_range: tuple[float, float] = (-2.0, 2.0)
    """The range of each input over which they are spread at first."""


def make_kernel(settings: GPSettings, outputs: int) -> kernels.Kernel:
    """A kernel for each output. Its values are trained as logarithms, which start at 0."""

    def trained(*names: str) -> dict[str, Any]:
        constraints = {f"{name}_constraint": Positive(torch.exp, torch.log) for name in names}
        return {"batch_shape": torch.Size([outputs, 1]), **constraints}

    match settings.kernel:
        case "rbf":
            shape = kernels.RBFKernel(**trained("lengthscale"))
        case "matern":
            shape = kernels.MaternKernel(nu=2.5, **trained("lengthscale"))
        case "rational_quadratic":
            shape = kernels.RQKernel(**trained("lengthscale", "alpha"))
        case "periodic":
            shape = kernels.PeriodicKernel(**trained("lengthscale", "period_length"))
        case "linear":
            return kernels.LinearKernel(**trained("variance"))
        case "polynomial":
            shape = kernels.PolynomialKernel(POLYNOMIAL_DEGREE, **trained("offset"))
    if shape.has_lengthscale:
        shape.lengthscale = settings.length_scale
    return kernels.ScaleKernel(shape, **trained("outputscale"))


class GaussianProcess(nn.Module):
    """It computes in float64, on tensors that begin (outputs, tasks)."""

    def __init__(self, settings: GPSettings, shapes: Shapes) -> None:
        super().__init__()
        self.outputs = shapes.y
        self.kernel = make_kernel(settings, shapes.y)
        start = math.log(settings.noise_sd - MIN_NOISE_SD)
        self.log_noise_sd = nn.Parameter(torch.full((shapes.y, 1, 1), start))
        self.inducing = None
        if settings.sparse:
            (low, high), count = settings.inducing_range, settings.inducing_points
            spread = torch.quasirandom.SobolEngine(shapes.x).draw(count) + 0.5 / count
            self.inducing = nn.Parameter(low + (high - low) * spread)
        self.double().requires_grad_(settings.train_gp)

    @property
    def noise(self) -> Tensor:
        """The variance (outputs, 1, 1)."""
        return (MIN_NOISE_SD + self.log_noise_sd.exp()).square()

    def forward(self, context: Points, x: Tensor) -> Normal:
        """The predictive distribution (tasks, points, y), noise included."""
        c, t = self.per_output(context.x), self.per_output(x)
        observed = (self.noise, context.y.double().movedim(-1, 0), context.mask.double())
        k_tt = self.covariance(t, t, diag=True)
        if self.inducing is None:
            k_cc, k_ct = self.covariance(c, c), self.covariance(c, t)
            mean, variance = exact_posterior(k_cc, k_ct, k_tt, *observed)
        else:
            u = self.per_output(self.inducing.expand(len(x), -1, -1))
            k_uu, k_uc, k_ut = (self.covariance(u, other) for other in (u, c, t))
            mean, variance = sparse_posterior(k_uu, k_uc, k_ut, k_tt, *observed)
        mean, variance = (values.movedim(0, -1).to(x.dtype) for values in (mean, variance))
        return Normal(mean, variance.sqrt(), validate_args=False)

    def per_output(self, x: Tensor) -> Tensor:
        return x.double().expand(self.outputs, -1, -1, -1)

    def covariance(self, left: Tensor, right: Tensor, diag: bool = False) -> Tensor:
        return to_dense(self.kernel.forward(left, right, diag=diag))
