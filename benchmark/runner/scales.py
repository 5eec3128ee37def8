"""Noticing data of a size that no network can learn from."""

from benchmark.contracts import Problem, Task
from benchmark.train.data_checks import checked
from benchmark.train.seeding import generator

LARGEST = 100  # root mean square of one input or output


def problem_of_scale(task: Problem, name: str) -> str | None:
    """A warning, if the first held-out tasks call for one. A gap in them is refused."""
    if not isinstance(task, Task):
        return None
    if (first := next(iter(task.evaluations(generator(name, task.split))), None)) is None:
        return None
    points = checked(first, name).points
    sizes = {
        k: v[points.mask > 0].double().square().mean(dim=0).sqrt().max()
        for k, v in (("x", points.x), ("y", points.y))
    }
    large = " and ".join(
        f"{axis} of about {size:,.0f}" for axis, size in sizes.items() if size > LARGEST
    )
    return large and (
        f"The task {name} has {large}, and networks learn only from values near 1. Standardise "
        "them by the training tasks' mean and sd, as `npsuite compare` does for a table."
    )
