"""An experiment's figure and its files. The caption is kept apart from the picture."""

import importlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING

import pandas as pd

from benchmark.config.cells import UNTRAINED
from benchmark.report.results import Results
from benchmark.report.tables import as_csv
from benchmark.store.manifests import Manifest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDTH = 5.5  # inches, that of a NeurIPS page
DPI = 220


def artist_of(manifest: Manifest) -> ModuleType:
    """The module that draws it. Matplotlib is slow to import, and tables do without."""
    return importlib.import_module(f"benchmark.report.figures.{manifest.spec.figure}")


def points_of(results: Results) -> pd.DataFrame:
    manifest = results.manifest
    return artist_of(manifest).points_of(results) if manifest.runs else pd.DataFrame({"method": []})


def caption_of(results: Results) -> str:
    manifest = results.manifest
    missing = {
        row.label if row.needs == UNTRAINED else row.variant or "All": row.status
        for row in manifest.rows
        if row.needs
    }
    return " ".join([artist_of(manifest).NOTE, *(f"{k} {v}." for k, v in missing.items())])


@contextmanager
def drawn(points: pd.DataFrame, manifest: Manifest, width: float = WIDTH) -> Iterator["Figure"]:
    """The figure, for as long as its style is in force."""
    import matplotlib
    import seaborn as sns
    from matplotlib.figure import Figure

    from benchmark.report.figures.layout import SMALLEST_TEXT, STYLE

    with sns.axes_style("ticks"), sns.plotting_context("paper"), matplotlib.rc_context(STYLE):
        if manifest.runs:
            figure = artist_of(manifest).draw(points, manifest, width)
        else:
            figure = Figure(figsize=(width, 0.5))
            figure.text(0.5, 0.5, "Not run", ha="center", va="center")
        if stamp := stamp_of(manifest):
            figure.suptitle(stamp, x=0.99, ha="right", color="0.4", fontsize=SMALLEST_TEXT)
        if engine := figure.get_layout_engine():
            engine.execute(figure)  # ticks depend on the layout, so it takes this pass and another
        yield figure


def stamp_of(manifest: Manifest) -> str:
    """What keeps a figure that is no result from being taken for one."""
    stamps = ["smoke test"] * (manifest.budget == "smoke")
    return ", ".join(stamps + ["validation tasks"] * manifest.is_on_validation)


def figure_files(results: Results, width: float = WIDTH) -> dict[str, str | bytes]:
    points, png, pdf = points_of(results), io.BytesIO(), io.BytesIO()
    with drawn(points, results.manifest, width) as figure:
        figure.savefig(png, format="png", dpi=DPI)
        figure.savefig(pdf, format="pdf", dpi=DPI, metadata={"CreationDate": None})
    return {".points.csv": as_csv(points), ".png": png.getvalue(), ".pdf": pdf.getvalue()}
