"""A linear mixed model (Laird and Ware, Biometrics 1982), fitted by statsmodels with REML.

Each output is linear in all inputs. Each task has its own intercept, and slope on the first input.
"""

import warnings

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.distributions import Distribution
from torch.optim import Optimizer

from baselines.blocks.chains import by_point
from baselines.blocks.posteriors import exact_posterior
from benchmark.contracts import Batch, Method, MethodSettings, Points, Shapes

Array = NDArray[np.float64]

RANDOM_EFFECTS = 2
MIN_NOISE = 1e-6  # keeps the Cholesky factor sound if the lines fit exactly


class MixedModel(Method):
    label = "Mixed model"
    requires = ("statsmodels",)
    is_fitted_at_once = True

    def __init__(self, settings: MethodSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.fixed = nn.Parameter(torch.zeros(shapes.y, 1 + shapes.x))
        self.covariance = nn.Parameter(torch.eye(RANDOM_EFFECTS).repeat(shapes.y, 1, 1))
        self.noise_variance = nn.Parameter(torch.ones(shapes.y))
        self.double().requires_grad_(False)

    def update(self, batch: Batch, optimizer: Optimizer) -> Tensor:
        points, is_real = batch.target, batch.target.mask > 0
        design, tasks = with_intercept(points.x)[is_real].cpu(), is_real.nonzero()[:, 0].cpu()
        for output, y in enumerate(points.y[is_real].double().cpu().T):
            estimates = fitted(y.numpy(), design.numpy(), tasks.numpy())
            for parameter, values in zip(self.parameters(), estimates, strict=True):
                parameter[output] = torch.as_tensor(values)
        return self.noise_variance.mean()

    def predict(self, context: Points, x: Tensor) -> Distribution:
        """Given its estimates, the model is a GP with a linear mean and a linear kernel."""
        seen, asked = with_intercept(context.x), with_intercept(x)
        z_c, z_t = seen[..., :RANDOM_EFFECTS], asked[..., :RANDOM_EFFECTS]
        covariance = self.covariance.unsqueeze(1)
        own, variance = exact_posterior(
            k_cc=z_c @ covariance @ z_c.mT,
            k_ct=z_c @ covariance @ z_t.mT,
            k_tt=(z_t @ covariance * z_t).sum(dim=-1),
            noise=self.noise_variance[:, None, None],
            y=(context.y - seen @ self.fixed.T).movedim(-1, 0),
            mask=context.mask.double(),
        )
        return by_point((asked @ self.fixed.T).movedim(-1, 0) + own, variance.sqrt(), like=x)


def with_intercept(x: Tensor) -> Tensor:
    return nn.functional.pad(x.double(), (1, 0), value=1)


def fitted(y: Array, design: Array, tasks: Array) -> tuple[Array, Array, float]:
    """The fixed effects, the random effects' covariance, and the noise's variance."""
    from statsmodels.regression.mixed_linear_model import MixedLM  # slow to import

    # Inputs may be collinear, as the levels of a category are with the intercept.
    _, sizes, directions = np.linalg.svd(design, full_matrices=False)
    basis = directions[sizes > 1e-6 * sizes[0]].T
    model = MixedLM(y, design @ basis, tasks, exog_re=design[:, :RANDOM_EFFECTS])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of variances at zero, which do a prediction no harm
        result = model.fit(method="powell")  # those with gradients stall at such zeros
    return basis @ result.fe_params, result.cov_re, result.scale + MIN_NOISE
