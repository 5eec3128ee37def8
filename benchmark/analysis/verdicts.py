"""What the records say of each claim."""

import math
from typing import Any

import numpy as np
import pandas as pd

from benchmark.analysis.statistics import interval
from benchmark.config.claims import Claim, Place, Rival
from benchmark.config.experiments import Experiment
from benchmark.errors import UserError

HOLDS, CONTRADICTED, INCONCLUSIVE, NOT_RUN = VERDICTS = (
    "holds",
    "contradicted",
    "inconclusive",
    "not run",
)


def verdict_on(claim: Claim, scores: pd.DataFrame, spec: Experiment) -> dict[str, Any]:
    """The verdict on a claim, with the effect of its least favourable comparison."""
    comparisons = list(claim.comparisons())
    effects = []
    for own, rival in comparisons:
        ours = by_seed(own, scores, spec)
        theirs = by_seed(rival, scores, spec) if isinstance(rival, dict) else rival
        for place, found in ((own, ours), (rival, theirs)):
            if isinstance(found, pd.Series) and found.empty:
                return {"verdict": NOT_RUN, "seeds": 0, "note": f"No scores of {named(place)}."}
        is_share = claim.relation == "close_to" and not claim.margin_is_absolute
        effects.append((ours - theirs) / (abs(theirs) if is_share else 1))
    by_comparison = np.column_stack(effects)
    verdict, weakest, (effect, low, high) = judged(by_comparison, *claimed_range(claim))
    finite = int(np.isfinite(by_comparison).all(axis=1).sum())
    return {
        "verdict": verdict,
        "effect": effect,
        "ci_low": low,
        "ci_high": high,
        "seeds": finite,
        "comparison": worded(*comparisons[weakest], claim),
        "comparisons": len(comparisons),
        "note": "A seed diverged." if finite < len(by_comparison) else "",
    }


def claimed_range(claim: Claim) -> tuple[float, float]:
    """Where the claim says that each effect lies."""
    return {
        "below": (-math.inf, 0.0),
        "above": (0.0, math.inf),
        "close_to": (-claim.margin, claim.margin),
    }[claim.relation]


def judged(
    effects: np.ndarray, least: float, most: float
) -> tuple[str, int, tuple[float, float, float]]:
    """The verdict on effects (seeds, comparisons), the deciding comparison, and its interval.

    The intervals hold together with 95% confidence, by Bonferroni's correction. So the chance of
    any false verdict is at most 5%.
    """
    mean, low, high = interval(effects, comparisons=effects.shape[1])
    inside = np.minimum(low - least, most - high)  # positive if the interval is wholly inside
    outside = np.maximum(least - high, low - most)
    if not np.isfinite(low).all():  # one seed, or a diverged one
        verdict, deciding = INCONCLUSIVE, 0
    elif (outside > 0).any():
        verdict, deciding = CONTRADICTED, int(outside.argmax())
    else:
        verdict, deciding = HOLDS if (inside > 0).all() else INCONCLUSIVE, int(inside.argmin())
    return verdict, deciding, (mean[deciding], low[deciding], high[deciding])


def by_seed(place: Place, scores: pd.DataFrame, spec: Experiment) -> pd.Series:
    """The score of each seed at a place. Unless that names a step, it is the last."""
    rows = scores[scores.method == place["method"]]
    if (rows.variant == "").all():  # a method without variants stands beside each of them
        place = place | {"variant": ""}
    for condition, value in place.items():
        rows = rows[rows[condition] == value]
    if "step" in rows:
        rows = rows[rows.step == rows.step.max()]
    if rows.seed.duplicated().any():
        raise UserError(f"In {spec.title}, a claim must say more of {named(place)}.")
    return rows.set_index("seed").value.astype(float)


def named(place: Rival) -> str:
    if not isinstance(place, dict):
        return f"{place:g}"
    bare = ("method", "metric", "variant")
    return ", ".join(f"{v}" if k in bare else f"{k} {v}" for k, v in place.items() if v != "")


def worded(own: Place, rival: Rival, claim: Claim) -> str:
    if isinstance(rival, dict):
        rival = {name: value for name, value in rival.items() if value != own.get(name)}
    difference = f"({named(own)}) minus ({named(rival)})"
    if claim.relation != "close_to":
        return f"{difference}; claimed {claim.relation} 0"
    share = "" if claim.margin_is_absolute else ", as a share of the latter"
    return f"{difference}{share}; claimed within ±{claim.margin:g}"
