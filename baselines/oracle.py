"""The ceiling: a task's own knowledge of how its data are made. It has nothing to train."""

from benchmark.contracts import Method, Task


class Oracle(Method):
    """Stands for `Task.oracle`, which the referee calls so no method holds a task's secrets."""

    label = "Oracle"

    @classmethod
    def objection(cls, task: Task) -> str | None:
        return None if task.has_oracle else "the task has no oracle"
