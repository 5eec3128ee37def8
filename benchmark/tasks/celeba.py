"""Completion of CelebA's faces (Liu, Luo, Wang and Tang), cropped and scaled to 32 × 32."""

from benchmark.datasets.celeba import CelebA
from benchmark.tasks._images import ImageCompletion


class Faces(ImageCompletion):
    dataset = CelebA()
