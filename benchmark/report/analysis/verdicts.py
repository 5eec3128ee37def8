"""What the records say of each claim."""

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from benchmark.config.cells import MAX_SEEDS
from benchmark.config.claims import CONTROLS, Claim, Place, Precondition, Rival, expanded
from benchmark.config.experiments import Experiment
from benchmark.errors import UserError
from benchmark.report.analysis.evidence import (
    CONTRADICTED,
    EXCEEDED,
    HOLDS,
    INCONCLUSIVE,
    NOT_RUN,
    NOT_TESTABLE,
    Evidence,
)
from benchmark.report.analysis.statistics import difference

# The sign of a change for the better.
BETTER = dict.fromkeys(("mse", "rmse", "nll", "seconds_per_step"), -1) | dict.fromkeys(
    ("log_likelihood", "return", "ood_return"), 1
)
NO_SEEDS_SUFFICE = f"The effect is so near the claim's limit that {MAX_SEEDS:,} seeds would not do."
ONE_SEED = "Judged on paired test tasks: it does not cover the variation between seeds."
NO_MARGIN = "The margin is a share of the rival's mean score, which is 0."

Sides: TypeAlias = list[tuple[pd.Series, pd.Series | float]]


class NoScoresError(Exception):
    """A cell that a claim needs is not among the results."""


def verdict_on(claim: Claim, scores: pd.DataFrame, spec: Experiment) -> dict[str, Any]:
    """The verdict on a claim, with the effect of the comparison that decides it."""
    try:
        sides = sides_of(claim, scores, spec)
        unmet = list(unmet_needs(claim, scores, spec))
    except NoScoresError as error:
        return {"verdict": NOT_RUN, "seeds": 0, "note": str(error)}
    evidence, comparisons = evidence_for(claim, sides), list(claim.comparisons())
    closest, level, (effect, low, high) = evidence.deciding()
    differences = np.column_stack([ours - theirs for ours, theirs in sides])
    found: dict[str, Any] = {
        "verdict": evidence.verdict(),
        "effect": float(effect),
        "ci_low": float(low),
        "ci_high": float(high),
        "level": level,
        "seeds": int(np.isfinite(differences).all(axis=1).sum()),
        "comparison": worded(*comparisons[closest], claim),
        "comparisons": len(comparisons),
        "closest": closest,
        "note": "",
    }
    if found["seeds"] < len(evidence.effects):
        return found | {"note": "A seed diverged."}
    if not np.isfinite(evidence.effects).all():
        return found | {"effect": math.nan, "note": NO_MARGIN}
    if not evidence.is_usable:
        return found
    if unmet:
        return found | {"verdict": NOT_TESTABLE, "note": " ".join(unmet)}
    if found["verdict"] == INCONCLUSIVE:
        needed = evidence.seeds_needed()
        note = f"About {needed} seeds would settle it." if needed else NO_SEEDS_SUFFICE
        return found | {"seeds_needed": needed, "note": note}
    if found["verdict"] == CONTRADICTED and is_in_own_favour(claim, evidence):
        return found | {"verdict": EXCEEDED, "note": "The method does better than is claimed."}
    return found


def on_paired_tasks(claim: Claim, blocks: pd.DataFrame, spec: Experiment) -> dict[str, Any] | None:
    """The verdict of one seed a row, if its scores by block of held-out tasks can give one."""
    found = verdict_on(claim, blocks, spec)
    if found["seeds"] < 2:
        return None
    note = ONE_SEED if found["verdict"] == INCONCLUSIVE else f"{found['note']} {ONE_SEED}"
    return found | {"seeds": 1, "seeds_needed": None, "note": note.strip()}


def against_those_run(claim: Claim, run: set[str]) -> tuple[Claim, list[str]]:
    """The claim without the rivals that were not run, and those left if it has lost any."""
    rivals = [rival for _, rival in claim.model_copy(update={"of": {}}).comparisons()]
    kept = [r for r in rivals if not isinstance(r, dict) or r.get("method", "") in {"", *run}]
    if len(kept) in (0, len(rivals)):
        return claim, []
    names = [rival["method"] for rival in kept if isinstance(rival, dict) and "method" in rival]
    return claim.model_copy(update={claim.relation: kept}), list(dict.fromkeys(names))


def sides_of(claim: Claim, scores: pd.DataFrame, spec: Experiment) -> Sides:
    """Each comparison's two sides, by seed."""
    sides: Sides = []
    for own, rival in claim.comparisons():
        ours = by_seed(own, scores, spec)
        sides.append((ours, by_seed(rival, scores, spec) if isinstance(rival, dict) else rival))
    return sides


def evidence_for(claim: Claim, sides: Sides) -> Evidence:
    differences, for_margin = [], []
    for ours, theirs in sides:
        differences.append(effect := difference(ours, theirs))
        for_margin.append(effect / (1 if claim.margin_is_absolute else abs(np.mean(theirs))))
    if claim.relation == "close_to":
        return Evidence(np.column_stack(for_margin), -claim.margin, claim.margin)
    is_contest = all(isinstance(rival, dict) for _, rival in claim.comparisons())
    in_margins = np.column_stack(for_margin) / claim.margin if is_contest else None
    least, most = (-math.inf, 0.0) if claim.relation == "below" else (0.0, math.inf)
    return Evidence(np.column_stack(differences), least, most, in_margins)


def unmet_needs(claim: Claim, scores: pd.DataFrame, spec: Experiment) -> Iterator[str]:
    """A sentence for each precondition that fails, naming the control that shows it."""
    settings = expanded({name: value for name, value in claim.of.items() if name != "method"})
    for need in claim.needs:
        failing = [place for place in settings if not is_met(need, place, scores, spec)]
        if failing:
            variants = dict.fromkeys(filter(None, (place.get("variant") for place in failing)))
            where = f" ({', '.join(variants)})" if variants and not spec.variants_compete else ""
            subject = f"{need.control} is not" if need.control else "no contestant is"
            relation = "below" if need.below else "above"
            finding = f"{subject} clearly {relation} {named(need.rival)}{where}"
            yield f"It needs {need.says}, but {finding}."


def is_met(need: Precondition, place: Place, scores: pd.DataFrame, spec: Experiment) -> bool:
    """Whether the precondition's control, or else any contestant, shows it at this place."""
    rows = scores[~scores.method.isin(CONTROLS) & (scores.metric == place["metric"])]
    if "variant" in place and not spec.variants_compete:
        rows = rows[rows.variant.isin([place["variant"], ""])]
    contestants = rows[["variant", "method"]].drop_duplicates().to_dict("records")
    subjects = [{"method": need.control}] if need.control else contestants
    claims = (need.shown_by(place | subject) for subject in subjects)
    return any(evidence_for(c, sides_of(c, scores, spec)).verdict() == HOLDS for c in claims)


def is_in_own_favour(claim: Claim, evidence: Evidence) -> bool:
    """Whether, wherever a claim is contradicted, its method is better than another."""
    pairs = zip(claim.comparisons(), evidence.effects.mean(axis=0), strict=True)
    return all(
        isinstance(rival, dict)
        and rival["method"] != own["method"]
        and effect * BETTER.get(own["metric"], 0) > 0
        for ((own, rival), effect), is_against in zip(pairs, evidence.contradicting(), strict=True)
        if is_against
    )


def by_seed(place: Place, scores: pd.DataFrame, spec: Experiment) -> pd.Series:
    """The score of each seed at a place. Unless that names a step, it is the last."""
    rows = scores[scores.method == place["method"]]
    if (rows.variant == "").all():  # a method without variants stands beside each of them
        place = place | {"variant": ""}
    for condition, value in place.items():
        rows = rows[rows[condition] == value]
    if rows.empty:
        raise NoScoresError(f"No scores of {named(place)}.")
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
