"""Every file of one experiment, from its records alone."""

import importlib
import io
import textwrap
from dataclasses import dataclass

import pandas as pd

from benchmark.analysis import frames, summary
from benchmark.analysis.effort import effort_note
from benchmark.experiments import Experiment, experiment
from benchmark.rendering.tables import Table, as_csv, budget_note, reuse_note, table
from benchmark.selections import SUFFIX, Selection

CHARACTERS_PER_INCH = 11  # of a title


@dataclass(frozen=True)
class Results:
    selection: Selection
    shelf: str | None
    scores: pd.DataFrame
    summary: pd.DataFrame
    table: Table
    note: str
    """What was run, and what was reused."""


def results_of(selection: Selection, shelf: str | None = None) -> Results:
    """On a shelf such as `published`, all records are its own, so none counts as reused."""
    spec = experiment(selection.experiment)
    scores = frames.scores(selection, spec, shelf)
    found = summary.summarise(scores, selection, spec)
    notes = [budget_note(selection), effort_note(selection, spec, shelf)]
    if not shelf and any(entry.reused_seeds for entry in selection.entries):
        notes.append(reuse_note(selection))
        reused = {(e.variant, e.cell.method): len(e.reused_seeds) for e in selection.entries}
        found["reused_seeds"] = [
            reused[key] for key in zip(found.variant, found.method, strict=True)
        ]
    note = " ".join(filter(None, notes))
    shown = table(found, summary.winners(scores, spec), selection, spec, note)
    return Results(selection, shelf, scores, found, shown, note)


def render(selection: Selection, shelf: str | None = None) -> dict[str, str | bytes]:
    """File contents by suffix."""
    spec, results = experiment(selection.experiment), results_of(selection, shelf)
    contents: dict[str, str | bytes] = {
        ".csv": as_csv(results.summary, float_format="%.8g"),
        ".md": results.table.markdown(),
        ".tex": results.table.latex(),
    }
    if spec.figure:
        contents |= figure_files(results, spec)
    return contents | {SUFFIX: selection.as_json()}


def figure_files(results: Results, spec: Experiment) -> dict[str, str | bytes]:
    import matplotlib  # these are slow to import, and tables do without
    import seaborn as sns
    from matplotlib.figure import Figure

    artist = importlib.import_module(f"benchmark.rendering.{spec.figure}")
    selection = results.selection
    points = artist.points_of(results) if selection.runs else pd.DataFrame(columns=["method"])
    missing = {entry.variant or "All": entry.status for entry in selection.entries if entry.needs}
    notes = [results.note, artist.NOTE, *(f"{k} {v}." for k, v in missing.items())]
    png, pdf = io.BytesIO(), io.BytesIO()
    plain_text = matplotlib.rc_context({"text.parse_math": False})
    with plain_text, sns.axes_style("ticks"), sns.plotting_context("paper"):
        figure = artist.draw(points, selection) if selection.runs else Figure(figsize=(8, 1.5))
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
