"""Image completion: a task is an image, x is a pixel's place in [0, 1]², and y its colour."""

import base64
import hashlib
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Generator, Tensor
from torch.nn.functional import interpolate

from benchmark.contracts import Batch, Evaluation, Points, Shapes, Task, TaskSettings
from benchmark.tasks.datasets.store import Dataset

HELD_TOGETHER = 250  # images of one evaluation, which bounds memory
GENERATED_IMAGES = 32  # at most
VALIDATION_CONTEXTS = (10, 100, 500)


class ImageSettings(TaskSettings):
    training_images: int = Field(3000, ge=1)
    """The first of the data set's training images."""
    validation_images: int = Field(500, ge=1)
    """Those that follow."""
    test_images: int = Field(500, ge=1)
    """The first of its test images, or those that follow the validation images."""
    official_test: bool = True
    """Whether test images come from the data set's test split."""
    generated: bool = False
    """Whether random blurs stand in for the data set. Only the smoke budget allows it."""
    centred: bool = False
    """Whether places run from −1 to 1 and colours from −0.5 to 0.5, which rescales no score."""
    points: PositiveInt = 256
    """Pixels of each image in an update, the context among them."""
    training_context: tuple[PositiveInt, PositiveInt] = (1, 200)
    """The range from which an update's context size is drawn."""
    test_contexts: tuple[PositiveInt, ...] = Field((10, 100, 200, 500, 800, 1000), min_length=1)
    """The context sizes at which held-out images are scored."""
    test_orders: tuple[Literal["random", "ordered"], ...] = Field(
        ("random", "ordered"), min_length=1
    )
    """Whether those contexts are random pixels, or the first in reading order."""
    validations: int = Field(0, ge=0, le=1000)
    """Times in a run that validation images are completed from 10, 100 and 500 random pixels."""
    example_images: int = Field(3, ge=1, le=100)
    """Held-out images whose completions the record keeps."""
    example_contexts: tuple[PositiveInt, ...] = Field((10, 500, 1000), min_length=1)
    """The numbers of random pixels that these are completed from."""

    pixels: ClassVar[int] = 32 * 32

    @model_validator(mode="after")
    def check_ranges(self) -> Self:
        if not self.training_context[0] <= self.training_context[1] < self.points:
            raise ValueError("training_context must be [low, high] with low <= high < points")
        for name in ("points", "test_contexts", "example_contexts"):
            if torch.tensor(getattr(self, name)).max() > self.pixels:
                raise ValueError(f"{name} cannot exceed an image's {self.pixels} pixels")
        return self


class ImageCompletion(Task):
    settings: ImageSettings
    dataset: ClassVar[Dataset]
    scores_context = True  # both papers score every pixel
    scoring_settings = (
        *Task.scoring_settings,
        *("test_images", "test_contexts", "test_orders", "example_images", "example_contexts"),
    )

    def __init__(self, settings: ImageSettings) -> None:
        super().__init__(settings)
        self.side, _, channels = self.dataset.shape
        self.shapes = Shapes(x=2, y=channels)

    @cached_property
    def splits(self) -> dict[str, Tensor]:
        """The stored bytes (images, pixels, channels) of each split."""
        settings = self.settings
        sizes = [settings.training_images, settings.validation_images, settings.test_images]
        if settings.official_test:
            stored = {"train": sizes[:2], "test": sizes[2:]}
        else:
            stored = {"train": sizes}
        parts = [
            part.flatten(1, 2)
            for split, of_split in stored.items()
            for part in torch.from_numpy(self.dataset.images(split, sum(of_split))).split(of_split)
        ]
        return dict(zip(("training", "validation", "test"), parts, strict=True))

    def prepare_data(self, download: bool) -> None:
        if not self.settings.generated:
            self.dataset.prepare(download)

    def data_digest(self) -> str | None:
        return self.digest_of("training", "validation", "test")

    def training_digest(self) -> str | None:
        return self.digest_of("training")

    def digest_of(self, *splits: str) -> str | None:
        if self.settings.generated:
            return None
        digest = hashlib.sha256()
        for split in splits:
            digest.update(self.splits[split].numpy().data)
        return digest.hexdigest()[:16]

    def images(self, split: str, generator: Generator) -> Tensor:
        if not self.settings.generated:
            return self.splits[split].to(generator.device)
        count = min(getattr(self.settings, f"{split}_images"), GENERATED_IMAGES)
        coarse = torch.rand(
            count, self.shapes.y, 3, 3, generator=generator, device=generator.device
        )
        blurs = interpolate(coarse, self.side, mode="bilinear")
        return (255 * blurs).to(torch.uint8).flatten(2).mT

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        settings, images = self.settings, self.images("training", generator)

        def draw() -> Batch:
            size = (settings.batch_size,)
            chosen = images[
                torch.randint(len(images), size, generator=generator, device=images.device)
            ]
            target = self.pick(chosen, shuffled(chosen, generator)[:, : settings.points])
            return Batch.split(target, settings.training_context, generator)

        return draw

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        for images in self.images(self.split, generator).split(HELD_TOGETHER):
            places = {"random": shuffled(images, generator), "ordered": in_reading_order(images)}
            for order in self.settings.test_orders:
                points = self.pick(images, places[order])
                for size in self.settings.test_contexts:
                    conditions: dict[str, int | str] = {"order": order, "context": size}
                    # Diagnostics double the cost, and only curves over training show them.
                    wanted = self.settings.scores_per_decade > 0
                    yield Evaluation(points, size, conditions, diagnostics=wanted)

    @property
    def validations(self) -> int:
        return self.settings.validations

    def validation_evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        for images in self.images("validation", generator).split(HELD_TOGETHER):
            points = self.pick(images, shuffled(images, generator))
            for size in VALIDATION_CONTEXTS:
                yield Evaluation(points, size, {"order": "random", "context": size})

    def example(self, generator: Generator) -> Evaluation:
        """Each image once per context size: random pixels, then all pixels in reading order."""
        sizes = torch.tensor(self.settings.example_contexts)
        images, most = (
            self.images(self.split, generator)[: self.settings.example_images],
            int(sizes.max()),
        )
        places = torch.cat([shuffled(images, generator)[:, :most], in_reading_order(images)], dim=1)
        points = self.pick(images, places)[torch.arange(len(images)).repeat_interleave(len(sizes))]
        slot = torch.arange(points.slots)
        real = (slot < sizes.repeat(len(images)).unsqueeze(1)) | (slot >= most)
        return Evaluation(points.masked(real), most)

    def example_rows(
        self, example: Evaluation, found: Mapping[str, Tensor]
    ) -> list[dict[str, Any]]:
        """One row per completion, whose pictures are bytes in reading order, in Base64."""
        rows, x, grey = [], example.context.x, 0.0
        if self.settings.centred:
            x, grey = (x + 1) / 2, 0.5
        for index, mask in enumerate(example.context.mask.bool()):
            row, column = (x[index, mask] * (self.side - 1)).round().long().T
            given = torch.zeros(self.side, self.side).index_put((row, column), torch.ones(1))
            whole = {name: values[index, example.context_size :] for name, values in found.items()}
            pictures = {"given": given} | {
                name: (255 * (whole[name] + grey).nan_to_num().clamp(0, 1)).round()
                for name in ("y", "mean")
            }
            if "prior_gate" in whole:
                pictures["expert"] = whole["prior_gate"].argmax(dim=-1)
            rows.append(
                {"example": index // len(self.settings.example_contexts), "context": len(row)}
                | {name: as_text(values) for name, values in pictures.items()}
            )
        return rows

    def pick(self, images: Tensor, places: Tensor) -> Points:
        """The pixels with these numbers (images, points), counted in reading order."""
        x = torch.stack([places // self.side, places % self.side], dim=-1) / (self.side - 1)
        y = images.take_along_dim(places.unsqueeze(-1), dim=1) / 255
        return Points.of(2 * x - 1, y - 0.5) if self.settings.centred else Points.of(x, y)


def shuffled(images: Tensor, generator: Generator) -> Tensor:
    return torch.rand(images.shape[:2], generator=generator, device=images.device).argsort(dim=1)


def in_reading_order(images: Tensor) -> Tensor:
    return torch.arange(images.shape[1]).expand(images.shape[:2])


def as_text(values: Tensor) -> str:
    return base64.b64encode(values.to("cpu", torch.uint8).numpy().tobytes()).decode()
