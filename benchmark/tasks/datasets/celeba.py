"""CelebA (Liu, Luo, Wang and Tang, ICCV 2015), from its aligned images, zipped or not."""

import zipfile
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageOps
from tqdm import tqdm

from benchmark.tasks.datasets.store import Dataset, Images

Folder: TypeAlias = Path | zipfile.Path

FOLDER, PARTITION = "img_align_celeba", "list_eval_partition.txt"
KAGGLES_PARTITION = "list_eval_partition.csv"
PARTS = {"train": ("0", "1"), "test": ("2",)}  # validation images follow the training ones
ALIGNED_SIZE = (178, 218)


class CelebA(Dataset):
    name = "CelebA"
    shape = (32, 32, 3)
    folders = ("celeba", "CelebA", "CelebA/Img", "CelebA/Eval", "")
    remedy = (
        f"Get {FOLDER}.zip and {PARTITION} from CelebA's authors, and put them in data_dir. "
        "The zip may be unpacked."
    )

    def files(self) -> list[Path]:
        pictures = self.find([f"{FOLDER}/{FOLDER}", FOLDER, f"{FOLDER}.zip"])
        partition = self.find([PARTITION, KAGGLES_PARTITION])
        return [pictures, partition] if pictures and partition else []

    def decode(self, files: list[Path]) -> dict[str, Images]:
        pictures, partition = files
        with self.reading(partition):
            part_of = parts_in(partition.read_text("utf-8-sig"))
        with self.reading(pictures):
            folder: Folder = pictures if pictures.is_dir() else zipfile.Path(pictures, f"{FOLDER}/")
        return {
            split: self.read(folder, [n for part in parts for n in part_of if part_of[n] == part])
            for split, parts in PARTS.items()
        }

    def read(self, folder: Folder, names: list[str]) -> Images:
        """The central square of each picture, scaled down."""
        images = np.empty((len(names), *self.shape), np.uint8)
        for index, name in enumerate(tqdm(names, "Decoding CelebA", unit="image", delay=1)):
            path = folder / name
            with self.reading(path), path.open("rb") as file, Image.open(file) as picture:
                if picture.size != ALIGNED_SIZE:
                    raise ValueError("it is not 178 × 218, as the aligned images are")
                images[index] = np.asarray(ImageOps.fit(picture.convert("RGB"), self.shape[:2]))
        return images


def parts_in(partition: str) -> dict[str, str]:
    """Each file's part, in the order of the files' names."""
    part_of = {}
    for number, line in enumerate(partition.splitlines(), 1):
        match line.replace(",", " ").split():
            case ["image_id", "partition"] if number == 1:
                pass
            case [name, "0" | "1" | "2" as part]:
                part_of[name] = part
            case [_, *_]:
                raise ValueError(f"line {number} is not a file name and then 0, 1 or 2")
    return dict(sorted(part_of.items()))
