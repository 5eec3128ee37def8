"""The RL environments above the tasks drawn for them, as in MoE-NP's Figure 6."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from benchmark.report.analysis import frames
from benchmark.report.figures import layout
from benchmark.report.figures.colours import PALETTE
from benchmark.report.figures.mujoco_pictures import picture_of
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest

NOTE = "The training tasks are those of seed 0."
MARKS: dict[str, dict[str, Any]] = {
    "training": {"color": PALETTE[0], "marker": "o", "markersize": 2.5},
    "held out": {"color": PALETTE[1], "marker": "s", "markersize": 3},
    "out of distribution": {"color": PALETTE[2], "marker": "^", "markersize": 4},
}
NARROWEST = 1.7  # inches
DIRECTIONS = {1: ("forwards", "0.3"), -1: ("backwards", "0.8")}
NO_RENDERER = "Not drawn: MuJoCo\ncannot render here.\nInstall EGL, or\nset MUJOCO_GL."


def points_of(results: Results) -> pd.DataFrame:
    """The tasks of seed 0, which are the same for every method."""
    examples = frames.examples(results.manifest)
    first = examples.groupby("variant").method.transform("first")
    return examples[(examples.seed == 0) & (examples.method == first)].drop(columns="step")


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    cells = {row.variant: row.cell for row in manifest.rows}
    is_wide = width >= NARROWEST * len(cells)  # or else an environment has a row, and no column
    figure = Figure(figsize=(width, 3.8 if is_wide else 2 * len(cells)), layout="constrained")
    pairs = figure.subplots(*(2, len(cells))[:: 1 if is_wide else -1], squeeze=False)
    for (variant, cell), (above, below) in zip(
        cells.items(), pairs.T if is_wide else pairs, strict=True
    ):
        tasks = points[points.variant == variant]
        above.set_title(variant)
        if cell.task == "point_robot":
            draw_point_robot(above, tasks.iloc[0])
        else:
            draw_body(above, cell.task)
        if cell.task == "cheetah":
            draw_directions(below, tasks, cell.settings["horizon"])
        else:
            draw_goals(below, tasks)
    layout.add_legend(figure, layout.keys_of(figure.axes))
    return figure


def draw_point_robot(axes: Axes, goal: pd.Series) -> None:
    from benchmark.tasks.environments.point_robot import GOAL_RADIUS

    axes.add_patch(Circle((0, 0), 1, fill=False, color="0.7", linestyle=":"))
    rewarded = Circle((goal.x, goal.y), GOAL_RADIUS, color=PALETTE[1], label="one task's reward")
    axes.add_patch(rewarded)
    axes.plot(0, 0, "X", color="black", label="start")
    axes.set(xlabel="x", ylabel="y")
    axes.set_aspect("equal", adjustable="datalim")


def draw_body(axes: Axes, task: str) -> None:
    axes.set_axis_off()
    if picture := picture_of(task):
        axes.imshow(picture)
    else:
        axes.text(0.5, 0.5, NO_RENDERER, ha="center", va="center")


def draw_goals(axes: Axes, tasks: pd.DataFrame) -> None:
    """Draw each task's goals, joined in their order."""
    for (split, number), goals in tasks.groupby(["tasks", "example"], sort=False):
        label = None if number else split
        axes.plot(goals.x, goals.y, linewidth=0.5, alpha=0.8, label=label, **MARKS[split])
    axes.set(xlabel="Goal's x", ylabel="Goal's y")
    axes.set_aspect("equal", adjustable="datalim")


def draw_directions(axes: Axes, tasks: pd.DataFrame, horizon: int) -> None:
    for (split, number), schedule in tasks.groupby(["tasks", "example"], sort=False):
        ends = schedule.start.shift(-1, fill_value=horizon)
        names, shades = zip(*(DIRECTIONS[each] for each in schedule.direction), strict=True)
        rows, lengths = [f"{split} {number + 1}"] * len(ends), ends - schedule.start
        axes.barh(rows, lengths, left=schedule.start, color=shades, label=names)
    axes.set(xlabel="Step", xlim=(0, horizon))
    firsts = tasks.drop_duplicates("tasks").tasks
    axes.set_yticks([f"{split} 1" for split in firsts], firsts)
    axes.invert_yaxis()
