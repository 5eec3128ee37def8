"""From points to a grid, through a U-Net, and back to points (Gordon et al., ICLR 2020)."""

import math
from typing import Any

import torch
from pydantic import Field
from torch import Tensor, nn

from benchmark.contracts import Method, MethodSettings, Points, Shapes, Task

KERNEL_SIZE = 5
NEGLIGIBLE = -50  # an exponential that underflows takes the CPU far longer
OFF_THE_GRID = -12.5  # the closeness of a point that is five scales from its nearest cell
LAYERS: dict[int, tuple[Any, Any]] = {
    1: (nn.Conv1d, nn.ConvTranspose1d),
    2: (nn.Conv2d, nn.ConvTranspose2d),
}


class GridSettings(MethodSettings):
    extent: float = Field(2.1, gt=0, le=1000)
    """The grid reaches at least this far from its centre, along each input."""
    follows_context: bool = False
    """Whether it is centred on the context, which makes the model translation equivariant.

    If not, it is centred on 0 and must hold every input.
    """
    points_per_unit: int = Field(64, ge=1, le=1024)
    """The density of the grid."""
    channels: int = Field(64, ge=1, le=1024)
    """Channels at each level of the U-Net."""
    levels: int = Field(6, ge=1, le=12)
    """Levels of the U-Net, each of which halves the grid."""


class UNet(nn.Module):
    """On (tasks, channels, *grid), where each side of the grid is a multiple of 2 ** levels."""

    def __init__(self, axes: int, inputs: int, outputs: int, channels: int, levels: int) -> None:
        super().__init__()
        (convolution, transposed), padding = LAYERS[axes], KERNEL_SIZE // 2
        self.down = nn.ModuleList(
            convolution(size, channels, KERNEL_SIZE, stride=2, padding=padding)
            for size in [inputs] + [channels] * (levels - 1)
        )
        self.up = nn.ModuleList(
            transposed(size, channels, KERNEL_SIZE, 2, padding, output_padding=1)
            for size in [channels] + [2 * channels] * (levels - 1)
        )
        self.last = convolution(channels + inputs, outputs, 1)

    def forward(self, features: Tensor) -> Tensor:
        skipped = []
        for layer in self.down:
            skipped.append(features)
            features = layer(features).relu_()
        for layer in self.up:
            features = torch.cat([layer(features).relu_(), skipped.pop()], dim=1)
        return self.last(features)


class GridProcess(Method):
    """It gives `size` outputs at each target, for a subclass to read as a distribution."""

    settings: GridSettings
    grid: Tensor

    @classmethod
    def objection(cls, task: Task) -> str | None:
        return None if task.shapes.x in LAYERS else "its inputs must have one or two dimensions"

    def __init__(self, settings: GridSettings, shapes: Shapes, size: int) -> None:
        super().__init__(settings, shapes)
        # The targets do not decide the grid, so that no prediction depends on the other targets.
        spacing, multiple = 1 / settings.points_per_unit, 2**settings.levels
        side = multiple * math.ceil((2 * settings.extent / spacing + 1) / multiple)
        self.register_buffer("grid", spacing * (torch.arange(side) - (side - 1) / 2))
        self.log_scales = nn.Parameter(torch.full((2,), math.log(2 * spacing)))  # onto it, off it
        self.unet = UNet(shapes.x, 1 + shapes.y, size, settings.channels, settings.levels)
        self.far_away = nn.Parameter(torch.zeros(size)) if settings.follows_context else None

    def outputs(self, context: Points, x: Tensor) -> Tensor:
        if not self.settings.follows_context:
            self.require_on_grid(torch.cat([context.x, x], dim=1))
            return self.through(self.grid, context, x)
        centre = midrange(context)
        seen = (context.x - centre) * context.mask.unsqueeze(-1)
        context, x = Points(seen, context.y, context.mask), x - centre
        if self.training:
            self.require_on_grid(seen)
            return self.through(self.grid, context, x)
        # In testing, a context that is too wide for the grid gets a multiple of it.
        widths = (seen.abs().amax(dim=(1, 2)) / self.settings.extent).ceil().clamp(min=1)
        found = x.new_empty(*x.shape[:2], self.unet.last.out_channels)
        for width in widths.unique().tolist():
            side, tasks = int(width) * len(self.grid), widths == width
            grid = (torch.arange(side).to(x) - (side - 1) / 2) / self.settings.points_per_unit
            found[tasks] = self.through(grid, context[tasks], x[tasks])
        return found

    def through(self, grid: Tensor, context: Points, x: Tensor) -> Tensor:
        density, data = self.onto_grid(grid, context).tensor_split([1], dim=1)
        features = self.unet(torch.cat([density, data / (density + 1e-8)], dim=1))
        return self.off_grid(grid, features, x)

    def onto_grid(self, grid: Tensor, context: Points) -> Tensor:
        """Kernel-weighted counts of the points, and sums of their y: (tasks, 1 + y, *grid)."""
        *first, last = (
            each.clamp(min=NEGLIGIBLE).exp()
            for each in closeness(grid, context.x, self.log_scales[0])
        )
        sums = context.mask.unsqueeze(1) * nn.functional.pad(context.y.mT, (0, 0, 1, 0), value=1)
        return torch.einsum("tcp,tpi,tpj->tcij", sums, *first, last) if first else sums @ last

    def off_grid(self, grid: Tensor, features: Tensor, x: Tensor) -> Tensor:
        """A kernel-weighted mean of the features, which gives way to `far_away` past their edge."""
        near = closeness(grid, x, self.log_scales[1])
        *first, last = (each.softmax(dim=-1) for each in near)
        if first:
            found = torch.einsum("tpi,tpj,tcij->tpc", *first, last, features)
        else:
            found = last @ features.mT
        if self.far_away is None:
            return found
        nearest = torch.stack([each.amax(dim=-1, keepdim=True) for each in near]).sum(dim=0)
        return self.far_away + (nearest - OFF_THE_GRID).sigmoid() * (found - self.far_away)

    def require_on_grid(self, x: Tensor) -> None:
        # Training on a GPU cannot stop to look, so there it is scoring that finds such an input.
        if x.is_cpu or not self.training:
            on_grid = (x.abs() <= self.settings.extent).all().cpu()
            torch._assert_async(on_grid, "An input is off the grid: raise `extent`.")


def closeness(grid: Tensor, x: Tensor, log_scale: Tensor) -> list[Tensor]:
    """The log of a Gaussian kernel (tasks, points, grid) along each input."""
    factor = -0.5 * (-2 * log_scale).exp()
    return [(each - grid).square() * factor for each in x.split(1, dim=-1)]


def midrange(points: Points) -> Tensor:
    is_padding = points.mask.unsqueeze(-1) == 0
    low = points.x.masked_fill(is_padding, math.inf).amin(dim=1, keepdim=True)
    high = points.x.masked_fill(is_padding, -math.inf).amax(dim=1, keepdim=True)
    return ((low + high) / 2).nan_to_num()
