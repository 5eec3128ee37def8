"""Captured updates against eager loops, on one GPU, with Table 1's networks and batches."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import torch

from benchmark.config.cells import Cell
from benchmark.config.settings import resolve
from benchmark.speed.timing import ROUNDS, Result, Work, faster, side_by_side
from benchmark.train.referee import Referee
from benchmark.train.rl import RLTrainer
from benchmark.train.supervised import Trainer

TARGETS = {1: 8, 10: 30}  # by the number of seeds


class Rival(NamedTuple):
    name: str
    work: Work
    targets: dict[int, int]


def results(
    device: str = "cuda", budget: str = "standard", updates: int = 50, rounds: int = ROUNDS
) -> Iterator[Result]:
    """The other arguments let a machine without a GPU check that this code still runs."""

    def compared(cell: Cell, seed_counts: list[int]) -> Iterator[Result]:
        def captured_loop(seeds: int) -> Work:
            trainers = [Referee.of(cell, seed, device, True).trainer for seed in range(seeds)]
            return partial(train, trainers, updates)

        eager = Referee.of(cell, 0, device, False).trainer
        rivals = [Rival("eager", partial(train, [eager], updates), TARGETS)]
        if isinstance(eager, Trainer):
            bare = bare_loop(Referee.of(cell, 0, device).trainer, updates)
            rivals.append(Rival("a bare loop", bare, {}))
        captured = {seeds: captured_loop(seeds) for seeds in seed_counts}
        works = [*captured.values(), *(rival.work for rival in rivals)]
        seconds = dict(zip(works, side_by_side(*works, rounds=rounds), strict=True))
        for (seeds, ours), rival in product(captured.items(), rivals):
            yield faster(
                f"{cell.label} update, {seeds} at a time",
                seconds[ours] / updates / seeds,
                rival.name,
                seconds[rival.work] / updates,
                rival.targets.get(seeds),
            )

    for method in ("cnp", "moe_np", "maml"):
        cell = resolve("acrobot", method, budget, {"steps": 10**8})
        yield from compared(cell, list(TARGETS))
    # More updates to an iteration than are timed, so that no collection is.
    cell = resolve("point_robot", "pearl", budget, {"updates": 10**7, "steps": 10**8})
    yield from compared(cell, [1])


def train(trainers: Sequence[Trainer | RLTrainer], updates: int) -> None:
    for _ in range(updates):
        for trainer in trainers:
            trainer.advance()
    for trainer in trainers:
        trainer.synchronize()


def bare_loop(trainer: Trainer, updates: int) -> Work:
    """Updates on one batch: nothing is drawn, checked, seeded or scheduled between them."""
    trainer.synchronize()
    batch = trainer.draw_batch()

    def work() -> None:
        losses = [trainer.method.update(batch, trainer.optimizer) for _ in range(updates)]
        torch.stack(losses).cpu()  # which waits for a GPU

    return work
