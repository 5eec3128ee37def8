"""The RL environments above the tasks drawn for them, as in MoE-NP's Figure 6."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch

from benchmark.analysis import frames
from benchmark.rendering.colours import PALETTE
from benchmark.rendering.mujoco_pictures import picture_of
from benchmark.rendering.outputs import Results
from benchmark.store.manifests import Manifest

NOTE = "The training tasks are those of seed 0."
MARKS: dict[str, dict[str, Any]] = {
    "training": {"color": PALETTE[0], "marker": "o", "markersize": 4},
    "held out": {"color": PALETTE[1], "marker": "s", "markersize": 4},
    "out of distribution": {"color": PALETTE[2], "marker": "^", "markersize": 6},
}
DIRECTIONS = {1: ("forwards", "0.3"), -1: ("backwards", "0.8")}
NO_RENDERER = "Not drawn: MuJoCo cannot\nrender offscreen here.\nInstall EGL, or set MUJOCO_GL."


def points_of(results: Results) -> pd.DataFrame:
    """The tasks of seed 0, which are the same for every method."""
    examples = frames.examples(results.manifest)
    first = examples.groupby("variant").method.transform("first")
    return examples[(examples.seed == 0) & (examples.method == first)].drop(columns="step")


def draw(points: pd.DataFrame, manifest: Manifest) -> Figure:
    cells = {row.variant: row.cell for row in manifest.rows}
    figure = Figure(figsize=(max(8, 3.6 * len(cells)), 6.4), layout="constrained")
    grid = figure.subplots(2, len(cells), squeeze=False)
    for (variant, cell), (above, below) in zip(cells.items(), grid.T, strict=True):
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
    return figure


def draw_point_robot(axes: Axes, goal: pd.Series) -> None:
    from benchmark.environments.point_robot import GOAL_RADIUS

    axes.add_patch(Circle((0, 0), 1, fill=False, color="0.7", linestyle=":"))
    rewarded = Circle((goal.x, goal.y), GOAL_RADIUS, color=PALETTE[1], label="one task's reward")
    axes.add_patch(rewarded)
    axes.plot(0, 0, "o", color="black", label="start")
    axes.set(xlim=(-1.3, 1.3), ylim=(-0.6, 1.3), aspect="equal", xlabel="x", ylabel="y")
    axes.legend(frameon=False, loc="lower center", ncols=2)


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
    axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)


def draw_directions(axes: Axes, tasks: pd.DataFrame, horizon: int) -> None:
    for (split, number), schedule in tasks.groupby(["tasks", "example"], sort=False):
        ends = schedule.start.shift(-1, fill_value=horizon)
        shades = [DIRECTIONS[direction][1] for direction in schedule.direction]
        name = f"{split} {number + 1}"
        axes.barh([name] * len(ends), ends - schedule.start, left=schedule.start, color=shades)
    axes.set(xlabel="Step of the episode", xlim=(0, horizon))
    axes.invert_yaxis()
    keys = [Patch(color=shade, label=name) for name, shade in DIRECTIONS.values()]
    axes.legend(
        handles=keys, frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2
    )
