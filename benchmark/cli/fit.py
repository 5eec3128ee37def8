"""`npsuite fit` and `npsuite predict`: a model of a table, and the gaps that it fills."""

import os
import warnings
from pathlib import Path
from typing import Any

from benchmark.cli.compare import read_aloud
from benchmark.config.validation import naming
from benchmark.errors import UserError, warn
from benchmark.models.fitted import from_file
from benchmark.models.fitting import cell_for, fitted_to
from benchmark.models.model_files import refuse_to_replace
from benchmark.outputs import refuse_to_overwrite, write_outputs
from benchmark.tasks.tabular import files
from benchmark.tasks.tabular.cells import DECIMAL_COMMA, parsed
from benchmark.tasks.tabular.columns import Roles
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
    cell = cell_for(method, budget, forecast, settings)
    model = fitted_to(read_aloud(file, roles), cell, seed)
    model.save(out)
    print(f"Saved {model} as {out}.")


def predict(model_file: Path, file: Path, out: Path) -> None:
    refuse_unfit_output(out, model_file, file)
    refuse_to_overwrite([out])
    process.configure()
    model = from_file(model_file)
    roles = model.description.roles
    given = files.read(file, roles.names)
    with naming(file), warnings.catch_warnings(record=True) as notes:
        filled = model.fill(given)
    for note in notes:
        warn(str(note.message))
    added = filled.iloc[:, given.shape[1] :]
    separator = files.header_of(file, roles.names)[0] if files.holds_text(file) else ","
    first_y = given[roles.spelled_as_in(given).y[0]]
    is_comma = parsed(first_y, ("number",), model.description.outputs[0].form).form == DECIMAL_COMMA
    write_outputs({out: files.as_file(filled, out, separator, "," if is_comma else ".")})
    print(f"Filled {added.notna().any(axis='columns').sum():,} of {len(given):,} rows, in {out}.")


def refuse_unfit_output(out: Path, *inputs: Path) -> None:
    """Before any work is done, which would be lost."""
    if out.exists() and any(each.exists() and out.samefile(each) for each in inputs):
        raise UserError(f"--out would replace {out}, which is an input. Give another name.")
    folder = next(each for each in out.absolute().parents if each.exists())
    if out.is_dir() or not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(f"Cannot write {out}. Give --out a file in a folder that you can write to.")
