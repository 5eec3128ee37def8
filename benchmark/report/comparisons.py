"""The table of a comparison on a user's own data, with its outcome in words."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchmark.config.comparisons import RIVALS
from benchmark.config.experiments import Experiment
from benchmark.report.analysis import held_out_groups
from benchmark.report.analysis.held_out_groups import Outcome
from benchmark.report.tables import ABSENT, Bold, Table, budget_note
from benchmark.store.manifests import Manifest
from benchmark.tasks.tabular import FOLDS

DIGITS = 3
HONEST = (0.83, 0.96)  # the coverages of 90% intervals that need no remark
PLAIN = range(-4, 10)  # the powers of ten that are written out


def table(
    scores: pd.DataFrame, summary: pd.DataFrame, manifest: Manifest, spec: Experiment, note: str
) -> Table:
    labels = {row.cell.method: row.label for row in manifest.rows}
    has_several = summary.output.nunique() > 1
    rows, subjects, findings = [], [], []
    for output, of_output in summary.groupby("output", sort=False):
        outcome = held_out_groups.outcome(of_groups := scores[scores.output == output])
        findings.append(in_words(of_groups, labels))
        for method, own in of_output.groupby("method", sort=False):
            is_winner = outcome == Outcome(method, [])
            shown = cells(own.set_index("metric").to_dict("index"), of_output, spec, is_winner)
            rows.append(
                ({"Output": output} if has_several else {}) | {"Method": labels[method]} | shown
            )
            subjects.append(("", str(method)))
    sentences = [*findings, note, spec.caption, *protocol(scores, manifest, spec)]
    short = f"{budget_note(manifest)} Means and intervals are across held-out groups."
    caption = " ".join(filter(None, sentences))
    return Table(manifest.experiment, spec.title, rows, caption, short, subjects)


def cells(
    results: dict[str, dict[str, Any]], summary: pd.DataFrame, spec: Experiment, is_winner: bool
) -> dict[str, str]:
    """One method's scores. Errors have as many decimals as the smallest of them needs."""
    smallest = summary[summary.metric.isin(["rmse", "crps"])]["mean"].min()
    shown = {}
    for column in spec.columns:
        result = results.get(column.metric, {})
        like = smallest if column.metric in ("rmse", "crps") else 1
        if "decimals" in column.model_fields_set:
            like = 10.0 ** (DIGITS - 1 - column.decimals)
        mean, low, high = (number(result.get(k), like) for k in ("mean", "ci_low", "ci_high"))
        shown[column.heading] = mean
        if column.best:
            mean = "diverged" if result["diverged_groups"] else mean
            shown[column.heading] = Bold(mean) if is_winner else mean
            shown["95% interval"] = ABSENT if low == ABSENT else f"{low} to {high}"
    return shown


def number(value: float | None, like: float) -> str:
    if value is None or not math.isfinite(value):
        return ABSENT
    power = math.floor(math.log10(like or 1))
    is_plain = power in PLAIN and abs(value) < 10**PLAIN.stop
    text = f"{value:z,.{max(0, DIGITS - 1 - power)}f}" if is_plain else f"{value:.{DIGITS - 1}e}"
    return text.replace("-", "−")


def in_words(scores: pd.DataFrame, labels: dict[str, str]) -> str:
    """What one output's scores show of the methods' errors, and of their intervals."""
    sentences, fronts = [], []
    for metric, name in (("mse", "RMSE"), ("crps", "CRPS")):
        if outcome := held_out_groups.outcome(scores, metric):
            level = " or ".join(labels[each] for each in outcome.level)
            lead = (
                f"but is not clearly ahead of {level}"
                if level
                else "and is clearly ahead of every other method"
            )
            sentences.append(f"{labels[outcome.leader]} has the lowest {name}, {lead}.")
            fronts.append({outcome.leader, *outcome.level})
    if fronts and all("blind" in front for front in fronts):
        sentences.append("So nothing shows that a group's own rows help to predict it.")
    elif fronts and all(front & {*RIVALS} for front in fronts) and labels.keys() - {*RIVALS}:
        sentences.append(
            "So a simple method is as good, and nothing shows that a neural one is needed."
        )
    coverage = scores.groupby("method", sort=False).coverage_90.mean().dropna()
    for is_off, fault in ((coverage < HONEST[0], "too narrow"), (coverage > HONEST[1], "too wide")):
        if shares := [
            f"{labels[method]} ({share:.0%})" for method, share in coverage[is_off].items()
        ]:
            sentences.append(f"The 90% intervals of {', '.join(shares)} are {fault}.")
    if len(coverage) and coverage.between(*HONEST).all():
        ends = dict.fromkeys(f"{share:.0%}" for share in (coverage.min(), coverage.max()))
        sentences.append(f"The 90% intervals cover {' to '.join(ends)}.")
    return " ".join([f"On {scores.output.iloc[0]}:", *sentences]) if sentences else ""


def protocol(scores: pd.DataFrame, manifest: Manifest, spec: Experiment) -> Iterator[str]:
    assert spec.table is not None
    half, after = "the earlier half" if spec.table.forecast else "a random half", spec.table.after
    context = f"its rows up to {after}" if after else f"{half} of its values of {spec.table.x[0]}"
    yield (
        f"Each of {scores.group.nunique():,} groups is held out once, in {FOLDS} folds, and "
        f"predicted from {context}."
    )
    if after:
        yield "No later row of any group is learned from."
    if count := held_out_groups.groups_left_out(manifest):
        yield f"Left out for want of a context or of a row to predict: {count:,}."
    yield "Scores are in the data's own units, and each group counts equally."
    if manifest.seeds > 1:
        yield f"Each group's are the means of {manifest.seeds} seeds."
    yield "The Student-t intervals, and the paired t-tests at the 5% level, are across groups."
