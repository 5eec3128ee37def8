"""The places that the config key `reuse` names."""

from pathlib import Path

from benchmark.config.options import Options
from benchmark.errors import UserError
from benchmark.paths import PUBLISHED, RESULTS, SHIPPED
from benchmark.store.runs import OWN, folder_of


def reused_origins(options: Options) -> list[str]:
    return [origin_at(place, options.budget) for place in options.reuse]


def origin_at(place: str, budget: str) -> str:
    """The origin in a working folder, in its `results/`, or in a folder that holds `runs/`."""
    if place == PUBLISHED:
        if not (SHIPPED / "runs").is_dir():
            raise UserError(f"This copy of npsuite has no shipped records in {SHIPPED}.")
        return PUBLISHED
    given = Path(place).expanduser()
    for folder in (given / budget, given / RESULTS / budget, given):
        if (folder / "runs").is_dir():
            return f"./{folder}" if str(folder) == PUBLISHED else str(folder)
    raise UserError(
        f"reuse names {place!r}, which holds no records of the {budget} budget.\n"
        "Give `published`, or folders such as ../lab/results, separated by commas."
    )


def record_paths(options: Options) -> set[str]:
    """Every record that a workflow with these options can see."""
    folders = [folder_of(origin, options.budget) for origin in [OWN, *reused_origins(options)]]
    return {str(path) for folder in folders for path in folder.glob("runs/*/*/*/record.json")}
