"""Reptile. Nichol, Achiam and Schulman, "On First-Order Meta-Learning Algorithms", 2018."""

import torch
from pydantic import Field
from torch import Tensor
from torch.optim import Optimizer

from baselines.blocks.adaptation import AdaptationSettings, adapt
from baselines.blocks.likelihoods import squared_error
from baselines.maml import MAML, per_task_weights, run_per_task
from benchmark.contracts import Batch, Points


class ReptileSettings(AdaptationSettings):
    inner_lr: float = Field(0.01, gt=0)
    """The rate of gradient descent on a task's mean squared error."""
    inner_steps: int = Field(5, ge=1, le=100)
    """Steps of that descent in training, each on its own share of the task's points."""
    test_inner_steps: int = Field(32, ge=1, le=10_000)
    """Steps of that descent in testing, each on the whole context."""


class Reptile(MAML):
    settings: ReptileSettings
    label = "Reptile"

    @torch.no_grad()
    def update(self, batch: Batch, optimizer: Optimizer) -> Tensor:
        """Move the weights towards those that descent reaches on each task."""
        target, steps = batch.target, self.settings.inner_steps
        weights = per_task_weights(self.network, len(target.x))
        for share in range(steps):
            weights = adapt(run_per_task, weights, target[:, share::steps], self.settings, steps=1)
        for initial, adapted in zip(self.network.parameters(), weights, strict=True):
            initial.grad = initial - adapted.mean(dim=0).t().reshape_as(initial)
        optimizer.step()
        return target.mean(squared_error(run_per_task(target.x, weights), target.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Tensor:
        initial, steps = per_task_weights(self.network, len(x)), self.settings.test_inner_steps
        return run_per_task(x, adapt(run_per_task, initial, context, self.settings, steps))
