"""A few seconds' trace of what the code does, which ties shipped results to today's source."""

import json
import math
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean

import torch
from torch import Generator, Tensor

from baselines.oracle import Oracle
from benchmark import catalog
from benchmark.contracts import Batch, Evaluation, Points, Shapes, Task, TaskSettings
from benchmark.paths import RESULTS, SHIPPED
from benchmark.resolving import build, task_of
from benchmark.running.rl import replay as rl_replay
from benchmark.running.runs import Cell
from benchmark.running.scoring import Scorer, scored_points
from benchmark.running.seeding import generator
from benchmark.running.training import Trainer

FORMAT = 1
STREAM = ("replay", 0)
UPDATES = 5
EVALUATIONS = 6  # of a task's, which can be thousands
TOLERANCE = {"rel_tol": 2e-4, "abs_tol": 1e-6}  # library versions and processors round differently


class Generated(Task):
    """Small random functions of any shape, so that a method needs no data set or simulator."""

    scores_context = False

    def __init__(self, shapes: Shapes, steps: int = UPDATES) -> None:
        super().__init__(TaskSettings(steps=steps, batch_size=4))
        self.shapes = shapes

    def draw(self, generator: Generator) -> Points:
        tasks = self.settings.batch_size
        x = 2 * torch.rand(tasks, 16, self.shapes.x, generator=generator) - 1
        slopes = torch.rand(tasks, self.shapes.x, self.shapes.y, generator=generator) - 0.3
        return Points.of(x, (x @ slopes).sin())

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        return lambda: Batch.split(self.draw(generator), (4, 10), generator)

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        points = self.draw(generator)
        groups = (points.x[..., 0] > 0).long()
        yield Evaluation(points, 6, groups=groups, swap_contexts=True, diagnostics=True)


def path_of(cell: Cell, shelf: str) -> Path:
    return RESULTS / shelf / "runs" / cell.task / cell.method / f"replay-{cell.key}.json"


def as_json(cell: Cell) -> str:
    traces = {"format": FORMAT, "method": method_trace(cell), "data": data_trace(cell)}
    return json.dumps(traces, indent=1) + "\n"


def passes(shipped: Cell) -> bool:
    """Whether today's code does what was stored. A new diagnostic changes no result."""
    then = json.loads(path_of(shipped, SHIPPED).read_bytes())
    return agree(then["method"], method_trace(shipped)) and agree(then["data"], data_trace(shipped))


def agree(then: dict[str, float], today: dict[str, float]) -> bool:
    return all(math.isclose(today.get(k, math.nan), v, **TOLERANCE) for k, v in then.items())


def method_trace(cell: Cell) -> dict[str, float]:
    """The losses of a few CPU updates at the cell's own settings, and the scores that follow."""
    if catalog.is_rl(cell.task):
        return rl_replay.method_trace(cell)
    task, method, settings = build(cell)
    if method is not Oracle:  # which is a part of its task
        task = Generated(task.shapes)
    trainer = Trainer(task, method, settings, STREAM)
    while not trainer.finished:
        trainer.advance()
    scores = Scorer(task, trainer.method, STREAM, cell.split).scores(EVALUATIONS)
    losses = {f"loss_{step}": loss for step, loss in trainer.losses.items()}
    return losses | {
        metric: fmean(row["value"] for row in scores if row["metric"] == metric)
        for metric in dict.fromkeys(row["metric"] for row in scores)
        # A young gate is near a tie everywhere, so rounding decides which expert it picks.
        if not metric.endswith("_gate_accuracy")
    }


def data_trace(cell: Cell) -> dict[str, float]:
    """Moments of seed 0's first batch and of the held-out tasks."""
    if catalog.is_rl(cell.task):
        return rl_replay.data_trace(cell)
    stand_in = {"generated": True} if cell.data else {}  # so that replay needs no data set
    task = task_of(cell.model_copy(update={"task_settings": cell.task_settings | stand_in}))
    batch = task.sampler(generator(cell.task, 0, "data"))()
    held_out = list(islice(task.evaluations(generator(cell.task, cell.split)), EVALUATIONS))
    sets = {
        "training_context": [batch.context],
        "training_target": [batch.target],
        "held_out_context": [each.context for each in held_out],
        "held_out_points": [scored_points(task, each) for each in held_out],
    }
    return {
        name: torch.stack([_size(points) for points in of_kind]).mean().item()
        for name, of_kind in sets.items()
    }


def _size(points: Points) -> Tensor:
    return points.mean(points.pairs.double().abs().sum(dim=-1)).mean()
