"""Each column of a table against the length of training, with the paper's value at the paper's."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from benchmark.config.settings import resolve
from benchmark.report.analysis.summary import as_in_the_paper, shown_in
from benchmark.report.figures import layout
from benchmark.report.figures.lines import FAINT, briefly, draw_line, line_styles, mean_and_range
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest

NOTE = (
    "Each length is a training of its own. Lines are means over seeds, and bands their range. "
    "A dotted line leads to the paper's value, at the steps of the paper's budget."
)


def points_of(results: Results) -> pd.DataFrame:
    spec = results.manifest.spec
    rows = {row.place: row for row in results.manifest.rows}
    found = []
    for column in spec.columns:
        scores = shown_in(column, results.scores)
        for point in mean_and_range(scores, ["variant", "method"]).to_dict("records"):
            row = rows[point["variant"], point["method"]]
            place = point | column.where | {"variant": "", "metric": column.metric}
            point |= {"panel": column.heading, "metric": column.metric, "line": row.label}
            point |= {"x": row.cell.settings["steps"]}
            if (theirs := as_in_the_paper(place, spec)["paper"]) is not None:
                in_full = resolve(row.cell.task, row.cell.method, "paper")
                point |= {"paper_value": theirs, "paper_steps": in_full.settings["steps"]}
            found.append(point)
    return pd.DataFrame(found)


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    styles = line_styles(points)
    panels = points.assign(paper=float("nan")).groupby("panel", sort=False)
    figure, grid = layout.panels(len(panels), width, sharex=True)
    for axes, (title, of_panel) in zip(grid, panels, strict=True):
        axes.set(title=title, xlabel="Training steps", xscale="log")
        for label, line in of_panel.sort_values("x", kind="stable").groupby("line", sort=False):
            draw_line(axes, line, label, styles[label], manifest)
            last = line.iloc[-1]
            if pd.notna(last.get("paper_value")):
                colour, marker = styles[label]["color"], styles[label].get("marker")
                ends = [last.x, last.paper_steps], [last["mean"], last.paper_value]
                axes.plot(*ends, markevery=[1], color=colour, marker=marker, **FAINT)
        axes.xaxis.set_major_formatter(FuncFormatter(briefly))
        axes.tick_params(axis="x", which="minor", labelbottom=False)
    keys = layout.keys_of(grid)
    if "paper_value" in points:
        keys["to the paper's values"] = Line2D([], [], color="black", **FAINT)
    layout.add_legend(figure, keys)
    return figure
