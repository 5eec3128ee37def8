"""Statistics across seeds."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit  # Student's t; scipy.stats is slow to import

LEVEL = 0.05
POWER = 0.8
ROUNDING = 1e-4  # the share of a score by which libraries may differ


def describe(values: pd.Series) -> dict[str, float]:
    """Mean, sd and Student-t 95% interval of one value per seed, counting diverged seeds apart.

    With 4 or 5 seeds, a bootstrap interval would cover the true mean only about 80% of the time.
    """
    finite = values[np.isfinite(values)]
    count = len(finite)
    mean, low, high = interval(finite.to_numpy(float))
    return {
        "mean": float(mean),
        "sd": finite.std(),
        "ci_low": float(low),
        "ci_high": float(high),
        "seeds": count,
        "diverged": len(values) - count,
    }


def interval(
    values: np.ndarray, comparisons: int = 1, planned: int | None = None
) -> tuple[Any, Any, Any]:
    """The mean over the first axis, and its Student-t interval, widened for several comparisons.

    With a `planned` number of seeds, it is the range within which each end of their interval
    would stay four times in five, if this mean and sd were the true ones.
    """
    count = len(values)
    unknown = np.full(values.shape[1:], np.nan)
    with np.errstate(invalid="ignore"):
        mean = values.mean(axis=0) if count else unknown
        if count < 2:
            return mean, unknown, unknown
        seeds = planned or count
        errors = stdtrit(seeds - 1, 1 - LEVEL / 2 / comparisons)
        errors += stdtrit(seeds - 1, POWER) if planned else 0
        margin = errors * values.std(axis=0, ddof=1) / np.sqrt(seeds)
        return mean, mean - margin, mean + margin


def chance_of_difference(first: pd.Series, second: pd.Series) -> float:
    """The p-value of two sets of seeds having one mean, with their variance pooled.

    It allows for rounding, since an oracle's seeds do not vary. A diverged seed in the first set
    is a difference, unless the second has one too.
    """
    finite = [values[np.isfinite(values)] for values in (first, second)]
    if len(finite[0]) < len(first) and len(finite[1]) == len(second):
        return 0.0
    if min(map(len, finite)) == 0:
        return float(len(finite[1]) < len(second))
    freedom = max(sum(map(len, finite)) - 2, 1)
    variance = sum(((values - values.mean()) ** 2).sum() for values in finite) / freedom
    error = np.sqrt(variance * sum(1 / len(values) for values in finite))
    rounding = ROUNDING * abs(finite[1].mean()) + 1e-12
    return 2 * stdtr(freedom, -abs(finite[0].mean() - finite[1].mean()) / max(error, rounding))


def difference(first: pd.Series, second: pd.Series | float) -> pd.Series:
    """The first score less the second, by seed. It is 0 if they agree to rounding in every seed.

    Methods that have learnt the same thing can differ steadily in the sixth digit, and a paired
    test would find that significant.
    """
    found = first - second
    beyond_rounding = found.abs() - ROUNDING * abs(second)
    return found if (beyond_rounding > 0).any() else found.mask(np.isfinite(found), 0.0)


def beats(first: pd.Series, second: pd.Series) -> bool:
    """Whether the first is higher in a paired t-test, on the seeds that both have."""
    return describe(difference(first, second))["ci_low"] > 0


def significant_winner(scores: pd.DataFrame, best: Literal["lowest", "highest"]) -> Any:
    """The column of scores (seeds, methods) that beats each other one in a paired t-test, if any.

    A winner must pass every comparison, so the tests need no correction for their number. Where
    a seed has diverged, no test is possible and there is no winner.
    """
    if min(scores.shape) < 2 or not np.isfinite(scores).all(axis=None):
        return None
    gains = scores if best == "highest" else -scores
    leader = gains.mean().idxmax()
    rivals = (rival for rival in gains if rival != leader)
    return leader if all(beats(gains[leader], gains[rival]) for rival in rivals) else None
