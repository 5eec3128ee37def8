"""A manifest: the rows of one table, and the record behind each run. It is TARGET.runs.json."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from benchmark.config.cells import Row
from benchmark.config.experiments import FOLDER, Experiment, experiment, experiment_names
from benchmark.errors import UserError, refuse_newer, warn
from benchmark.paths import FIGURES, PUBLISHED, RESULTS
from benchmark.store import migrations
from benchmark.store.finding import Store
from benchmark.store.runs import OWN, Run, folder_of

FORMAT = 3
SUFFIX = ".runs.json"
BESIDE = "paper"
"""The budget whose tables are published in a subfolder, beside the others."""


class Manifest(BaseModel):
    model_config = ConfigDict(populate_by_name=True)

    format: int = FORMAT
    experiment: str
    budget: str
    rows: list[Row] = Field(alias="entries")
    overrides: list[str] = []
    """The plug-ins that it uses in place of built-ins."""
    rendering: str = ""
    """The hash of the experiment's file, and of the code that presents it."""
    planned_spec: SkipValidation[Experiment | None] = Field(None, exclude=True)
    """The file as it was when the rows were made, so that no later edit mislabels them."""
    home: str | None = Field(None, exclude=True)
    """The origin of all its records, if they are published with it. None then counts as reused."""

    is_beside: bool = Field(False, exclude=True)

    @property
    def name(self) -> str:
        """That of its published files, as in atnp_fig3 or paper/atnp_fig3."""
        return f"{BESIDE}/{self.experiment}" if self.is_beside else self.experiment

    def paths_in(self, subfolder: str) -> dict[str, Path]:
        return output_paths(
            self.experiment, f"{subfolder}/{BESIDE}" if self.is_beside else subfolder
        )

    @property
    def spec(self) -> Experiment:
        return self.planned_spec or experiment(self.experiment)

    @property
    def seeds(self) -> int:
        return max(len(row.seeds) for row in self.rows)

    def seeds_of(self, variant: str, method: str) -> int:
        return next(len(row.seeds) for row in self.rows if row.place == (variant, method))

    def runs_of(self, row: Row) -> list[Run]:
        found = [] if row.needs else zip(row.seeds, row.records, strict=True)
        return [Run(row.cell, seed, key, self.home or origin) for seed, (key, origin) in found]

    @property
    def runs(self) -> list[Run]:
        return [run for row in self.rows for run in self.runs_of(row)]

    @property
    def subjects(self) -> list[str]:
        """The names of all that it shows and that may have a source to cite."""
        cells = [row.cell for row in self.rows if not row.needs]
        return [self.experiment, self.spec.group, *(n for c in cells for n in (c.task, *c.methods))]

    @property
    def is_own(self) -> bool:
        """Whether the experiment's file, or the table of data behind it, is the user's."""
        is_plugin = self.spec.path != FOLDER / f"{self.experiment}.yaml"
        return is_plugin or any(row.cell.settings.get("table_file") for row in self.rows)

    @property
    def is_on_validation(self) -> bool:
        return any(row.cell.split == "validation" for row in self.rows)

    def reused_in(self, row: Row) -> list[Run]:
        return [] if self.home else [run for run in self.runs_of(row) if run.origin != OWN]

    def but(self, **fields: object) -> "Manifest":
        return self.model_copy(update=fields)

    def located(self, store: Store) -> "Manifest":
        """The manifest with each run's record: the one that is up to date, or the one to make."""
        rows = [located(row, store) for row in self.rows]
        # Machines differ in speed, so the timed rows come from one origin.
        if len({origin for row in rows if self.is_timed(row) for _, origin in row.records}) > 1:
            rows = [located(row, Store()) if self.is_timed(row) else row for row in rows]
        return self.but(rows=rows)

    def is_timed(self, row: Row) -> bool:
        return bool(self.planned_spec and self.planned_spec.part_behind(row.variant).timed)

    def part(self, variant: str) -> "Manifest":
        """That of one of the experiments behind a ranking."""
        rows = [r.model_copy(update={"variant": ""}) for r in self.rows if r.variant == variant]
        return self.but(rows=rows, planned_spec=self.spec.part_behind(variant))

    def as_json(self) -> str:
        content = self.model_dump(mode="json", by_alias=True, exclude_none=True)
        for row in content["entries"] if self.home else []:  # a colleague's path is not published
            row["records"] = [(key, OWN) for key, _ in row["records"]]
        return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def located(row: Row, store: Store) -> Row:
    runs = [] if row.needs else [store.run_for(row.cell, seed) for seed in row.seeds]
    return row.model_copy(update={"records": [(run.key, run.origin) for run in runs]})


def read(path: Path) -> Manifest:
    try:
        content = json.loads(path.read_bytes())
        refuse_newer(path, content["format"], FORMAT)
        if content["format"] < FORMAT:
            content = migrations.upgraded_manifest(content)
        return Manifest.model_validate(content | {"format": FORMAT})
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is damaged. Restore it from a sound copy.") from error


def published_in(origin: str) -> list[Manifest]:
    folder = folder_of(origin, PUBLISHED)
    paths = [path for each in (folder, folder / BESIDE) for path in sorted(each.glob(f"*{SUFFIX}"))]
    return [read(path).but(home=origin, is_beside=path.parent != folder) for path in paths]


def shipped(name: str, budget: str) -> Manifest | None:
    paths = [folder_of(PUBLISHED, "") / each / f"{name}{SUFFIX}" for each in (BESIDE, "")]
    found = (read(path).but(home=PUBLISHED) for path in paths if path.exists())
    return next((manifest for manifest in found if manifest.budget == budget), None)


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
