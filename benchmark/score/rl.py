"""Returns on held-out tasks. An agent meets them only through the context that it gathers."""

from collections.abc import Collection
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from baselines.rl.oracle import Oracle
from benchmark.rl_contracts import Agent, Policy, RLTask, Transitions
from benchmark.score.gate_scores import experts_in_use
from benchmark.train.episodes import Episodes
from benchmark.train.rl import training_tasks
from benchmark.train.seeding import generator, testing


class Scored(NamedTuple):
    context: Transitions
    episode: Transitions


class RLScorer:
    """Scores an agent. Every seed of every method meets the same held-out tasks of a split."""

    blew_up = False

    def __init__(self, task: RLTask, method: Agent, stream: tuple[str, int]) -> None:
        self.task, self.method, self.stream = task, method, stream
        held_out = (stream[0], task.split)
        self.tasks = task.tasks(task.split, task.settings.test_tasks, generator(*held_out))
        self.unfamiliar = task.out_of_distribution(generator(*held_out, "ood"))
        self.simulator = Episodes(task, self.tasks, generator(), method.noise.device)

    def by_task(self) -> list[dict[str, Any]]:
        return []

    def timings(self) -> dict[str, float]:
        return {}

    def scores(self, limit: int | None = None, is_last: bool = False) -> list[dict[str, Any]]:
        """The same at every step, and from all held-out tasks, which are stepped together."""
        last = self.task.settings.test_episodes
        episodes = self.trial(self.tasks, scored={1, last})
        return [
            {"metric": "return", "value": mean_return(episodes[last].episode)},
            {"metric": "return_without_context", "value": mean_return(episodes[1].episode)},
        ]

    def last_scores(self) -> list[dict[str, Any]]:
        """What is measured only at the end of training."""
        rows = []
        if self.unfamiliar:
            tasks, episodes = self.unfamiliar
            for number, scored in self.trial(tasks, scored=range(1, episodes + 1)).items():
                value = mean_return(scored.episode)
                rows.append({"metric": "ood_return", "value": value, "episode": number})
        if self.method.is_gated:
            last = self.task.settings.test_episodes
            context, episode = self.trial(self.tasks, scored={last})[last]
            with testing(self.method, self.stream):
                gate = self.method.diagnose(context, episode.flat())["prior_gate"]
            real = episode.flat().mask.bool()
            rows.append({"metric": "experts_in_use", "value": experts_in_use(gate[real])})
        return rows

    def trial(self, tasks: Tensor, scored: Collection[int]) -> dict[int, Scored]:
        """For each scored n, an episode whose context is n − 1 others."""
        simulator, spaces = self.simulator, self.task.spaces
        simulator.tasks = tasks.repeat_interleave(self.task.settings.test_repeats, dim=0)
        simulator.resets = generator(*self.stream, "held-out resets")
        everyone = torch.arange(len(simulator.tasks))
        nothing = torch.zeros(len(everyone), 0, 0, spaces.transition, device=simulator.device)
        context, found = Transitions(nothing, spaces), {}
        with testing(self.method, self.stream):
            for number in range(1, max(scored) + 1):
                if number > 1:
                    episode = simulator.run(everyone, self.policy(context, exploring=True))
                    episode.dense_reward.copy_(episode.reward)  # that help is for training only
                    context = joined(context, episode)
                if number in scored:
                    episode = simulator.run(everyone, self.policy(context, exploring=False))
                    found[number] = Scored(context, episode)
        return found

    def policy(self, context: Transitions, exploring: bool) -> Policy:
        if isinstance(self.method, Oracle):
            return self.task.oracle(self.simulator.tasks)
        return self.method.policy(context, exploring)

    def example(self) -> list[dict[str, Any]]:
        """The tasks themselves."""
        splits = {"training": training_tasks(self.task, self.stream), "held out": self.tasks}
        if self.unfamiliar:
            splits["out of distribution"] = self.unfamiliar[0]
        return [
            {"tasks": split, "example": number}
            | {name: round(value, 5) for name, value in zip(self.task.fields, row, strict=True)}
            for split, tasks in splits.items()
            for number, definition in enumerate(tasks)
            for row in definition.reshape(-1, len(self.task.fields)).tolist()
        ]


def joined(*parts: Transitions) -> Transitions:
    """All their episodes, padded to the longest."""
    longest = max(part.rows.shape[2] for part in parts)
    padded = [pad(part.rows, (0, 0, 0, longest - part.rows.shape[2])) for part in parts]
    return Transitions(torch.cat(padded, dim=1), parts[0].spaces)


def mean_return(episodes: Transitions) -> float:
    if episodes.action.isnan().any():
        return torch.nan
    return episodes.reward.double().sum(dim=-1).mean().item()
