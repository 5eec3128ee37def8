"""A run's learning curves: its training loss, and its held-out scores on the way."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any, TypeAlias

from benchmark.store import records

Curve: TypeAlias = dict[int, float]

HELD_OUT = ("mse", "log_likelihood", "return")


def learning_curves(record: records.Record, where: Mapping[str, Any]) -> dict[str, Curve]:
    """The curves of more than one step. Scores are means over the conditions that match `where`."""
    values: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in records.rows_of(record.tables[records.METRICS]):
        conditions = records.conditions_of(row)
        is_wanted = all(conditions.get(k, str(v)) == str(v) for k, v in where.items())
        if is_wanted and row["metric"] in (records.TRAINING_LOSS, *HELD_OUT):
            values[row["metric"]][int(row["step"])].append(float(row["value"]))
    return {
        metric: {step: fmean(values[metric][step]) for step in sorted(values[metric])}
        for metric in (records.TRAINING_LOSS, *HELD_OUT)
        if len(values[metric]) > 1
    }
