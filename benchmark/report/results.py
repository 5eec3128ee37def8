"""One experiment's scores, their summary and its table."""

from dataclasses import dataclass

import pandas as pd

from benchmark.config.experiments import Experiment
from benchmark.config.rankings import COSTS, Ranking
from benchmark.report import comparisons, rankings
from benchmark.report.analysis import frames, held_out_groups, ranks, summary
from benchmark.report.analysis.effort import effort_note
from benchmark.report.analysis.timing import timing_caveat
from benchmark.report.tables import Table, budget_note, reuse_note, table
from benchmark.store.manifests import Manifest


@dataclass(frozen=True)
class Results:
    manifest: Manifest
    scores: pd.DataFrame
    summary: pd.DataFrame
    table: Table
    note: str
    """What was run, and what was reused."""


def results_of(manifest: Manifest) -> Results:
    spec = manifest.spec
    if spec.table:
        return comparison_of(manifest, spec)
    if spec.ranking:
        return ranking_of(manifest, spec.ranking)
    scores = frames.scores(manifest, spec)
    found = summary.summarise(scores, manifest, spec)
    notes = [budget_note(manifest), effort_note(manifest, spec), timing_caveat(manifest, spec)]
    notes.append(best_of_sweep(found, spec))
    reused = {row.place: len(manifest.reused_in(row)) for row in manifest.rows}
    if any(reused.values()):
        notes.append(reuse_note(manifest))
        found["reused_seeds"] = [
            reused[key] for key in zip(found.variant, found.method, strict=True)
        ]
    note = " ".join(filter(None, notes))
    shown = table(found, summary.winners(scores, manifest, spec), manifest, spec, note)
    return Results(manifest, scores, found, shown, note)


def best_of_sweep(found: pd.DataFrame, spec: Experiment) -> str:
    if not spec.sweep:
        return ""
    means = found[(found.metric == spec.sweep.metric) & (found.diverged == 0)]["mean"].dropna()
    if means.empty:
        return ""
    best = found.loc[means.idxmin() if spec.sweep.best == "lowest" else means.idxmax()]
    return f"The {spec.sweep.best} {best.metric} is that of {best.method} with {best.variant}."


def comparison_of(manifest: Manifest, spec: Experiment) -> Results:
    scores = held_out_groups.scores_by_group(manifest)
    found = held_out_groups.summarise(scores, manifest.seeds, manifest.budget)
    is_reused = any(map(manifest.reused_in, manifest.rows))
    note = budget_note(manifest) + (f" {reuse_note(manifest)}" if is_reused else "")
    return Results(
        manifest, scores, found, comparisons.table(scores, found, manifest, spec, note), note
    )


def ranking_of(manifest: Manifest, ranking: Ranking) -> Results:
    scores, timed = ranks.scores(manifest, ranking), manifest.part(COSTS)
    found = ranks.summarise(scores, manifest, ranking)
    notes = [budget_note(manifest), timing_caveat(timed, timed.spec)]
    notes.append(reuse_note(manifest) if any(map(manifest.reused_in, manifest.rows)) else "")
    note = " ".join(filter(None, notes))
    return Results(manifest, scores, found, rankings.table(found, manifest, ranking, note), note)
