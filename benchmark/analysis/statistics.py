"""Statistics across seeds."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import stats

LEVEL = 0.05


def describe(values: pd.Series) -> dict[str, float]:
    """Mean, sd and Student-t 95% interval of one value per seed, counting diverged seeds apart.

    With 4 or 5 seeds, a bootstrap interval would cover the true mean only about 80% of the time.
    """
    finite = values[np.isfinite(values)]
    mean, sd, count = finite.mean(), finite.std(), len(finite)
    margin = stats.t.ppf(1 - LEVEL / 2, count - 1) * sd / np.sqrt(count) if count > 1 else np.nan
    return {
        "mean": mean,
        "sd": sd,
        "ci_low": mean - margin,
        "ci_high": mean + margin,
        "seeds": count,
        "diverged": len(values) - count,
    }


def significant_winner(scores: pd.DataFrame, best: Literal["lowest", "highest"]) -> Any:
    """The column of scores (seeds, methods) that beats each other one in a paired t-test, if any.

    A winner must pass every comparison, so the tests need no correction for their number. Where
    a seed has diverged, no test is possible and there is no winner.
    """
    if min(scores.shape) < 2 or not np.isfinite(scores).all(axis=None):
        return None
    losses = scores if best == "lowest" else -scores
    leader = losses.mean().idxmin()
    leads = losses.drop(columns=[leader]).sub(losses[leader], axis="index")
    return leader if all(describe(leads[rival])["ci_low"] > 0 for rival in leads) else None
