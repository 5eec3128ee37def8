"""Captured updates against the eager loop, on one GPU, with Table 1's networks and batches."""

from collections.abc import Iterator, Sequence
from functools import partial

import torch

from benchmark.config.resolving import resolve
from benchmark.running.building import build
from benchmark.running.devices import CudaRLTrainer, CudaTrainer
from benchmark.running.rl.training import RLTrainer
from benchmark.running.training import Trainer
from benchmark.speed.timing import Result, faster, side_by_side

UPDATES = 50
TARGETS = {1: 8, 10: 30}  # by the number of seeds


def results() -> Iterator[Result]:
    for method in ("cnp", "moe_np", "maml"):
        cell = resolve("acrobot", method, overrides={"steps": 10**8})
        eager = [Trainer(*build(cell), ("speed", 0), "cuda")]
        for seeds, target in TARGETS.items():
            captured = [CudaTrainer(*build(cell), ("speed", seed)) for seed in range(seeds)]
            ours, theirs = side_by_side(partial(train, captured), partial(train, eager))
            work = f"{cell.label} update, {seeds} at a time"
            yield faster(work, ours / UPDATES / seeds, "eager", theirs / UPDATES, target)
    yield soft_actor_critic()


def soft_actor_critic() -> Result:
    """Time SAC's update.

    It has more updates to an iteration than are timed, so that no collection is.
    """
    cell = resolve("point_robot", "pearl", overrides={"updates": 10**7})
    trainers = [
        CudaRLTrainer(*build(cell), ("speed", 0)),
        RLTrainer(*build(cell), ("speed", 0), "cuda"),
    ]
    ours, theirs = side_by_side(*(partial(train, [trainer]) for trainer in trainers))
    return faster(
        "PEARL update, 1 at a time", ours / UPDATES, "eager", theirs / UPDATES, TARGETS[1]
    )


def train(trainers: Sequence[Trainer | RLTrainer]) -> None:
    for _ in range(UPDATES):
        for trainer in trainers:
            trainer.advance()
    torch.cuda.synchronize()
