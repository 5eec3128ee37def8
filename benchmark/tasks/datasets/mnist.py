"""MNIST and Fashion-MNIST, from their IDX files, packed or not."""

import gzip
import struct
from pathlib import Path
from typing import ClassVar

import numpy as np

from benchmark.tasks.datasets.store import Dataset, Images

PREFIXES = {"train": "train", "test": "t10k"}
HEADER = struct.Struct(">4i")  # this, the number of images, rows, columns
IMAGE_FILE = 2051


class MNIST(Dataset):
    name = "MNIST"
    shape = (28, 28, 1)
    folders: ClassVar[tuple[str, ...]] = ("mnist", "MNIST/raw", "MNIST", "")
    url = "https://ossci-datasets.s3.amazonaws.com/mnist"
    checksums = ("f68b3c2dcbeaaa9fbdd348bbdeb94873", "9fb629c4189551a2d022fa330f9573f3")
    remedy = (
        "Put train-images-idx3-ubyte.gz and t10k-images-idx3-ubyte.gz in data_dir. "
        "A missing one is downloaded when a run needs it."
    )

    def file(self, split: str) -> Path | None:
        endings = ("-idx3-ubyte", ".idx3-ubyte", "-idx3-ubyte.gz")
        names = [f"{PREFIXES[split]}-images{ending}" for ending in endings]
        found = self.find(names)
        if found and found.is_dir():  # Kaggle's copy has a folder for each file
            return self.find(f"{found.name}/{name}" for name in names)
        return found

    def files(self) -> list[Path]:
        return list(filter(None, map(self.file, PREFIXES)))

    def download(self) -> None:
        for (split, prefix), md5 in zip(PREFIXES.items(), self.checksums, strict=True):
            if not self.file(split):
                self.fetch(f"{self.url}/{prefix}-images-idx3-ubyte.gz", md5, self.folders[0])

    def decode(self, files: list[Path]) -> dict[str, Images]:
        return {
            split: self.stack([self.read(path) for path in files if path.name.startswith(prefix)])
            for split, prefix in PREFIXES.items()
        }

    def read(self, path: Path) -> Images:
        with self.reading(path):
            content = path.read_bytes()
            content = gzip.decompress(content) if path.suffix == ".gz" else content
            kind, count, *size = HEADER.unpack_from(content)
            if (kind, *size) != (IMAGE_FILE, *self.shape[:2]):
                raise ValueError("its header is not that of 28 × 28 images")
            pixels = np.frombuffer(content, np.uint8, offset=HEADER.size)
            if pixels.size != count * 28 * 28:
                raise ValueError(f"it holds {pixels.size / 28**2:,g} of its {count:,} images")
            return pixels.reshape(-1, *self.shape)


class FashionMNIST(MNIST):
    """Its files have the names of MNIST's, so they need a folder of their own."""

    name = "Fashion-MNIST"
    folders = ("fashion-mnist", "fashion_mnist", "FashionMNIST/raw")
    url = "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com"
    checksums = ("8d4fb7e6c68d591d4c3dfef9ec88bf0d", "bef4ecab320f06d8554ea6380940ec79")
    remedy = MNIST.remedy.replace("in data_dir", "in data_dir/fashion-mnist")
