"""Where things are. Everything that npsuite writes is relative to the working folder."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
SOURCE_ROOT = PACKAGE.parent
RESULTS, FIGURES = Path("results"), Path("figures")
PUBLISHED = "published"
BUDGETS = ("smoke", "standard", "paper")


def own_tuned_folder() -> Path:
    """Where `tune` writes: into the checkout, or beside the results of an installed package."""
    return Path("benchmark/tuned") if Path.cwd().resolve() == SOURCE_ROOT else Path("tuned")
