"""How often each method's central intervals hold the truth, in a panel for each test."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from benchmark.report.analysis.frames import at_last_step, scores_of, stacked
from benchmark.report.figures import layout
from benchmark.report.figures.lines import draw_line, line_styles, mean_and_range
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest

NOTE = "Below the diagonal, intervals are too narrow. Bands are the range over seeds."
TICKS = [0, 0.5, 1]


def points_of(results: Results) -> pd.DataFrame:
    manifest, spec = results.manifest, results.manifest.spec
    conditions = [name for name in spec.by if name not in ("step", "window")]
    unwindowed = spec.model_copy(update={"windows": []})
    scores = stacked(manifest, lambda record: scores_of(record, unwindowed))
    scores = at_last_step(scores[scores.metric.str.fullmatch(r"coverage_\d+")])
    points = mean_and_range(
        scores.dropna(subset=conditions), ["variant", "method", *conditions, "metric"]
    )
    labels = {row.place: row.label for row in manifest.rows}
    rows = points.to_dict("records")
    return points.assign(
        x=[int(row["metric"].removeprefix("coverage_")) / 100 for row in rows],
        line=[
            ", ".join(filter(None, [labels[r["variant"], r["method"]], r["variant"]])) for r in rows
        ],
        panel=[", ".join(str(row[name]) for name in conditions) for row in rows],
    )


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    panels, styles = (
        points.assign(paper=float("nan")).groupby("panel", sort=False),
        line_styles(points),
    )
    figure, grid = layout.panels(max(1, len(panels)), width)
    if points.empty:
        grid[0].set_axis_off()
        grid[0].text(0.5, 0.5, "None of these runs has recorded its coverage.", ha="center")
        return figure
    for axes, (title, of_panel) in zip(grid, panels, strict=True):
        axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8, linestyle=":")
        for label, line in of_panel.groupby("line", sort=False):
            draw_line(axes, line, label, styles[label], manifest)
        axes.set(title=title, xlabel="Central interval", ylabel="Share of labels in it")
        axes.set(xlim=(0, 1), ylim=(0, 1), xticks=TICKS, yticks=TICKS)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
    layout.add_legend(figure, layout.keys_of(grid))
    return figure
