"""Timing two pieces of work under the same conditions."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

Work: TypeAlias = Callable[[], object]

ROUNDS = 9
SECONDS_PER_TURN = 0.25


@dataclass(frozen=True)
class Result:
    work: str
    ours: str
    against: str
    ratio: str
    target: str


def side_by_side(*works: Work, rounds: int = ROUNDS) -> list[float]:
    """Median seconds per call. The works take turns, so a machine's slow spells hit them alike."""
    turns = [[seconds_per_call(work) for work in works] for _ in range(1 + rounds)]
    return [statistics.median(times) for times in zip(*turns[1:], strict=True)]  # 0 warmed up


def seconds_per_call(work: Work) -> float:
    calls, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < SECONDS_PER_TURN:
        work()
        calls += 1
    return elapsed / calls


def faster(work: str, ours: float, rival: str, theirs: float, target: float | None) -> Result:
    against, ratio = f"{rival}, {duration(theirs)}", f"{theirs / ours:.1f}× faster"
    return Result(work, duration(ours), against, ratio, f"{target:g}×" if target else "")


def skipped(work: str, package: str) -> Result:
    return Result(work, "", f"not measured: needs {package}", "", "")


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-4 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"
