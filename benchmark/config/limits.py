"""Limits on settings, so that a slip of the keyboard is refused before it fills the memory."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.nn.modules import module

from benchmark.errors import UserError

MAX_NUMBER = 1e30  # float32 ends at 3e38
MAX_PARAMETERS = 200_000_000
MAX_BUFFERED = 4_000_000_000
HARMLESS = 256  # as a width, or any other size


class TooLargeError(UserError):
    pass


def refuse_huge_numbers(settings: Mapping[str, Any], owner: str) -> None:
    for name, value in settings.items():
        numbers = value if isinstance(value, list) else [value]
        if any(isinstance(each, int | float) and abs(each) > MAX_NUMBER for each in numbers):
            raise UserError(f"Bad {owner} {name}={value}: the limit is {MAX_NUMBER:g}.")


@contextmanager
def bounded(name: str) -> Iterator[None]:
    """Stop the making of modules as soon as they hold too many values."""

    def counter(what: str, limit: int) -> Any:
        total = 0

        def count(_module: Any, _name: str, tensor: torch.Tensor | None) -> None:
            nonlocal total
            total += 0 if tensor is None else tensor.numel()
            if total > limit:
                raise TooLargeError(f"With these settings {name} has over {limit:,} {what}.")

        return count

    parameters = counter("parameters", MAX_PARAMETERS)
    buffers = counter("values in its buffers", MAX_BUFFERED)
    with ExitStack() as hooks:
        hooks.enter_context(module.register_module_parameter_registration_hook(parameters))
        hooks.enter_context(module.register_module_buffer_registration_hook(buffers))
        yield


def refuse_huge_model(name: str, method: Any, settings: Any, shapes: Any) -> None:
    """Refuse settings that give a method too many values, by making it without memory.

    Not every method can be made so, and a run reports any other fault.
    """
    if all(value <= HARMLESS for value in dict(settings).values() if isinstance(value, int)):
        return  # making it would take a second, the first time
    try:
        with bounded(name), torch.random.fork_rng(devices=[]), torch.device("meta"):
            method(settings, shapes)
    except TooLargeError:
        raise
    except Exception:
        return
