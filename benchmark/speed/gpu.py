"""Captured updates against the eager loop, on one GPU, with Table 1's networks and batches."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchmark.config.cells import Cell
from benchmark.config.settings import resolve
from benchmark.speed.timing import ROUNDS, Result, faster, side_by_side
from benchmark.train.referee import Referee
from benchmark.train.rl import RLTrainer
from benchmark.train.supervised import Trainer

TARGETS = {1: 8, 10: 30}  # by the number of seeds


def results(
    device: str = "cuda", budget: str = "standard", updates: int = 50, rounds: int = ROUNDS
) -> Iterator[Result]:
    """The other arguments let a machine without a GPU check that this code still runs."""

    def compared(cell: Cell, seeds: int) -> Result:
        captured = [Referee.of(cell, seed, device).trainer for seed in range(seeds)]
        eager = [Referee.of(cell, 0, device, capture=False).trainer]
        works = (partial(train, trainers, updates) for trainers in (captured, eager))
        ours, theirs = side_by_side(*works, rounds=rounds)
        work = f"{cell.label} update, {seeds} at a time"
        return faster(work, ours / updates / seeds, "eager", theirs / updates, TARGETS[seeds])

    for method in ("cnp", "moe_np", "maml"):
        cell = resolve("acrobot", method, budget, {"steps": 10**8})
        yield from (compared(cell, seeds) for seeds in TARGETS)
    # More updates to an iteration than are timed, so that no collection is.
    yield compared(resolve("point_robot", "pearl", budget, {"updates": 10**7, "steps": 10**8}), 1)


def train(trainers: Sequence[Trainer | RLTrainer], updates: int) -> None:
    for _ in range(updates):
        for trainer in trainers:
            trainer.advance()
    for trainer in trainers:
        trainer.synchronize()
