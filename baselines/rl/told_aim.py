"""The control that need infer nothing: the blind soft actor-critic, shown the current aim."""

from baselines.rl.blind import Blind
from benchmark.rl_contracts import RLTask


class ToldAim(Blind):
    """It shows what knowing the task is worth, at a budget."""

    label = "Told the aim"

    @classmethod
    def objection(cls, task: RLTask) -> str | None:
        is_told = getattr(task.settings, "shows_aim", False)
        return None if is_told else "its states do not show an aim"
