"""Where things are. Everything that npsuite writes is relative to the working folder."""

import os
from pathlib import Path


def followed(link: Path) -> Path:
    """A link's path, or its target if git wrote it as text, as with `core.symlinks` off."""
    is_text = link.is_file() and link.read_bytes().startswith(b"../")
    return (link.parent / link.read_text()).resolve() if is_text else link


PACKAGE = Path(__file__).resolve().parent
SOURCE_ROOT = PACKAGE.parent
RESULTS, FIGURES = Path("results"), Path("figures")
PUBLISHED = "published"
SHIPPED = followed(PACKAGE / PUBLISHED)
"""The published results that come with the package."""
EXAMPLE_TABLE = PACKAGE / "examples" / "gapminder.tsv"
CACHE = Path(".snakemake/npsuite")
"""Plans, locks and decoded images. Deleting it loses no result."""
PROJECT = ("benchmark", "baselines")
PLUGINS = Path("plugins")
PLUGIN_FOLDERS = {
    "baselines": "methods",
    "baselines.rl": "agents",
    "benchmark.tasks": "tasks",
    "benchmark.experiments": "experiments",
}
BUDGETS = ("smoke", "standard", "paper")
DATA_DIR_VARIABLE = "NPSUITE_DATA_DIR"


def own_tuned_folder() -> Path:
    """Where `tune` writes: into the checkout, or beside the results of an installed package."""
    return Path("benchmark/tuned") if Path.cwd().resolve() == SOURCE_ROOT else Path("tuned")


def folders_of(package: str) -> list[Path]:
    """The folder of a package's plug-ins, and then that of its built-in files."""
    return [
        (PLUGINS / PLUGIN_FOLDERS[package]).absolute(),
        SOURCE_ROOT.joinpath(*package.split(".")),
    ]


def file_in(package: str, name: str) -> Path | None:
    """A package's file. A plug-in overrides a built-in of the same name."""
    return next(filter(Path.is_file, (folder / name for folder in folders_of(package))), None)


def overriding(package: str, name: str) -> str | None:
    """The path of the plug-in of this name, if it takes the place of a built-in."""
    own, built_in = (folder / name for folder in folders_of(package))
    return os.path.relpath(own) if own.is_file() and built_in.is_file() else None


def data_dir() -> Path:
    return Path(os.environ.get(DATA_DIR_VARIABLE) or "data").expanduser()


def use_data_dir(folder: str | None) -> None:
    """Set the folder of the data sets, for this process and those that it starts."""
    if folder:
        os.environ[DATA_DIR_VARIABLE] = folder
