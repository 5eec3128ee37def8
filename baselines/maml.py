"""Model-agnostic meta-learning, second order. Finn, Abbeel and Levine, ICML 2017."""

import torch
from torch import Tensor

from baselines.blocks.adaptation import AdaptationSettings, adapt
from baselines.blocks.likelihoods import squared_error
from baselines.blocks.networks import MLP
from benchmark.contracts import Batch, Method, Points, Shapes


class MAML(Method):
    settings: AdaptationSettings
    label = "MAML"
    capturable = True

    def __init__(self, settings: AdaptationSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.network = MLP(shapes.x, *[settings.width] * settings.depth, shapes.y)

    def loss(self, batch: Batch) -> Tensor:
        query = batch.held_out
        return query.mean(squared_error(self.predict(batch.context, query.x), query.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Tensor:
        initial = per_task_weights(self.network, len(x))
        return run_per_task(x, adapt(run_per_task, initial, context, self.settings))

    def diagnose(self, context: Points, target: Points) -> dict[str, Tensor]:
        return {"mse_before_adapting": squared_error(self.network(target.x), target.y)}


def per_task_weights(network: MLP, tasks: int) -> list[Tensor]:
    # Weights become (in, out) and biases (1, out), which is the fastest layout for bmm.
    shared = [torch.atleast_2d(value.t().contiguous()) for value in network.parameters()]
    return [value.expand(tasks, -1, -1) for value in shared]


def run_per_task(x: Tensor, parameters: list[Tensor]) -> Tensor:
    """The MLP with each task's own weights (tasks, in, out) and biases (tasks, 1, out)."""
    *hidden, last = zip(parameters[::2], parameters[1::2], strict=True)
    for weight, bias in hidden:
        x = torch.baddbmm(bias, x, weight).relu_()
    weight, bias = last
    return torch.baddbmm(bias, x, weight)
