"""A multiple of the context's mean. It has the name of a built-in, and reads a file."""

import json
from pathlib import Path

import torch
from torch import nn

from benchmark.contracts import Method, MethodSettings


class Scaled(Method):
    settings: MethodSettings
    label = "Scaled"

    def __init__(self, settings, shapes):
        super().__init__(settings, shapes)
        self.offset = nn.Parameter(torch.zeros(shapes.y))
        self.scale = json.loads(Path("plugins/scale.json").read_text())["scale"]

    def predict(self, context, x):
        mean = (context.y * context.weights.unsqueeze(-1)).sum(dim=1, keepdim=True)
        return (self.scale * mean + self.offset).expand(-1, x.shape[1], -1)

    def loss(self, batch):
        query = batch.held_out
        return query.mean((self.predict(batch.context, query.x) - query.y).square().sum(-1)).mean()
