"""The cells that a verdict rests on, in the units and the words of its experiment's table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchmark.config.claims import Claim, Place, expanded
from benchmark.config.experiments import Column, Experiment
from benchmark.keys.modules import digest
from benchmark.report.analysis.statistics import describe
from benchmark.report.analysis.verdicts import by_seed
from benchmark.report.results import Results
from benchmark.report.tables import ABSENT, estimate, number

METRICS = {
    "mse": "MSE",
    "rmse": "RMSE",
    "nll": "NLL",
    "gp_nll": "GP's NLL",
    "network_nll": "Network's NLL",
    "gp_weight": "GP's weight",
    "log_likelihood": "Log-likelihood",
    "ood_return": "Return out of distribution",
    "return_without_context": "Return without context",
}
CONDITIONS = {
    "context": "{} context points",
    "order": "{}",
    "window": "first {} steps",
}
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_ADDED_DECIMALS = 3


@dataclass(frozen=True)
class Score:
    row: str
    quantity: str
    value: str
    anchor: str
    is_in_table: bool


@dataclass(frozen=True)
class Grounds:
    closest: list[Score]
    """The two cells whose difference is the effect, or one if it is set against a number."""
    others: list[Score]
    """Those of the claim's other comparisons, and of its controls."""
    difference: str
    """What the effect is, and where the claim puts it."""
    effect: str
    interval: str
    level: str
    unit: str


def grounds_of(claim: Claim, verdict: dict[str, Any], results: Results) -> Grounds:
    own, rival = list(claim.comparisons())[verdict["closest"]]
    closest = [score_at(place, results) for place in (own, rival) if isinstance(place, dict)]
    scores = dict.fromkeys(score_at(place, results) for place in places_of(claim))
    spec = results.manifest.spec
    column, unit = column_like(own, spec), unit_of(own, spec)
    difference = "Difference" + (
        "" if isinstance(rival, dict) else f" from {number(rival, column)}"
    )
    claimed = f"{claim.relation} 0"
    if claim.relation == "close_to":
        if not claim.margin_is_absolute:
            column, unit = Column(metric="", heading="", scale=100, decimals=1), "%"
            difference += " in % of the latter"
        claimed = f"within ±{claim.margin * column.scale:g}"
    values = [verdict[name] for name in ("effect", "ci_low", "ci_high")]
    effect, low, high = (number(value, finer(column, values)) for value in values)
    return Grounds(
        closest,
        [score for score in scores if score not in closest],
        f"{difference}, claimed {claimed}",
        effect if math.isfinite(values[0]) else ABSENT,
        f"{low} to {high}" if math.isfinite(values[1]) else ABSENT,
        f"{round(100 * verdict['level'], 1):g}%" if math.isfinite(values[1]) else ABSENT,
        unit,
    )


def places_of(claim: Claim) -> Iterator[Place]:
    yield from claim.compared_places()
    for need in claim.needs:
        for own in expanded(claim.of | ({"method": need.control} if need.control else {})):
            yield from (own, own | need.rival)


def score_at(place: Place, results: Results) -> Score:
    manifest, spec = results.manifest, results.manifest.spec
    index, row = next(
        (index, row)
        for index, row in enumerate(manifest.rows)
        if row.cell.method == place["method"]
        and row.variant in ("", place.get("variant", row.variant))
    )
    conditions = {name: place[name] for name in spec.by if name in place}
    showing = [
        column.heading
        for column in columns_of(place, spec)
        if conditions == {name: v for name, v in column.where.items() if name in spec.by}
    ]
    words = [CONDITIONS.get(name, f"{name} {{}}").format(v) for name, v in conditions.items()]
    quantity = ", ".join([unit_of(place, spec), *words])
    return Score(
        row=", ".join(filter(None, [row.label, row.variant])),
        quantity=quantity,
        value=estimate(describe(by_seed(place, results.scores, spec)), column_like(place, spec)),
        anchor=anchor(manifest.name, index, showing[0] if showing else quantity),
        is_in_table=bool(showing),
    )


def anchor(table: str, row: int, heading: str) -> str:
    return f"{table}-{row}-{digest(heading)[:6]}"


def columns_of(place: Place, spec: Experiment) -> list[Column]:
    return [each for each in spec.columns if each.metric == place["metric"] and each.is_plain]


def column_like(place: Place, spec: Experiment) -> Column:
    """The column that gives a place its scale and its decimals."""
    return [*columns_of(place, spec), Column(metric=place["metric"], heading="")][0]


def unit_of(place: Place, spec: Experiment) -> str:
    column = column_like(place, spec)
    if column.heading and not column.where and column.metric not in METRICS:
        return column.heading
    name = METRICS.get(column.metric, column.metric.replace("_", " ").capitalize())
    power = math.log10(abs(column.scale) or 1)
    if power > 0 and power.is_integer():
        return f"{name} ×10{f'{power:.0f}'.translate(SUPERSCRIPTS)}"
    return name if column.scale == 1 else f"{name} ×{column.scale:g}"


def finer(column: Column, values: list[float]) -> Column:
    """The column, with enough decimals that none of these values looks like zero."""
    sizes = [abs(value * column.scale) for value in values if math.isfinite(value) and value]
    needed = -math.floor(math.log10(min(sizes, default=1)))
    decimals = min(max(column.decimals, needed), column.decimals + MOST_ADDED_DECIMALS)
    return column.model_copy(update={"decimals": decimals})
