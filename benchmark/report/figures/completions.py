"""Completed images, as in MoE-NP's Figure 5 and ATNP's Figure 6."""

import base64
import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from benchmark.report.analysis import frames
from benchmark.report.figures import layout
from benchmark.report.figures.colours import PALETTE
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest

Picture: TypeAlias = NDArray[np.float64]
"""(rows, columns, 3), in [0, 1]"""

NOTE = "Seed 0, on the first test images."
MAPPED_SEEDS = 3  # a gate collapses in some seeds and not in others
HIDDEN = (0.25, 0.35, 0.6)  # unlike black, it is no colour of MNIST's
OF_EXPERTS = np.array([PALETTE[i] for i in (8, 2, 4, 3, 7, 5, 6, 1)])  # no blue, which is taken
LABELS, LARGEST, NARROWEST_HEADING = 0.8, 0.85, 0.62  # inches: of a row's name, and of a picture
SMALL: dict[str, Any] = {"va": "center", "fontsize": layout.SMALLEST_TEXT}


def points_of(results: Results) -> pd.DataFrame:
    """The examples of seed 0, so that nobody picks the picture, and the next seeds' experts."""
    examples = frames.examples(results.manifest)
    has_map = examples.reindex(columns=["expert"]).expert.notna()
    is_fullest = examples.context == examples.groupby(["variant", "method"]).context.transform(
        "max"
    )
    return examples[(examples.seed == 0) | (has_map & is_fullest & (examples.seed < MAPPED_SEEDS))]


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    """A row of pictures for each variant, method and image."""
    rows = []
    for row in manifest.rows:
        name = "\n".join(layout.wrapped(each, LABELS) for each in (row.variant, row.label) if each)
        own = points[(points.variant == row.variant) & (points.method == row.cell.method)]
        images = [dict(pictures_of(image)) for _, image in own.groupby("example")]
        rows += [(name if n == 0 else "", pictures) for n, pictures in enumerate(images)]
    headings = list(dict.fromkeys(heading for _, pictures in rows for heading in pictures))
    side = min(LARGEST, (width - LABELS) / len(headings))
    is_upright = side >= NARROWEST_HEADING
    height = side * len(rows) + (0.45 if is_upright else 1.5)
    figure = Figure(figsize=(width, height), layout="compressed")
    figure.get_layout_engine().set(w_pad=0.01, h_pad=0.01, wspace=0, hspace=0)  # type: ignore[union-attr, call-arg]
    grid = figure.subplots(len(rows), len(headings), squeeze=False)
    for (name, pictures), of_row in zip(rows, grid, strict=True):
        for heading, axes in zip(headings, of_row, strict=True):
            axes.set_axis_off()
            if heading in pictures:
                axes.imshow(pictures[heading], interpolation="nearest")
        of_row[0].text(-0.1, 0.5, name, transform=of_row[0].transAxes, ha="right", **SMALL)
    for heading, axes in zip(headings, grid[0], strict=True):
        text, angle = (heading, 0) if is_upright else (heading.replace("\n", ", "), 90)
        axes.set_title(text, fontsize=layout.SMALLEST_TEXT, rotation=angle)
    layout.add_legend(figure, key_to(points))
    return figure


def key_to(points: pd.DataFrame) -> dict[str, Patch]:
    """The colour of hidden pixels, and that of each expert who took any."""
    mapped = [row for _, row in points.iterrows() if pd.notna(row.get("expert"))]
    experts = sorted({int(k) for row in mapped for k in decoded(row, "expert").flat})
    return {"pixel not given": Patch(color=HIDDEN)} | {
        f"expert {k + 1}": Patch(color=OF_EXPERTS[k % len(OF_EXPERTS)]) for k in experts
    }


def pictures_of(image: pd.DataFrame) -> Iterator[tuple[str, Picture]]:
    yield "original", in_colour(image.iloc[0], "y")
    for context, by_step in image[image.seed == 0].groupby("context"):
        last = by_step.iloc[-1]
        given = decoded(last, "given") == 1
        yield f"{context:,} pixels\ngiven", np.where(given, in_colour(last, "y"), HIDDEN)
        for _, row in by_step.iterrows():
            when = f"step {row.step:,}" if len(by_step) > 1 else "completed"
            yield f"from {context:,}\n{when}", in_colour(row, "mean")
        if pd.notna(last.get("expert")):
            yield f"from {context:,}\nexperts", expert_map(last)
    for seed, by_step in image[image.seed > 0].groupby("seed"):
        yield f"the same\nseed {seed}", expert_map(by_step.iloc[-1])


def expert_map(row: pd.Series) -> Picture:
    return OF_EXPERTS[decoded(row, "expert")[..., 0] % len(OF_EXPERTS)]


def decoded(row: pd.Series, name: str) -> NDArray[Any]:
    side = math.isqrt(len(base64.b64decode(row.given)))
    return np.frombuffer(base64.b64decode(row[name]), np.uint8).reshape(side, side, -1)


def in_colour(row: pd.Series, name: str) -> Picture:
    return decoded(row, name) / 255 * np.ones(3)
