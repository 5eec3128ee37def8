"""A run, and where its files are."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from benchmark.config.cells import Cell
from benchmark.paths import PUBLISHED, RESULTS, SHIPPED

OWN = ""


def folder_of(origin: str, budget: str) -> Path:
    """The folder that holds an origin's `runs/`."""
    return {OWN: RESULTS / budget, PUBLISHED: SHIPPED}.get(origin) or Path(origin)


class Run(BaseModel):
    model_config = ConfigDict(frozen=True)

    cell: Cell
    seed: int
    origin: str = OWN
    """Whose record it is: the user's own, "published" for a shipped one, or else a folder's."""

    def __str__(self) -> str:
        return f"{self.cell.task} {self.cell.method} seed {self.seed}"

    def within(self, origin: str) -> "Run":
        return self.model_copy(update={"origin": origin})

    @property
    def name(self) -> str:
        return f"{self.cell.task}/{self.cell.method}/seed{self.seed}-{self.cell.key}"

    @property
    def folder(self) -> Path:
        return folder_of(self.origin, self.cell.budget)

    @property
    def record_path(self) -> Path:
        return self.folder / "runs" / self.name / "record.json"

    @property
    def shared_trace_path(self) -> Path:
        """The replay trace of all of its cell's seeds, for records that keep none themselves."""
        return self.record_path.parents[1] / f"replay-{self.cell.key}.json"

    @property
    def weights_path(self) -> Path:
        return self.folder / "weights" / f"{self.name}.pt"

    @property
    def by_task_path(self) -> Path:
        """Its scores for each held-out task. They can be megabytes, so they are never shipped."""
        return self.folder / "by_task" / f"{self.name}.csv"

    def scratch_path(self, suffix: str) -> Path:
        return self.folder / "checkpoints" / f"{self.name}.{suffix}"

    @property
    def log_path(self) -> Path:
        return self.folder / "logs" / f"{self.name}.log"

    @property
    def command(self) -> str:
        return self.cell.command(str(self.seed))
