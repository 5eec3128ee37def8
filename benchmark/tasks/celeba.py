"""Completion of CelebA's faces (Liu, Luo, Wang and Tang), cropped and scaled to 32 × 32."""

from benchmark.tasks._images import ImageCompletion
from benchmark.tasks.datasets.celeba import CelebA


class Faces(ImageCompletion):
    dataset = CelebA()
