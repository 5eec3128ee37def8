"""Every file of one experiment, from its records alone."""

import importlib
import io
import textwrap
from dataclasses import dataclass

import pandas as pd

from benchmark.analysis import frames, held_out_groups, summary
from benchmark.analysis.effort import effort_note
from benchmark.analysis.timing import timing_caveat
from benchmark.config.experiments import Experiment, experiment
from benchmark.rendering import comparisons
from benchmark.rendering.tables import Table, as_csv, budget_note, reuse_note, table
from benchmark.store.manifests import SUFFIX, Manifest

CHARACTERS_PER_INCH = 11  # of a title


@dataclass(frozen=True)
class Results:
    manifest: Manifest
    scores: pd.DataFrame
    summary: pd.DataFrame
    table: Table
    note: str
    """What was run, and what was reused."""


def results_of(manifest: Manifest) -> Results:
    spec = experiment(manifest.experiment)
    if spec.table:
        return comparison_of(manifest, spec)
    scores = frames.scores(manifest, spec)
    found = summary.summarise(scores, manifest, spec)
    notes = [budget_note(manifest), effort_note(manifest, spec), timing_caveat(manifest, spec)]
    reused = {(row.variant, row.cell.method): len(manifest.reused_in(row)) for row in manifest.rows}
    if any(reused.values()):
        notes.append(reuse_note(manifest))
        found["reused_seeds"] = [
            reused[key] for key in zip(found.variant, found.method, strict=True)
        ]
    note = " ".join(filter(None, notes))
    shown = table(found, summary.winners(scores, spec), manifest, spec, note)
    return Results(manifest, scores, found, shown, note)


def comparison_of(manifest: Manifest, spec: Experiment) -> Results:
    scores = held_out_groups.scores_by_group(manifest)
    found = held_out_groups.summarise(scores, manifest)
    is_reused = any(map(manifest.reused_in, manifest.rows))
    note = budget_note(manifest) + (f" {reuse_note(manifest)}" if is_reused else "")
    return Results(
        manifest, scores, found, comparisons.table(scores, found, manifest, spec, note), note
    )


def render(manifest: Manifest) -> dict[str, str | bytes]:
    """File contents by suffix."""
    spec, results = experiment(manifest.experiment), results_of(manifest)
    contents: dict[str, str | bytes] = {
        ".csv": as_csv(results.summary, float_format="%.8g"),
        ".md": results.table.markdown(),
        ".tex": results.table.latex(),
    }
    if spec.figure:
        contents |= figure_files(results, spec)
    return contents | {SUFFIX: manifest.as_json()}


def figure_files(results: Results, spec: Experiment) -> dict[str, str | bytes]:
    import matplotlib  # these are slow to import, and tables do without
    import seaborn as sns
    from matplotlib.figure import Figure

    artist = importlib.import_module(f"benchmark.rendering.{spec.figure}")
    manifest = results.manifest
    points = artist.points_of(results) if manifest.runs else pd.DataFrame(columns=["method"])
    missing = {row.variant or "All": row.status for row in manifest.rows if row.needs}
    notes = [results.note, artist.NOTE, *(f"{k} {v}." for k, v in missing.items())]
    png, pdf = io.BytesIO(), io.BytesIO()
    # Publishers refuse the Type 3 fonts that a PDF has by default. 42 is TrueType.
    plain_text = matplotlib.rc_context({"text.parse_math": False, "pdf.fonttype": 42})
    with plain_text, sns.axes_style("ticks"), sns.plotting_context("paper"):
        figure = artist.draw(points, manifest) if manifest.runs else Figure(figsize=(8, 1.5))
        sns.despine(figure)
        width = int(CHARACTERS_PER_INCH * figure.get_figwidth())
        lines = textwrap.wrap(spec.title, width) + textwrap.wrap(" ".join(notes), width)
        figure.suptitle("\n".join(lines))
        figure.savefig(png, format="png", dpi=150)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {
        ".points.csv": as_csv(points),
        ".png": png.getvalue(),
        ".pdf": pdf.getvalue(),
    }
