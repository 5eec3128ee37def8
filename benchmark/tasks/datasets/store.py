"""What all data sets share: finding their files, and keeping their decoded pixels."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from benchmark.errors import DataError
from benchmark.files import locked, write_atomically
from benchmark.paths import CACHE, data_dir

Images: TypeAlias = NDArray[np.uint8]
"""(images, rows, columns, channels)"""

SPLITS = ("train", "test")
DECODED = CACHE / "decoded"


class Dataset:
    name: ClassVar[str]
    shape: ClassVar[tuple[int, int, int]]
    folders: ClassVar[tuple[str, ...]]
    """Where in `data_dir` its files may be."""
    remedy: ClassVar[str]

    def files(self) -> list[Path]:
        """Those of its files that the user has."""
        raise NotImplementedError

    def decode(self, files: list[Path]) -> dict[str, Images]:
        """The images of each split, in their official order."""
        raise NotImplementedError

    def download(self) -> None:
        """Fetch what is missing, if the data set's terms allow it."""

    def prepare(self, download: bool) -> None:
        if download:
            self.download()
        if (files := self.files()) and not self.is_decoded():
            with locked(DECODED / f"{self.name}.lock"):
                if not self.is_decoded():  # by the process that held the lock
                    images = self.decode(files)
                    write_atomically({self.decoded(s): images[s].data for s in SPLITS})

    def images(self, split: str, count: int) -> Images:
        """The first images of a split, mapped from the file that `prepare` made."""
        if not self.is_decoded():
            raise self.error(f"There is no usable {self.name} in {data_dir()}.")
        size = self.decoded(split).stat().st_size // math.prod(self.shape)
        if size < count:
            files = ", ".join(map(str, self.files()))
            raise self.error(
                f"These settings need {count:,} {split} images of {self.name}, "
                f"but there are {size:,} in {files}."
            )
        return np.memmap(self.decoded(split), np.uint8, "c", shape=(count, *self.shape))

    def is_decoded(self) -> bool:
        return all(self.decoded(split).exists() for split in SPLITS)

    def decoded(self, split: str) -> Path:
        """The file of a split's decoded pixels. Its name changes with the user's files."""
        stats = [(path.resolve(), path.stat()) for path in self.files()]
        state = repr([(path, stat.st_size, stat.st_mtime_ns) for path, stat in stats])
        return DECODED / f"{self.name}-{hashlib.sha256(state.encode()).hexdigest()[:12]}.{split}"

    def find(self, names: Iterable[str]) -> Path | None:
        """The first of the names that exists."""
        places = (data_dir() / folder / name for name in names for folder in self.folders)
        return next(filter(Path.exists, places), None)

    def stack(self, parts: list[Images]) -> Images:
        return np.ascontiguousarray(np.concatenate([np.empty((0, *self.shape), np.uint8), *parts]))

    def fetch(self, url: str, md5: str, folder: str) -> None:
        """Download a file, which gets its name only once its checksum is right."""
        import pooch

        name, target = url.rpartition("/")[2], data_dir() / folder
        try:
            pooch.retrieve(url, f"md5:{md5}", name, target, progressbar=True)
        except ValueError as error:
            raise self.error(f"The download of {url} does not have its checksum.") from error
        except OSError as error:
            cause = error.strerror or type(error).__name__
            raise self.error(f"Cannot download {url} into {target} ({cause}).") from error

    @contextmanager
    def reading(self, path: object) -> Iterator[None]:
        """Turn any error in decoding a file into a message that names the file."""
        try:
            yield
        except DataError:
            raise
        except Exception as error:
            raise self.error(f"{path} is damaged, or is not {self.name}: {error}.") from error

    def error(self, problem: str) -> DataError:
        return DataError(f"{problem}\n{self.remedy}", needs=f"{self.name} in data_dir")
