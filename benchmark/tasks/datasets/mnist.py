"""MNIST (LeCun, Cortes and Burges), from its IDX files, packed or not."""

import gzip
import struct
from pathlib import Path

import numpy as np

from benchmark.tasks.datasets.store import Dataset, Images

URL = "https://ossci-datasets.s3.amazonaws.com/mnist"
PREFIXES = {"train": "train", "test": "t10k"}
MD5 = {"train": "f68b3c2dcbeaaa9fbdd348bbdeb94873", "test": "9fb629c4189551a2d022fa330f9573f3"}
HEADER = struct.Struct(">4i")  # this, the number of images, rows, columns
IMAGE_FILE = 2051


class MNIST(Dataset):
    name = "MNIST"
    shape = (28, 28, 1)
    folders = ("mnist", "MNIST/raw", "MNIST", "")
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
        for split, prefix in PREFIXES.items():
            if not self.file(split):
                self.fetch(f"{URL}/{prefix}-images-idx3-ubyte.gz", MD5[split], "mnist")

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
