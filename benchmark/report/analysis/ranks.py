"""Ranks on several benchmarks, with ties where seeds cannot tell, and each method's costs."""

import numpy as np
import pandas as pd

from benchmark.config.cells import MAX_SEEDS
from benchmark.config.rankings import COSTS, FLOPS, PARAMETERS, TIME, Ranking
from benchmark.report.analysis import frames
from benchmark.report.analysis.statistics import beats, describe
from benchmark.report.analysis.summary import shown_in
from benchmark.store.manifests import Manifest

SCORES = ["variant", "method", "seed", "metric", "value"]
SUMMARY = ["method", "metric", "mean", "sd", "ci_low", "ci_high", "seeds", "diverged", "variant"]
SUMMARY += ["rank", "beaten_by_faster", "budget"]


def scores(manifest: Manifest, ranking: Ranking) -> pd.DataFrame:
    """Each seed's score on each benchmark's main column, and then its costs."""
    found = []
    for variant in ranking.of:
        if (part := manifest.part(variant)).runs:
            column = next(column for column in part.spec.columns if column.best)
            found.append(shown_in(column, frames.scores(part, part.spec)).assign(variant=variant))
    if (part := manifest.part(COSTS)).runs:
        found.append(costs(part, manifest.part(next(iter(ranking.of))), ranking.context))
    return pd.concat(found, ignore_index=True)[SCORES] if found else pd.DataFrame(columns=SCORES)


def costs(measured: Manifest, trained: Manifest, context: int) -> pd.DataFrame:
    found = frames.scores(measured, measured.spec)
    updates = found[found.metric == "update_flops"]
    steps = {row.cell.method: row.cell.settings["steps"] for row in trained.rows}
    flops = updates.assign(metric=FLOPS, value=updates.value * updates.method.map(steps))
    times = found[(found.metric == TIME) & (found.context == context)]
    parts = [found[found.metric == PARAMETERS], flops[updates.method.isin(steps)], times]
    return pd.concat(parts).assign(variant=COSTS)


def summarise(found: pd.DataFrame, manifest: Manifest, ranking: Ranking) -> pd.DataFrame:
    times = found[found.metric == TIME].groupby("method").value.mean().sort_values()
    lines = []
    for (variant, metric), own in found.groupby(["variant", "metric"], sort=False):
        winners = {} if variant == COSTS else winners_over_each(own, manifest.part(variant))
        for method, of_method in own.groupby("method", sort=False):
            line = {"variant": variant, "method": method, "metric": metric}
            if method in winners:
                line["rank"] = 1 + len(winners[method])
            if method in winners and method in times and variant == next(iter(ranking.of)):
                faster = [each for each in times.index if times[each] < times[method]]
                beaters = (each for each in faster if each in winners[method])
                line["beaten_by_faster"] = next(beaters, "none")
            lines.append(line | describe(of_method.value) | {"budget": manifest.budget})
    return pd.DataFrame(lines, columns=SUMMARY)


def winners_over_each(found: pd.DataFrame, part: Manifest) -> dict[str, list[str]]:
    """The methods that beat each one. A method with a diverged seed takes no part."""
    spec = part.spec
    sign = 1 if next(column.best for column in spec.columns if column.best) == "highest" else -1
    gains = {
        str(method): sign * own.set_index("seed").value
        for method, own in found.groupby("method", sort=False)
        if np.isfinite(own.value).all()
    }
    for method in gains.keys() & spec.deterministic:  # its one score stands for every seed
        gains[method] = pd.Series(gains[method].mean(), range(MAX_SEEDS))
    return {method: [r for r in gains if beats(gains[r], own)] for method, own in gains.items()}
