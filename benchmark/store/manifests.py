"""A manifest: the rows of one table, and the runs behind each. It is kept as TARGET.runs.json."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from benchmark.config.cells import Cell, assignments
from benchmark.config.experiments import experiment, experiment_names
from benchmark.errors import UserError, refuse_newer, warn
from benchmark.paths import FIGURES, PUBLISHED, RESULTS
from benchmark.store.runs import OWN, Run, folder_of

FORMAT = 2
SUFFIX = ".runs.json"


class StandIn(BaseModel):
    """Records that are used for some of a row's seeds, and have another key or origin."""

    cell: Cell
    seeds: list[int]
    origin: str


class Row(BaseModel):
    variant: str
    cell: Cell
    custom: dict[str, Any]
    """The settings that the config key `settings` changed."""
    singled_out: dict[str, Any] = {}
    """The settings that a YAML file gives to this method and not to its rivals."""
    needs: str = ""
    """What is missing, if it cannot be run."""
    stand_ins: list[StandIn] = []

    def run(self, seed: int) -> Run:
        for stand_in in self.stand_ins:
            if seed in stand_in.seeds:
                return Run(cell=stand_in.cell, seed=seed, origin=stand_in.origin)
        return Run(cell=self.cell, seed=seed)

    def use(self, runs: list[Run]) -> None:
        """Take these runs for their seeds, and the row's own for any other seed."""
        groups: dict[tuple[str, str], StandIn] = {}
        for run in runs:
            if (place := (run.origin, run.cell.key)) != (OWN, self.cell.key):
                group = StandIn(cell=run.cell, seeds=[], origin=run.origin)
                groups.setdefault(place, group).seeds.append(run.seed)
        self.stand_ins = list(groups.values())

    @property
    def place(self) -> tuple[str, str]:
        """Its variant and method, which no other row of its table has."""
        return self.variant, self.cell.method

    @property
    def status(self) -> str:
        return f"not run: needs {self.needs}" if self.needs else ""

    @property
    def departures(self) -> list[str]:
        """The settings in which it departs from its rivals, or from the experiment."""
        return assignments(self.singled_out | self.custom)

    @property
    def label(self) -> str:
        return self.cell.label + (f" ({', '.join(self.departures)})" if self.departures else "")


class Manifest(BaseModel):
    model_config = ConfigDict(populate_by_name=True)

    format: int = FORMAT
    experiment: str
    budget: str
    seeds: int
    fewer_seeds: dict[str, int] = {}
    method_seeds: dict[str, int] = {}
    rows: list[Row] = Field(alias="entries")
    rendering: str
    """The hash of the experiment's file and of the code that presents it."""
    home: str | None = Field(None, exclude=True)
    """The origin of all its records, if they are published with it. None then counts as reused."""

    def seeds_of(self, variant: str, method: str) -> int:
        limits = (self.seeds, self.fewer_seeds.get(variant), self.method_seeds.get(method))
        return min(filter(None, limits))

    def runs_of(self, row: Row) -> list[Run]:
        runs = [] if row.needs else [row.run(seed) for seed in range(self.seeds_of(*row.place))]
        return [run.within(self.home) for run in runs] if self.home else runs

    @property
    def runs(self) -> list[Run]:
        return [run for row in self.rows for run in self.runs_of(row)]

    @property
    def subjects(self) -> list[str]:
        """The names of all that it shows and that may have a source to cite."""
        cells = [row.cell for row in self.rows if not row.needs]
        used = [name for c in cells for name in (c.task, c.method, c.settings.get("expert", ""))]
        return [self.experiment, experiment(self.experiment).group, *filter(None, used)]

    @property
    def is_on_validation(self) -> bool:
        return any(row.cell.split == "validation" for row in self.rows)

    def reused_in(self, row: Row) -> list[Run]:
        return [] if self.home else [run for run in self.runs_of(row) if run.origin != OWN]

    def within(self, home: str) -> "Manifest":
        return self.model_copy(update={"home": home})

    def as_json(self) -> str:
        content = self.model_dump(mode="json", by_alias=True)
        for row in content["entries"] if self.home else []:
            for stand_in in row["stand_ins"]:
                stand_in["origin"] = OWN  # a colleague's path is nothing to publish
        return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def read(path: Path) -> Manifest:
    try:
        content = json.loads(path.read_bytes())
        refuse_newer(path, content["format"], FORMAT)
        for row in content["entries"] if content["format"] == 1 else []:
            if shipped := row.get("shipped"):
                seeds = row["reused_seeds"]
                row["stand_ins"] = [StandIn(cell=shipped, seeds=seeds, origin=PUBLISHED)]
        return Manifest.model_validate(content | {"format": FORMAT})
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is damaged. Restore it from a sound copy.") from error


def published_in(origin: str) -> list[Manifest]:
    paths = sorted(folder_of(origin, PUBLISHED).glob(f"*{SUFFIX}"))
    return [read(path).within(origin) for path in paths]


def still_defined(manifests: list[Manifest]) -> list[Manifest]:
    """Those whose experiment still has a file. A warning names each of the others."""
    names = experiment_names()
    for name in sorted({manifest.experiment for manifest in manifests} - set(names)):
        warn(f"The published table {name} is skipped: there is no usable {name}.yaml.")
    return [manifest for manifest in manifests if manifest.experiment in names]


def output_paths(name: str, subfolder: str) -> dict[str, Path]:
    """An experiment's files by suffix, under a budget or "published". Its manifest comes last."""
    folders = {".csv": RESULTS, ".md": RESULTS, ".tex": RESULTS, ".bib": RESULTS}
    if experiment(name).figure:
        folders |= {".points.csv": RESULTS, ".png": FIGURES, ".pdf": FIGURES}
    folders[SUFFIX] = RESULTS
    return {suffix: folder / subfolder / f"{name}{suffix}" for suffix, folder in folders.items()}
