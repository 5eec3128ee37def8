"""Every file of one experiment, from its records alone."""

import importlib
import io
import textwrap

import pandas as pd

from benchmark.analysis import frames, summary
from benchmark.analysis.effort import effort_note
from benchmark.experiments import Experiment, experiment
from benchmark.rendering.tables import budget_note, table
from benchmark.selections import SUFFIX, Selection

CHARACTERS_PER_INCH = 11  # of a title


def render(selection: Selection, shelf: str | None = None) -> dict[str, str | bytes]:
    """File contents by suffix."""
    spec = experiment(selection.experiment)
    scores = frames.scores(selection, spec, shelf)
    results = summary.summarise(scores, selection, spec)
    budget = " ".join(filter(None, [budget_note(selection), effort_note(selection, spec, shelf)]))
    shown = table(results, summary.winners(scores, spec), selection, spec, budget)
    contents: dict[str, str | bytes] = {
        ".csv": results.to_csv(index=False, float_format="%.8g"),
        ".md": shown.markdown(),
        ".tex": shown.latex(),
    }
    if spec.figure:
        contents |= figure_files(selection, spec, shelf, budget)
    return contents | {SUFFIX: selection.as_json()}


def figure_files(
    selection: Selection, spec: Experiment, shelf: str | None, budget: str
) -> dict[str, str | bytes]:
    import matplotlib  # these are slow to import, and tables do without
    import seaborn as sns
    from matplotlib.figure import Figure

    artist = importlib.import_module(f"benchmark.rendering.{spec.figure}")
    points = (
        artist.points_of(selection, shelf) if selection.runs else pd.DataFrame(columns=["method"])
    )
    missing = {entry.variant or "All": entry.status for entry in selection.entries if entry.needs}
    notes = [budget, artist.NOTE, *(f"{k} {v}." for k, v in missing.items())]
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
        ".points.csv": points.to_csv(index=False),
        ".png": png.getvalue(),
        ".pdf": pdf.getvalue(),
    }
