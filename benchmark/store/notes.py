"""The note that a record, weights or a checkpoint keeps of what made it."""

from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, Field

from benchmark.config.cells import Cell


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Note(BaseModel):
    cell: Cell
    seed: int
    reads: dict[str, str] = {}
    """The hash of each file that the user's code read."""
    finished: str = ""
    kept: list[dict[str, str]] = []
    """Each time that `npsuite keep` took the user's word for an edit."""
    is_scored: bool = True
    """False for weights and checkpoints, on which the scoring has no bearing."""
    path: Path = Field(Path(), exclude=True)

    @property
    def key(self) -> str:
        """That in its file's name."""
        name = self.path.parent.name if self.path.suffix == ".json" else self.path.name
        return name.partition("-")[2].partition(".")[0]

    @property
    def last_vouched(self) -> str:
        """When it was made, or last kept."""
        return self.kept[-1]["time"] if self.kept else self.finished

    @property
    def code(self) -> dict[str, str]:
        return self.cell.code | (self.cell.scoring_code if self.is_scored else {})

    def has_settings_of(self, cell: Cell, apart_from: set[str] | None = None) -> bool:
        """Whether the settings that bear on it are equal. Any added since must be at defaults."""
        free = (apart_from or set()) | (set() if self.is_scored else cell.scoring_settings)
        then, now = self.cell.settings, cell.settings
        return (
            (self.cell.task, self.cell.split) == (cell.task, cell.split)
            and all(name in now and now[name] == then[name] for name in then.keys() - free)
            and now.keys() - then.keys() - free <= cell.at_default
        )

    def has_data_of(self, cell: Cell) -> bool:
        if self.is_scored or not self.cell.training_data:
            return self.cell.data == cell.data
        return self.cell.training_data == cell.training_data
