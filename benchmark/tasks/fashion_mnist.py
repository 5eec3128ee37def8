"""Completion of Fashion-MNIST's clothes (Xiao, Rasul and Vollgraf), 28 × 28 and grey."""

from benchmark.tasks._images import ImageCompletion
from benchmark.tasks.datasets.mnist import FashionMNIST
from benchmark.tasks.mnist import DigitSettings


class Clothes(ImageCompletion):
    settings: DigitSettings
    dataset = FashionMNIST()
