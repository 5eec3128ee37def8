"""Completion of CIFAR-10's photographs (Krizhevsky, Nair and Hinton), 32 × 32 and in colour."""

from benchmark.datasets.cifar10 import CIFAR10
from benchmark.tasks._images import ImageCompletion


class Photographs(ImageCompletion):
    dataset = CIFAR10()
