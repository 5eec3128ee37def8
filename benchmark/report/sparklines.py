"""The report's learning curves: a small drawing for each row, with a line for each seed."""

import math
from collections import defaultdict
from dataclasses import dataclass

from benchmark.report.analysis.learning import Curve, learning_curves
from benchmark.store import records
from benchmark.store.manifests import Manifest

WIDTH, HEIGHT = 200, 80
HEADINGS = {
    records.TRAINING_LOSS: "Training loss",
    "mse": "Held-out MSE",
    "log_likelihood": "Held-out log-likelihood",
    "return": "Held-out return",
}


@dataclass(frozen=True)
class Sparkline:
    label: str
    lines: list[str]
    """The points of each seed's SVG polyline."""
    low: float
    high: float
    steps: int


def sparklines(manifest: Manifest) -> dict[str, list[Sparkline]]:
    """By heading. Held-out scores are left out where the experiment itself shows their course."""
    spec = manifest.spec
    found: dict[str, list[Sparkline]] = defaultdict(list)
    shows_course = not {"step", "window"}.isdisjoint(spec.by)
    for row in manifest.rows:
        label = ", ".join(filter(None, [row.label, row.variant]))
        of_seeds = [learning_curves(records.read(run), spec.where) for run in manifest.runs_of(row)]
        for metric in [records.TRAINING_LOSS] if shows_course else HEADINGS:
            if any(curves := [finite(each.get(metric, {})) for each in of_seeds]):
                found[HEADINGS[metric]].append(drawn(label, list(filter(None, curves))))
    return found


def finite(curve: Curve) -> Curve:
    return {step: value for step, value in curve.items() if math.isfinite(value)}


def drawn(label: str, curves: list[Curve]) -> Sparkline:
    values = [value for curve in curves for value in curve.values()]
    low, high, steps = min(values), max(values), max(step for curve in curves for step in curve)

    def point(step: int, value: float) -> str:
        height = (high - value) / (high - low or 1)
        return f"{WIDTH * step / (steps or 1):.0f},{HEIGHT * height:.0f}"

    lines = [" ".join(point(*each) for each in curve.items()) for curve in curves]
    return Sparkline(label, lines, low, high, steps)
