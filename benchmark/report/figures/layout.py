"""Laying a figure out at the width at which it is printed, so that its text keeps its size."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

SMALLEST_TEXT = 7  # points
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.labelsize": 8,
    "xtick.labelsize": SMALLEST_TEXT,
    "ytick.labelsize": SMALLEST_TEXT,
    "legend.fontsize": SMALLEST_TEXT,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 2.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.6,
    "text.parse_math": False,  # a label may be a user's text
    "pdf.fonttype": 42,  # TrueType. Publishers refuse the Type 3 fonts of the default.
}
CHARACTERS_PER_INCH = 14


def panels(
    count: int, width: float, narrowest: float = 1.8, height: float = 1.9, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """As many panels in a row as fit, in rows that are equally full. All sizes are in inches."""
    rows = math.ceil(count / max(1, int(width / narrowest)))
    figure = Figure(figsize=(width, height * rows + 0.4 * (count == 1)), layout="constrained")
    grid = list(figure.subplots(rows, math.ceil(count / rows), squeeze=False, **shared).flat)
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def room_of(axes: Any) -> float:
    """A panel's share of the figure's width, in inches."""
    return axes.figure.get_figwidth() / axes.get_gridspec().ncols


def wrapped(text: str, inches: float) -> str:
    return textwrap.fill(text, max(6, int(CHARACTERS_PER_INCH * inches)))


def keys_of(grid: Iterable[Axes]) -> dict[str, Artist]:
    """What is drawn under each label, in any of these panels."""
    pairs = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in grid)
    return {label: handle for of_axes in pairs for handle, label in of_axes}


def add_legend(figure: Figure, keys: Mapping[str, Artist]) -> None:
    """Put it under the panels, in as many columns as fit, and make the figure taller by it."""
    width, height = figure.get_size_inches()
    labels = [wrapped(label, width - 0.5) for label in keys]
    for columns in range(min(len(keys), 6), 0, -1):
        legend = figure.legend(keys.values(), labels, loc="outside lower center", ncols=columns)
        box = legend.get_window_extent()
        if box.width / figure.dpi < width - 0.1 or columns == 1:
            figure.set_figheight(height + box.height / figure.dpi)
            return
        legend.remove()
