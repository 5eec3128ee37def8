"""A record's by_block.csv: held-out tasks' scores in blocks, small enough to be shipped."""

from collections import defaultdict
from statistics import fmean

from benchmark.score.tallies import BY_TASK, Row

BLOCKS = 100  # part of the format: records pair up only if their blocks are the same
METRICS = ("mse", "log_likelihood")


def rows_by_block(by_task: list[Row]) -> list[Row]:
    """Rows like those of a record's metrics. Task n of each test is in block n modulo 100."""
    found: dict[tuple[tuple[str, object], ...], list[float]] = defaultdict(list)
    for row in by_task:
        conditions = {k: v for k, v in row.items() if k not in (*BY_TASK, "held_out_task")}
        for metric in (metric for metric in METRICS if metric in row):
            place = {"block": row["held_out_task"] % BLOCKS, "metric": metric} | conditions
            found[tuple(place.items())].append(float(row[metric]))
    return [dict(place) | {"value": f"{fmean(values):.6g}"} for place, values in found.items()]
