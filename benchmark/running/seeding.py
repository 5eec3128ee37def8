"""Random streams that depend on a task, a seed and a purpose, and on nothing else."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from benchmark.contracts import Learner


def generator(*key: str | int, device: str = "cpu") -> torch.Generator:
    digest = hashlib.sha256("/".join(map(str, key)).encode()).digest()
    return torch.Generator(device).manual_seed(int.from_bytes(digest[:8]))


@contextmanager
def global_stream(*key: str | int) -> Iterator[None]:
    """Seed the global CPU generator for a while: PyTorch's layers initialise from no other."""
    with torch.random.fork_rng(devices=[]):
        torch.set_rng_state(generator(*key).get_state())
        yield


@contextmanager
def testing(method: Learner, stream: tuple[str, int]) -> Iterator[None]:
    """Give every test the same noise, and leave the training stream where it was."""
    training_noise, was_training = method.noise, method.training
    method.noise = generator(*stream, "prediction", device=training_noise.device.type)
    method.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        method.noise = training_noise
        method.train(was_training)
