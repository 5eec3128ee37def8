"""Where things are. Everything that npsuite writes is relative to the working folder."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
SOURCE_ROOT = PACKAGE.parent
RESULTS, FIGURES = Path("results"), Path("figures")
PUBLISHED = "published"
BUDGETS = ("smoke", "standard", "paper")
DATA_DIR_VARIABLE = "NPSUITE_DATA_DIR"


def own_tuned_folder() -> Path:
    """Where `tune` writes: into the checkout, or beside the results of an installed package."""
    return Path("benchmark/tuned") if Path.cwd().resolve() == SOURCE_ROOT else Path("tuned")


def data_dir() -> Path:
    return Path(os.environ.get(DATA_DIR_VARIABLE) or "data").expanduser()


def use_data_dir(folder: str | None) -> None:
    """For this process and those that it starts."""
    if folder:
        os.environ[DATA_DIR_VARIABLE] = folder
