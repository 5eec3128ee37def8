"""Completion of CIFAR-10's photographs (Krizhevsky, Nair and Hinton), 32 × 32 and in colour."""

from benchmark.tasks._images import ImageCompletion
from benchmark.tasks.datasets.cifar10 import CIFAR10


class Photographs(ImageCompletion):
    dataset = CIFAR10()
