"""The weights that come with the package, as safetensors beside the published records."""

from collections.abc import Iterator
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from benchmark.config.experiments import experiment
from benchmark.errors import UserError, refuse_newer, warn
from benchmark.paths import PUBLISHED
from benchmark.store import checkpoints, records
from benchmark.store.manifests import Manifest, published_in, still_defined
from benchmark.store.runs import Run

FORMAT = 1
SUFFIX = ".safetensors"


def path_of(run: Run) -> Path:
    return run.weights_path.with_suffix(SUFFIX)


def runs_that_ship(manifest: Manifest) -> Iterator[Run]:
    """The first seed of each row, if the experiment ships its weights."""
    if experiment(manifest.experiment).ships_weights:
        for row in manifest.rows:
            yield from (run for run in manifest.runs_of(row)[:1] if run.cell.method != "oracle")


def files_of(manifest: Manifest, home: str) -> dict[Path, bytes]:
    """The weights of a table's runs as they would be at an origin."""
    found = {}
    for run in runs_that_ship(manifest):
        if run.weights_path.exists():
            found[path_of(run.within(home))] = as_bytes(
                checkpoints.load(run.weights_path)["method"]
            )
        elif path_of(run).exists():
            found[path_of(run.within(home))] = path_of(run).read_bytes()
        elif not path_of(run.within(home)).exists():
            warn(f"{run} has no weights here, so none are published.")
    return found


def as_bytes(weights: dict[str, Tensor]) -> bytes:
    apart = {k: v.clone(memory_format=torch.contiguous_format) for k, v in weights.items()}
    return safetensors.torch.save(apart, {"npsuite_format": str(FORMAT)})


def load(path: Path) -> dict[str, Tensor]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            refuse_newer(path, int(file.metadata()["npsuite_format"]), FORMAT)
        return safetensors.torch.load_file(path)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged. Install npsuite again.") from error


def shipped(task: str, method: str, budget: str, seed: int) -> Iterator[records.Record]:
    """The records of such runs whose weights are shipped."""
    for manifest in still_defined(published_in(PUBLISHED)):
        for run in runs_that_ship(manifest):
            cell = run.cell
            is_meant = (cell.task, cell.method, cell.budget, run.seed) == (
                task,
                method,
                budget,
                seed,
            )
            if is_meant and path_of(run).exists():
                yield records.read(run)
