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
        seen = context.x
        if self.settings.follows_context:
            centre = midrange(context)
            seen, x = (seen - centre) * context.mask.unsqueeze(-1), x - centre
        else:
            self.require_on_grid(x)
        self.require_on_grid(seen)
        density, data = self.onto_grid(Points(seen, context.y, context.mask)).tensor_split([1], 1)
        return self.off_grid(self.unet(torch.cat([density, data / (density + 1e-8)], dim=1)), x)

    def onto_grid(self, context: Points) -> Tensor:
        """Kernel-weighted counts of the points, and sums of their y: (tasks, 1 + y, *grid)."""
        *first, last = (
            each.clamp(min=NEGLIGIBLE).exp()
            for each in self.closeness(context.x, self.log_scales[0])
        )
        sums = context.mask.unsqueeze(1) * nn.functional.pad(context.y.mT, (0, 0, 1, 0), value=1)
        return torch.einsum("tcp,tpi,tpj->tcij", sums, *first, last) if first else sums @ last

    def off_grid(self, features: Tensor, x: Tensor) -> Tensor:
        """A kernel-weighted mean of the features, which gives way to `far_away` past their edge."""
        closeness = self.closeness(x, self.log_scales[1])
        *first, last = (each.softmax(dim=-1) for each in closeness)
        if first:
            found = torch.einsum("tpi,tpj,tcij->tpc", *first, last, features)
        else:
            found = last @ features.mT
        if self.far_away is None:
            return found
        nearest = torch.stack([each.amax(dim=-1, keepdim=True) for each in closeness]).sum(dim=0)
        return self.far_away + (nearest - OFF_THE_GRID).sigmoid() * (found - self.far_away)

    def closeness(self, x: Tensor, log_scale: Tensor) -> list[Tensor]:
        """The log of a Gaussian kernel (tasks, points, grid) along each input."""
        factor = -0.5 * (-2 * log_scale).exp()
        return [(each - self.grid).square() * factor for each in x.split(1, dim=-1)]

    def require_on_grid(self, x: Tensor) -> None:
        # Training on a GPU cannot stop to look, so there it is scoring that finds such an input.
        if x.is_cpu or not self.training:
            on_grid = (x.abs() <= self.settings.extent).all().cpu()
            torch._assert_async(on_grid, "An input is off the grid: raise `extent`.")


def midrange(points: Points) -> Tensor:
    is_padding = points.mask.unsqueeze(-1) == 0
    low = points.x.masked_fill(is_padding, math.inf).amin(dim=1, keepdim=True)
    high = points.x.masked_fill(is_padding, -math.inf).amax(dim=1, keepdim=True)
    return ((low + high) / 2).nan_to_num()
