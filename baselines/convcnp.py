"""Convolutional conditional neural process, for 1-D inputs. Gordon et al., ICLR 2020."""

import math

import torch
from pydantic import Field
from torch import Tensor, nn

from baselines.blocks.likelihoods import LikelihoodSettings, likelihood
from benchmark.contracts import Batch, Method, Points, Prediction, Shapes, Task

KERNEL_SIZE = 5
NEGLIGIBLE = -50  # an exponential that underflows takes the CPU far longer


class ConvCNPSettings(LikelihoodSettings):
    extent: float = Field(2.1, gt=0, le=1000)
    """The grid covers at least [−extent, extent], which must hold every input."""
    points_per_unit: int = Field(64, ge=1, le=1024)
    """The density of the grid."""
    channels: int = Field(64, ge=1, le=1024)
    """Channels at each level of the U-Net."""
    levels: int = Field(6, ge=1, le=12)
    """Levels of the U-Net, each of which halves the grid."""


class UNet(nn.Module):
    """On (tasks, channels, grid), where the grid's size is a multiple of 2 ** levels."""

    def __init__(self, inputs: int, outputs: int, channels: int, levels: int) -> None:
        super().__init__()
        padding = KERNEL_SIZE // 2
        self.down = nn.ModuleList(
            nn.Conv1d(size, channels, KERNEL_SIZE, stride=2, padding=padding)
            for size in [inputs] + [channels] * (levels - 1)
        )
        self.up = nn.ModuleList(
            nn.ConvTranspose1d(size, channels, KERNEL_SIZE, 2, padding, output_padding=1)
            for size in [channels] + [2 * channels] * (levels - 1)
        )
        self.last = nn.Conv1d(channels + inputs, outputs, 1)

    def forward(self, features: Tensor) -> Tensor:
        skipped = []
        for layer in self.down:
            skipped.append(features)
            features = layer(features).relu_()
        for layer in self.up:
            features = torch.cat([layer(features).relu_(), skipped.pop()], dim=1)
        return self.last(features)


class ConvCNP(Method):
    settings: ConvCNPSettings
    label = "ConvCNP"
    capturable = True
    grid: Tensor

    @classmethod
    def objection(cls, task: Task) -> str | None:
        return None if task.shapes.x == 1 else "its inputs must have one dimension"

    def __init__(self, settings: ConvCNPSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.likelihood = likelihood(settings, shapes)
        # The grid is fixed, so that no prediction depends on where the other targets lie.
        spacing, multiple = 1 / settings.points_per_unit, 2**settings.levels
        size = multiple * math.ceil((2 * settings.extent / spacing + 1) / multiple)
        self.register_buffer("grid", spacing * (torch.arange(size) - (size - 1) / 2))
        self.log_scales = nn.Parameter(torch.full((2,), math.log(2 * spacing)))  # onto it, off it
        self.unet = UNet(1 + shapes.y, self.likelihood.size, settings.channels, settings.levels)

    def loss(self, batch: Batch) -> Tensor:
        """Without the context: a grid can copy it, and that would swamp the other points."""
        target = batch.held_out
        outputs = self.outputs(batch.context, target.x)
        return target.mean(self.likelihood.loss(outputs, target.y)).mean()

    def predict(self, context: Points, x: Tensor) -> Prediction:
        return self.likelihood.predict(self.outputs(context, x))

    def outputs(self, context: Points, x: Tensor) -> Tensor:
        onto_grid = self.closeness(context.x, self.log_scales[0]).clamp(min=NEGLIGIBLE).exp()
        sums = context.mask.unsqueeze(1) * nn.functional.pad(context.y.mT, (0, 0, 1, 0), value=1)
        density, data = (sums @ onto_grid).tensor_split([1], dim=1)
        features = self.unet(torch.cat([density, data / (density + 1e-8)], dim=1))
        return self.closeness(x, self.log_scales[1]).softmax(dim=-1) @ features.mT

    def closeness(self, x: Tensor, log_scale: Tensor) -> Tensor:
        """The log of a Gaussian kernel (tasks, points, grid)."""
        # Training on a GPU cannot stop to look, so there it is scoring that finds such an input.
        if x.is_cpu or not self.training:
            on_grid = (x.abs() <= self.settings.extent).all().cpu()
            torch._assert_async(on_grid, "An input is off the grid: raise `extent`.")
        return (x - self.grid).square() * (-0.5 * (-2 * log_scale).exp())
