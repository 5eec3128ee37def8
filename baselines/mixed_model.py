"""A linear mixed model (Laird and Ware, Biometrics 1982), fitted by REML.

Each output is linear in all inputs. Each task has its own intercept, and slope on the first input.
"""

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
MIN_NOISE = 1e-11  # keeps the Cholesky factor sound if the lines fit exactly
REACH = 13  # of the search: the random effects' sds are at most sinh(13) times the noise's


class MixedModel(Method):
    label = "Mixed model"
    is_fitted_at_once = True

    def __init__(self, settings: MethodSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.fixed = nn.Parameter(torch.zeros(shapes.y, 1 + shapes.x))
        self.covariance = nn.Parameter(torch.eye(RANDOM_EFFECTS).repeat(shapes.y, 1, 1))
        self.noise_variance = nn.Parameter(torch.ones(shapes.y))
        self.double().requires_grad_(False)

    def update(self, batch: Batch, optimizer: Optimizer) -> Tensor:
        points = batch.target.to(torch.device("cpu"))
        design = with_intercept(points.x) * points.mask.unsqueeze(-1)
        for output, y in enumerate(points.y.double().unbind(-1)):
            estimates = fitted((y * points.mask).numpy(), design.numpy())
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


def fitted(y: Array, design: Array) -> tuple[Array, Array, float]:
    """The fixed effects, the random effects' covariance, and the noise's variance.

    y is (tasks, points), and padding is zero. As in lme4 (Bates et al., JSS 2015), the search is
    over a Cholesky factor of that covariance, where a variance of zero is an ordinary point.
    """
    from scipy.optimize import minimize  # slow to import

    # Inputs may be collinear, as the levels of a category are with the intercept.
    _, sizes, directions = np.linalg.svd(design.reshape(-1, design.shape[-1]), full_matrices=False)
    basis = directions[sizes > 1e-6 * sizes[0]].T
    z, xy = design[..., :RANDOM_EFFECTS], np.dstack([design @ basis, y])
    zz, za, aa = z.swapaxes(1, 2) @ z, z.swapaxes(1, 2) @ xy, np.einsum("tpi,tpj->ij", xy, xy)
    freedom = max(design[..., 0].sum() - basis.shape[1], 1)

    def profiled(angles: Array) -> tuple[float, Array, Array, float]:
        """−2 ln of the restricted likelihood, at the best fixed effects and noise; and those."""
        factor = np.sinh(np.insert(angles, 1, 0)).reshape(2, 2)
        inner, cross = np.eye(RANDOM_EFFECTS) + factor.T @ zz @ factor, factor.T @ za
        products = aa - np.einsum("tki,tkj->ij", cross, np.linalg.solve(inner, cross))
        fixed = np.linalg.lstsq(products[:-1, :-1], products[:-1, -1], rcond=None)[0]
        noise = max((products[-1, -1] - fixed @ products[:-1, -1]) / freedom, MIN_NOISE)
        volume = np.linalg.slogdet(inner)[1].sum() + np.linalg.slogdet(products[:-1, :-1])[1]
        return volume + freedom * np.log(noise), basis @ fixed, noise * factor @ factor.T, noise

    searches = [
        minimize(
            lambda at: profiled(at)[0], start, method="Nelder-Mead", bounds=[(-REACH, REACH)] * 3
        )
        for start in ([1, 0.3, 1], [6, -0.3, 0.3], [6, 1, 6])
    ]
    return profiled(min(searches, key=lambda search: search.fun).x)[1:]
