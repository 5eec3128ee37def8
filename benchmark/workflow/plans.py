"""What each target needs. Making a plan imports PyTorch, so it is done aside and cached."""

import hashlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from benchmark.errors import UserError
from benchmark.paths import PLUGINS, PUBLISHED, SOURCE_ROOT, own_tuned_folder
from benchmark.running.identity import PROJECT
from benchmark.running.runs import Cell, Run
from benchmark.selections import Selection
from benchmark.workflow.options import Options

CACHE = Path(".snakemake/npsuite")


class Plan(BaseModel):
    options: Options
    selections: dict[str, Selection] = {}
    trials: list[Run] = []
    """The runs that `tune` compares."""
    obstacles: dict[str, str] = {}
    """Why a target cannot be made with these options. Other targets are not held up."""
    unsuited: dict[str, str] = {}
    """Why an experiment lacks methods that were asked for. Lacking all, it has no selection."""
    missing_data: dict[str, list[str]] = {}
    """Why rows of an experiment, or trials of `tune`, cannot be run."""

    def reads_data(self, name: str) -> bool:
        if name in self.selections:
            cells = self.selections[name].cells
        else:
            cells = [trial.cell for trial in self.trials if name == "tune"]
        return bool(self.missing_data.get(name)) or any(cell.data for cell in cells)

    def cells(self) -> Iterator[Cell]:
        for selection in self.selections.values():
            yield from selection.cells
        yield from (trial.cell for trial in self.trials)

    def cell(self, key: str) -> Cell:
        return next(cell for cell in self.cells() if cell.key == key)

    def check(self, target: str) -> None:
        if target in self.obstacles:
            raise UserError(self.obstacles[target])
        if self.is_empty(target):
            raise UserError(self.unsuited[target])

    def is_empty(self, name: str) -> bool:
        return name in self.unsuited and name not in {*self.selections, *self.obstacles}


def read(path: Path) -> Plan:
    return Plan.model_validate_json(path.read_bytes())


def cached_plan(options: Options, wanted: list[str], download: bool) -> Path:
    """The file of a plan that is up to date with the options, the source and the tuned values.

    It is also up to date with the data sets of the experiments that are wanted.
    """
    fingerprint = hashlib.sha256(f"{sys.executable} {options.model_dump_json()}".encode())
    for folder in [*(SOURCE_ROOT / package for package in PROJECT), own_tuned_folder(), PLUGINS]:
        for source in sorted([*folder.rglob("*.py"), *folder.rglob("*.yaml")]):
            fingerprint.update(str(source).encode() + source.read_bytes())
    path = CACHE / f"plan-{fingerprint.hexdigest()[:16]}.json"
    known = read(path) if path.exists() else None
    # Installing a package can lift an obstacle, and data and records can change.
    reusing = options.reuse == PUBLISHED
    if not known or any(reusing or n in known.obstacles or known.reads_data(n) for n in wanted):
        command = [*job_command(path), "plan", *wanted, *["--download"] * download]
        if status := subprocess.run(command, input=options.model_dump_json(), text=True).returncode:
            raise SystemExit(status)  # it has said why
    return path


def job_command(plan: Path) -> list[str]:
    """Runs `jobs.py` of this very copy of npsuite, whatever is installed or lies in the folder."""
    launch = (
        f"import sys; sys.path.insert(0, {str(SOURCE_ROOT)!r}); "
        "from benchmark.workflow.jobs import main; main()"
    )
    return [sys.executable, "-P", "-c", launch, str(plan)]
