"""Scores of held-out tasks, gathered into the rows of a record."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import torch
from torch import Tensor

from benchmark.contracts import Conditions

Row: TypeAlias = dict[str, Any]

JOINT, LEFT_OUT = "joint_log_likelihood", "tasks_left_out"
BY_TASK = ("mse", "log_likelihood", "crps", "coverage_90", JOINT)
POWERS_OF_UNIT = {"mse": 2, "mse_wrong_context": 2, "crps": 1}


@dataclass(frozen=True)
class Scored:
    """The scores of one evaluation."""

    conditions: Conditions
    names: Sequence[str] | None
    units: Mapping[str, float] | None
    is_scored: list[bool]
    """False for a task that has no point to score."""
    values: dict[str, Tensor]
    """Each is (tasks,), or (tasks, y) if outputs are scored alone."""
    joint: dict[int, float] = field(default_factory=dict)
    """By task, for those that have one."""

    def columns(self) -> Iterator[tuple[Conditions, str, list[int], Tensor]]:
        """Each score's conditions and metric, its tasks, and their values in the outputs' units."""
        units = self.units or {}
        tasks = [task for task, is_scored in enumerate(self.is_scored) if is_scored]
        for metric, values in self.values.items() if tasks else ():
            values = values if len(tasks) == len(values) else values[tasks]
            if values.ndim == 1:
                yield self.conditions, metric, tasks, values
                continue
            for (output, unit), own in zip(units.items(), values.T, strict=True):
                yield (
                    {**self.conditions, "output": output},
                    metric,
                    tasks,
                    in_unit(metric, own, unit),
                )
        if self.joint:
            values = torch.tensor(list(self.joint.values()), dtype=torch.float64)
            yield (
                self.conditions,
                JOINT,
                list(self.joint),
                values - sum(map(math.log, units.values())),
            )


def in_unit(metric: str, values: Tensor, unit: float) -> Tensor:
    if metric == "log_likelihood":
        return values - math.log(unit)
    return values * unit ** POWERS_OF_UNIT.get(metric, 0)


def means_over_tasks(parts: list[Scored]) -> list[Row]:
    """One row per metric and set of conditions."""
    found: dict[tuple[Any, ...], list[Tensor]] = defaultdict(list)
    left_out: dict[tuple[Any, ...], int] = defaultdict(int)
    for part in parts:
        for conditions, metric, _, values in part.columns():
            found[metric, *conditions.items()].append(values)
        if count := part.is_scored.count(False):
            left_out[LEFT_OUT, *part.conditions.items()] += count
    means = {key: torch.cat(values).mean().item() for key, values in found.items()}
    return [
        {"metric": metric, "value": value, **dict(conditions)}
        for (metric, *conditions), value in (means | left_out).items()
    ]


def rows_by_task(parts: list[Scored]) -> list[Row]:
    """A row for each task and output. Tasks without a name are numbered within their test."""
    rows: list[Row] = []
    numbered: dict[str, int] = defaultdict(int)
    for part in parts:
        first = numbered[str(part.conditions)]
        numbered[str(part.conditions)] = end = first + len(part.is_scored)
        names = part.names or range(first, end)
        of_part: dict[tuple[int, Any], Row] = {}
        for conditions, metric, tasks, values in part.columns():
            for task, value in (
                zip(tasks, values.tolist(), strict=True) if metric in BY_TASK else ()
            ):
                place = task, conditions.get("output")
                row = of_part.setdefault(place, {"held_out_task": names[task], **conditions})
                row[metric] = f"{value:.7g}"
        rows += of_part.values()
    return rows
