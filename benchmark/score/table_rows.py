"""Predicting the rows of a table from other rows of their groups, and scoring those predictions."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import torch
from scipy.special import ndtri
from torch import Tensor
from torch.distributions import Distribution

from benchmark.contracts import Method, Points
from benchmark.score import marginals
from benchmark.score.point_scores import COVERED, as_gaussians, mean_of
from benchmark.tasks.tabular.scalings import Array, Scaling
from benchmark.tasks.tabular.splits import Split, alike_in_size, nearest, side_by_side
from benchmark.train.seeding import testing

SUMMARIES = ["mean", "sd", "q05", "q95"]
LEVELS = (np.arange(99) + 0.5) / 99  # of the quantiles whose pinball losses add up to the CRPS


def predicted(
    method: Method,
    stream: tuple[str, int],
    x: Tensor,
    y: Tensor,
    splits: Iterable[Split],
    most: int,
) -> pd.DataFrame:
    """A row for each `split`, target `row` and `output`, as `calibration` describes them.

    A group's rows must be in the order of their first input.
    """
    parts = [(n, *part) for n, split in enumerate(splits) for part in nearest(split, most)]
    found = [np.zeros((0, 9))]
    for places in alike_in_size(np.array([len(each[1]) + len(each[2]) for each in parts])):
        seen, asked = (side_by_side([parts[place][side] for place in places]) for side in (1, 2))
        context = Points(x[seen], y[seen], (seen >= 0).float())
        numbers = torch.tensor([parts[place][0] for place in places]).unsqueeze(1).expand_as(asked)
        about = torch.stack([numbers, asked, *placed(context, x[asked])], dim=-1)
        for output, values in enumerate(summaries(method, stream, context, x[asked]).unbind(2)):
            columns = torch.cat([about, values, torch.full_like(about[..., :1], output)], dim=-1)
            found.append(columns[asked >= 0].numpy())
    frame = pd.DataFrame(
        np.vstack(found), columns=["split", "row", "side", "distance", *SUMMARIES, "output"]
    )
    return frame.astype(dict.fromkeys(["split", "row", "side", "output"], int))


def placed(context: Points, x: Tensor) -> tuple[Tensor, Tensor]:
    """The side of its context that each x is on, and its distance, along the first input."""
    if not context.slots:
        return x[..., 0].double() * 0, x[..., 0].double() * 0
    ahead = (x[..., :1] - context.x[..., 0].unsqueeze(1)).double()
    is_padding = context.mask.unsqueeze(1) == 0
    is_after, is_before = (((each > 0) | is_padding).all(dim=-1) for each in (ahead, -ahead))
    return is_after.double() - is_before.double(), ahead.abs().masked_fill(
        is_padding, torch.inf
    ).amin(dim=-1)


def summaries(method: Method, stream: tuple[str, int], context: Points, x: Tensor) -> Tensor:
    """(tasks, points, y, SUMMARIES). What a prediction does not give is NaN."""
    with testing(method, stream):
        prediction = method.predict(context.to(method.noise.device), x.to(method.noise.device))
    found = [mean := mean_of(prediction).double()]
    if isinstance(prediction, Distribution):
        found.append(sd := prediction.stddev.double())
        ends = [mean + sd * ndtri(level) for level in (0.05, 0.95)]
        if not (parts := as_gaussians(prediction)) or parts[0].shape[-1] > 1:
            with suppress(NotImplementedError):  # PyTorch lacks the CDFs of some distributions
                ends = [marginals.quantile(prediction, level) for level in (0.05, 0.95)]
        found += ends
    lacking = (0, len(SUMMARIES) - len(found))
    return torch.nn.functional.pad(torch.stack(found, dim=-1), lacking, value=torch.nan).cpu()


def in_units(rows: pd.DataFrame, output: Scaling) -> pd.DataFrame:
    mean, sd = output.moments(rows["mean"].to_numpy(), rows.sd.to_numpy())
    ends = {name: output.restored(rows[name].to_numpy()) for name in ("q05", "q95")}
    return rows.assign(mean=mean, sd=sd, **ends)


def scores_of(rows: pd.DataFrame, y: Array, output: Scaling) -> pd.DataFrame:
    """Each row's scores, in the output's units. All but two are of a standardised Gaussian."""
    shown, mean, sd = in_units(rows, output), rows["mean"].to_numpy(), rows.sd.to_numpy()
    found = {"mse": (shown["mean"] - y) ** 2}
    if np.isnan(sd).all():
        return pd.DataFrame(found)
    surprise, crps = (output.standard(y) - mean) / sd, 0 * y
    for level in LEVELS:
        excess = y - output.restored(mean + sd * ndtri(level))
        crps = crps + 2 * excess * (level - (excess < 0)) / len(LEVELS)
    density = -(surprise**2 + np.log(2 * np.pi * sd**2)) / 2 + output.log_slope(y)
    found |= {"log_likelihood": density, "crps": crps}
    found |= {f"coverage_{k}": np.abs(surprise) <= ndtri(0.5 + k / 200) for k in COVERED}
    return pd.DataFrame(found | {"coverage_90": (shown.q05 <= y) & (y <= shown.q95)}, dtype=float)
