"""The weights that come with the package, as safetensors beside the published records."""

from collections.abc import Iterator
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from benchmark.errors import UserError, refuse_newer, warn
from benchmark.paths import PUBLISHED
from benchmark.store import checkpoints, finding, records
from benchmark.store.manifests import Manifest, published_in, still_defined
from benchmark.store.notes import Note
from benchmark.store.runs import Run

FORMAT = 1
SUFFIX = ".safetensors"


def path_of(run: Run) -> Path:
    return run.path("weights", SUFFIX)


def runs_that_ship(manifest: Manifest) -> Iterator[Run]:
    """The first seed of each row, if the experiment ships its weights."""
    if manifest.spec.ships_weights:
        for row in manifest.rows:
            yield from (run for run in manifest.runs_of(row)[:1] if run.cell.method != "oracle")


def files_of(manifest: Manifest, home: str) -> dict[Path, bytes]:
    """The weights of a table's runs as they would be at an origin."""
    found = {}
    for run in runs_that_ship(manifest):
        destination = path_of(run._replace(origin=home))
        trained = not run.origin and finding.find_weights(run.cell, run.seed)
        if trained and (weights := checkpoints.load(trained.path)["method"]) is not None:
            found[destination] = as_bytes(weights)
        elif path_of(run).exists():
            found[destination] = path_of(run).read_bytes()
        elif not destination.exists():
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


def shipped(wanted: Run) -> Iterator[Note]:
    """The notes of the shipped weights of this task, method, budget and seed."""
    for manifest in still_defined(published_in(PUBLISHED)):
        for run in runs_that_ship(manifest) if manifest.budget == wanted.cell.budget else []:
            if str(run) == str(wanted) and path_of(run).exists():
                yield Note(**records.header_at(run.record_path), path=path_of(run), is_scored=False)
