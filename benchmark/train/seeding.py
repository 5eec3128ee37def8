"""Random streams that depend on a task, a seed and a purpose, and on nothing else."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from benchmark.contracts import Learner


def seed_of(*key: str | int) -> int:
    return int.from_bytes(hashlib.sha256("/".join(map(str, key)).encode()).digest()[:8])


def generator(*key: str | int, device: str = "cpu") -> torch.Generator:
    return torch.Generator(device).manual_seed(seed_of(*key))


@contextmanager
def global_stream(*key: str | int) -> Iterator[None]:
    """Seed the global CPU generator for a while: initial weights and dropout use no other."""
    callers_state = torch.get_rng_state()
    torch.default_generator.manual_seed(seed_of(*key))
    try:
        yield
    finally:
        torch.set_rng_state(callers_state)


@contextmanager
def testing(method: Learner, stream: tuple[str, int]) -> Iterator[None]:
    """Give every test the same noise, and leave the training stream where it was."""
    training_noise, was_training = method.noise, method.training
    method.noise = generator(*stream, "prediction", device=training_noise.device.type)
    method.eval()
    try:
        with torch.no_grad(), global_stream(*stream, "prediction layers"):
            yield
    finally:
        method.noise = training_noise
        method.train(was_training)
