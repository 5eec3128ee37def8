"""The table of a ranking: a row for each method, with its ranks and its costs."""

import pandas as pd

from benchmark.config.rankings import COSTS, Ranking
from benchmark.report.tables import ABSENT, Bold, Table, budget_note, number
from benchmark.store.manifests import Manifest

RULE = (
    "A rank is one more than the number of methods that score better in a paired t-test across "
    "seeds, at the 5% level, and = marks one that is shared. A dash means not run."
)


def table(summary: pd.DataFrame, manifest: Manifest, ranking: Ranking, note: str) -> Table:
    spec, first = manifest.spec, next(iter(ranking.of))
    labels = {row.cell.method: row.cell.label for row in manifest.rows}
    missing = {row.place: row.status for row in manifest.rows if row.needs}
    costs = summary[summary.variant == COSTS].set_index(["method", "metric"])["mean"].dropna()
    beaters = summary[summary.variant == first].set_index("method").beaten_by_faster.dropna()
    rows = []
    for method in (methods := in_order(summary, list(labels), first)):
        shown = {"Method": labels[method]}
        for variant in ranking.of:
            shown[variant] = missing.get((variant, method)) or rank_of(method, variant, summary)
        for column in spec.columns:
            cost = costs.get((method, column.metric))
            shown[column.heading] = ABSENT if cost is None else number(cost, column)
        beater = beaters.get(method, ABSENT)
        shown["Faster and better"] = labels.get(beater, beater)
        rows.append(shown)
    changes = "".join(
        f" In {row.variant}, {row.cell.label} has {', '.join(row.departures)}."
        for row in manifest.rows
        if row.custom
    )
    captions = f"{note} {RULE} {spec.caption}{changes}", f"{budget_note(manifest)} {RULE}{changes}"
    return Table(manifest.experiment, spec.title, rows, *captions, [("", m) for m in methods])


def in_order(summary: pd.DataFrame, methods: list[str], variant: str) -> list[str]:
    """By their rank on one benchmark, and those without one last."""
    ranks = summary[summary.variant == variant].set_index("method")["rank"].dropna()
    return sorted(methods, key=lambda method: ranks.get(method, len(methods) + 1))


def rank_of(method: str, variant: str, summary: pd.DataFrame) -> str:
    ranks = summary[summary.variant == variant].set_index("method")["rank"]
    if method not in ranks:
        return ABSENT
    if pd.isna(rank := ranks[method]):
        return "diverged"
    if (ranks == rank).sum() > 1:
        return f"{rank:.0f}="
    return Bold("1") if rank == 1 and len(ranks) > 1 else f"{rank:.0f}"
