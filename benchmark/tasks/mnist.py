"""Completion of MNIST's handwritten digits (LeCun, Cortes and Burges), 28 × 28 and grey."""

from typing import ClassVar

from benchmark.tasks._images import ImageCompletion, ImageSettings
from benchmark.tasks.datasets.mnist import MNIST


class DigitSettings(ImageSettings):
    pixels: ClassVar[int] = 28 * 28


class Digits(ImageCompletion):
    settings: DigitSettings
    dataset = MNIST()
