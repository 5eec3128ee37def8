"""A sweep's scores against its first setting, with a line for each combination of the others."""

import pandas as pd
from matplotlib.figure import Figure

from benchmark.config.cells import assignments
from benchmark.config.sweeps import Sweep
from benchmark.report.figures import layout
from benchmark.report.figures.lines import draw_line, line_styles, mean_and_range
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest

NOTE = "The values are evenly spaced. Lines are means over seeds, and bands their range."


def sweep_of(manifest: Manifest) -> Sweep:
    sweep = manifest.spec.sweep
    assert sweep is not None
    return sweep


def points_of(results: Results) -> pd.DataFrame:
    sweep = sweep_of(results.manifest)
    scores = results.scores[results.scores.metric == sweep.metric]
    points = mean_and_range(scores, ["variant", "method"])
    (first, values), *_ = sweep.grid.items()
    cells = points.variant.map(sweep.variants)
    others = [assignments({k: v for k, v in cell.items() if k != first}) for cell in cells]
    labels = {row.cell.method: row.label for row in results.manifest.rows}
    return points.assign(
        x=[values.index(cell[first]) + 1 for cell in cells],
        line=[", ".join([labels[m], *rest]) for m, rest in zip(points.method, others, strict=True)],
    )


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    sweep, styles = sweep_of(manifest), line_styles(points)
    figure, (axes,) = layout.panels(1, width)
    for label, line in points.assign(paper=float("nan")).groupby("line", sort=False):
        draw_line(axes, line, label, styles[label], manifest)
    (first, values), *_ = sweep.grid.items()
    ticks = [assignments({first: value})[0].partition("=")[2] for value in values]
    axes.set_xticks(range(1, len(values) + 1), ticks)
    axes.set(xlabel=first, ylabel=sweep.metric)
    layout.add_legend(figure, layout.keys_of([axes]))
    return figure
