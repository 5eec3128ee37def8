"""`npsuite fit` and `npsuite predict`: a model of a table, and the gaps that it fills."""

import os
import warnings
from pathlib import Path
from typing import Any

from benchmark.cli.compare import read_aloud
from benchmark.config.validation import naming
from benchmark.errors import UserError, warn
from benchmark.models.fitted import from_file
from benchmark.models.fitting import cells_for, fitted_to
from benchmark.models.model_files import refuse_to_replace
from benchmark.models.writing import as_file
from benchmark.outputs import refuse_to_overwrite, write_outputs
from benchmark.tasks.tabular import reading
from benchmark.tasks.tabular.roles import Roles
from benchmark.train import process


def fit(
    file: Path,
    roles: Roles,
    out: Path,
    method: str,
    budget: str,
    forecast: bool,
    seed: int,
    settings: dict[str, Any],
) -> None:
    refuse_unfit_output(out, file)
    refuse_to_replace(out)
    process.configure()
    cells = cells_for(method, budget, forecast, settings)
    model = fitted_to(read_aloud(file, roles), cells, seed)
    model.save(out)
    print(f"Saved {model} as {out}.")


def predict(model_file: Path, file: Path, out: Path, read: dict[str, str] | None = None) -> None:
    refuse_unfit_output(out, model_file, file)
    refuse_to_overwrite([out])
    process.configure()
    model = from_file(model_file)
    given = reading.read(file, model.description.roles.names)
    with naming(file), warnings.catch_warnings(record=True) as notes:
        filled = model.fill(given, read)
    for note in notes:
        warn(str(note.message))
    added, shown = filled.iloc[:, given.shape[1] :], given.attrs
    remembered = (
        model.description.parts[0].outputs[0].form if shown.get("separator", ",") != "," else ""
    )
    write_outputs(
        {out: as_file(filled, out, "," if (shown.get("decimal") or remembered) == "," else ".")}
    )
    print(f"Filled {added.notna().any(axis='columns').sum():,} of {len(given):,} rows, in {out}.")


def refuse_unfit_output(out: Path, *inputs: Path) -> None:
    """Before any work is done, which would be lost."""
    if out.exists() and any(each.exists() and out.samefile(each) for each in inputs):
        raise UserError(f"--out would replace {out}, which is an input. Give another name.")
    folder = next(each for each in out.absolute().parents if each.exists())
    if out.is_dir() or not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(f"Cannot write {out}. Give --out a file in a folder that you can write to.")
