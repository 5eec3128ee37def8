"""CIFAR-10 (Krizhevsky, Nair and Hinton), from its binary or Python version, packed or not."""

import codecs
import io
import pickle
import tarfile
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.tasks.datasets.store import Dataset, Images

URL = "https://www.cs.toronto.edu/~kriz/cifar-10-python.tar.gz"
MD5 = "c58f30108f718f92721af3b95e74349a"
BATCHES = {"train": [f"data_batch_{number}" for number in range(1, 6)], "test": ["test_batch"]}
UNPACKED = ("cifar-10-batches-bin/{}.bin", "cifar-10-batches-py/{}", "{}.bin", "{}")
ARCHIVES = ("cifar-10-binary.tar.gz", "cifar-10-python.tar.gz")
PIXEL_BYTES = 3 * 32 * 32


class ArrayUnpickler(pickle.Unpickler):
    """Builds NumPy arrays and plain values. Any other name in a pickle could run code."""

    def find_class(self, module: str, name: str) -> Any:
        rebuild = np.empty(0).__reduce__()[0]
        allowed = {
            "numpy.core.multiarray._reconstruct": rebuild,
            "numpy._core.multiarray._reconstruct": rebuild,
            "numpy.ndarray": np.ndarray,
            "numpy.dtype": np.dtype,
            "_codecs.encode": codecs.encode,  # how Python 3 writes bytes for Python 2
        }
        if f"{module}.{name}" not in allowed:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}")
        return allowed[f"{module}.{name}"]


class CIFAR10(Dataset):
    name = "CIFAR-10"
    shape = (32, 32, 3)
    folders = ("", "cifar10", "cifar-10", "CIFAR10")
    remedy = (
        "Put the whole of cifar-10-python.tar.gz or cifar-10-binary.tar.gz in data_dir, packed or "
        "not. If it has no part of CIFAR-10, the first is downloaded when a run needs it."
    )

    def files(self) -> list[Path]:
        names = [name for of_split in BATCHES.values() for name in of_split]
        found = (self.find(layout.format(name) for layout in UNPACKED) for name in names)
        unpacked, archive = list(filter(None, found)), self.find(ARCHIVES)
        return [archive] if archive and len(unpacked) < len(names) else unpacked

    def download(self) -> None:
        if not self.files():
            self.fetch(URL, MD5, "")

    def decode(self, files: list[Path]) -> dict[str, Images]:
        batches: dict[str, Images] = {}
        for path in files:
            with self.reading(path):
                batches |= self.read(path)
        # After a missing batch, images would not have their official places.
        return {
            split: self.stack([batches[name] for name in takewhile(batches.__contains__, names)])
            for split, names in BATCHES.items()
        }

    def read(self, path: Path) -> dict[str, Images]:
        if path.name not in ARCHIVES:
            return {path.stem: images_of(path.read_bytes(), path.suffix)}
        with tarfile.open(path) as archive:
            return {
                name.stem: images_of(file.read(), name.suffix)
                for member in archive
                if (name := Path(member.name)).stem in BATCHES["train"] + BATCHES["test"]
                and (file := archive.extractfile(member))
            }


def images_of(batch: bytes, suffix: str) -> Images:
    if suffix == ".bin":
        if len(batch) % (1 + PIXEL_BYTES):
            raise ValueError("it ends in the middle of a record")
        records = np.frombuffer(batch, np.uint8).reshape(-1, 1 + PIXEL_BYTES)
        if (records[:, 0] > 9).any():
            raise ValueError("it has a label above 9")
        pixels = records[:, 1:]
    else:
        content = ArrayUnpickler(io.BytesIO(batch), encoding="latin1").load()
        pixels = content["data"] if "data" in content else content[b"data"]
        if (pixels.dtype, pixels.shape[1:]) != (np.uint8, (PIXEL_BYTES,)):
            raise ValueError("its data are not rows of 3,072 bytes")
    return pixels.reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
