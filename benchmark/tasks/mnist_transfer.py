"""Image completion by the protocol of Nguyen and Grover (ICML 2022), learned on MNIST.

It is tested on MNIST, and on Fashion-MNIST, which no model sees in training.
"""

from collections.abc import Callable, Iterator

import torch
from pydantic import Field
from torch import Generator, Tensor

from benchmark.contracts import Batch, Evaluation, Shapes, Task, TaskSettings
from benchmark.tasks import _images, fashion_mnist, mnist

FEWEST = 3  # of the context, and of the targets
TEST_BATCH = 16


class TransferSettings(TaskSettings):
    points: int = Field(199, ge=2 * FEWEST, le=28 * 28)
    """The most pixels of an image, its context and its targets together."""
    training_images: int = Field(59500, ge=1)
    """The first of MNIST's training images."""
    validation_images: int = Field(500, ge=1)
    """Those that follow, in each data set."""
    test_images: int = Field(10000, ge=1)
    """The first of each data set's test images."""
    generated: bool = False
    """Whether random blurs stand in for the data sets. Only the smoke budget allows it."""


class Transfer(Task):
    settings: TransferSettings
    scoring_settings = (*Task.scoring_settings, "test_images")
    shapes = Shapes(x=2, y=1)
    scores_context = False

    def __init__(self, settings: TransferSettings) -> None:
        super().__init__(settings)
        shared = settings.model_dump(exclude={"points"})
        own = mnist.DigitSettings.model_construct(**shared, centred=True)
        self.digits = mnist.Digits(own)
        self.tests = {"mnist": self.digits, "fashion_mnist": fashion_mnist.Clothes(own)}

    def prepare_data(self, download: bool) -> None:
        for each in self.tests.values():
            each.prepare_data(download)

    def data_digest(self) -> str | None:
        return "".join(each.data_digest() or "" for each in self.tests.values()) or None

    def training_digest(self) -> str | None:
        return self.digits.training_digest()

    def sampler(self, generator: Generator) -> Callable[[], Batch]:
        settings, images = self.settings, self.digits.images("training", generator)
        slot, shape = torch.arange(settings.points, device=images.device), (settings.batch_size,)

        def draw() -> Batch:
            chosen = images[
                torch.randint(len(images), shape, generator=generator, device=slot.device)
            ]
            points = self.digits.pick(chosen, _images.shuffled(chosen, generator)[:, : len(slot)])
            size, total = self.sizes(generator)
            target = points.masked(slot < total)
            context, held_out = target.masked(slot < size), target.masked(slot >= size)
            return Batch(context[:, :-FEWEST], target, held_out[:, FEWEST:])

        return draw

    def evaluations(self, generator: Generator) -> Iterator[Evaluation]:
        for test, task in self.tests.items():
            for images in task.images(self.split, generator).split(TEST_BATCH):
                size, total = map(int, self.sizes(generator))
                points = task.pick(images, _images.shuffled(images, generator)[:, :total])
                yield Evaluation(points, size, {"test": test})

    def sizes(self, generator: Generator) -> tuple[Tensor, Tensor]:
        """A batch's number of context points, and of all its points."""
        lots = torch.rand(2, generator=generator, device=generator.device, dtype=torch.float64)
        size = FEWEST + (lots[0] * (self.settings.points - 2 * FEWEST + 1)).floor()
        return size, size + FEWEST + (lots[1] * (self.settings.points - size - FEWEST + 1)).floor()
