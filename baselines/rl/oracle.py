"""The optimum: the task's best policy, which knows what the task is."""

from benchmark.rl_contracts import Agent, RLTask


class Oracle(Agent):
    """The referee asks the task for its policy."""

    label = "Oracle"

    @classmethod
    def objection(cls, task: RLTask) -> str | None:
        return "the task has no oracle" if type(task).oracle is RLTask.oracle else None
