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
"""Plans, traces of today's code, and decoded images. Deleting it loses no result."""
PROJECT = ("benchmark", "baselines")
PLUGINS = Path("plugins")
PLUGIN_FOLDERS = {
    "baselines": "methods",
    "baselines.rl": "agents",
    "benchmark.tasks": "tasks",
    "benchmark.experiments": "experiments",
}
ADDED_NAMES = {
    *("bnp", "context_mean", "gp", "mixed_model", "random_search", "tnp_a", "tnp_nd", "told_aim"),
    *("atnp_fig4_fixed", "atnp_fig5_fixed", "atnp_table2_fixed", "gapminder_example"),
    *("bayes_opt", "leaderboard", "moenp_scale"),
    *("moenp_fig4_released", "moenp_fig7_released", "moenp_table1_released"),
}
"""Ours since the first release. A plug-in may have had one first, so it keeps that name."""
BUDGETS = ("smoke", "standard", "paper")
DATA_DIR_VARIABLE = "NPSUITE_DATA_DIR"


def own_tuned_folder() -> Path:
    """Where `tune` writes: into the checkout, or beside the results of an installed package."""
    return Path("benchmark/tuned") if Path.cwd().resolve() == SOURCE_ROOT else Path("tuned")


def folders_of(package: str, root: Path = SOURCE_ROOT) -> list[Path]:
    """Where a package's files are: in the source, and then among the user's plug-ins."""
    own = [(PLUGINS / PLUGIN_FOLDERS[package]).absolute()] if package in PLUGIN_FOLDERS else []
    return [root.joinpath(*package.split(".")), *own]


def file_in(package: str, name: str, root: Path = SOURCE_ROOT) -> Path | None:
    paths = [folder / name for folder in folders_of(package, root)]
    is_yielded = name.rpartition(".")[0] in ADDED_NAMES
    return next(filter(Path.is_file, reversed(paths) if is_yielded else paths), None)


def data_dir() -> Path:
    return Path(os.environ.get(DATA_DIR_VARIABLE) or "data").expanduser()


def use_data_dir(folder: str | None) -> None:
    """Set the folder of the data sets, for this process and those that it starts."""
    if folder:
        os.environ[DATA_DIR_VARIABLE] = folder
