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
        initial = [weight.expand(len(x), *weight.shape) for weight in self.network.parameters()]
        return run_per_task(x, adapt(run_per_task, initial, context, self.settings))


def run_per_task(x: Tensor, parameters: list[Tensor]) -> Tensor:
    """The MLP with each task's own weights (tasks, out, in) and biases (tasks, out)."""
    *hidden, last = zip(parameters[::2], parameters[1::2], strict=True)
    columns = x.mT  # with points as columns, no weight or gradient needs transposing
    for weight, bias in hidden:
        columns = torch.baddbmm(bias.unsqueeze(-1), weight, columns).relu_()
    weight, bias = last
    return torch.baddbmm(bias.unsqueeze(-1), weight, columns).mT
