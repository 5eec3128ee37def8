"""A finished run on disk: record.json, and the files whose checksums it holds."""

import csv
import hashlib
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.config.sources import digest
from benchmark.errors import UserError, refuse_newer
from benchmark.files import write_atomically
from benchmark.store.runs import Run

FORMAT = 1
METRICS, EXAMPLE, REPLAY = "metrics.csv", "example.csv", "replay.json"
BY_TASK = "by_task.csv"
TRAINING_LOSS = "training_loss"


class DamagedRecordError(UserError):
    pass


@dataclass(frozen=True)
class Record:
    run: Run
    facts: dict[str, Any]
    """Outcome and provenance, as docs/records.md lists them."""
    tables: dict[str, str]
    """CSV text by file name."""
    trace: str | None = None
    """The JSON of its replay trace, if it keeps one."""

    @property
    def device(self) -> str:
        return self.facts.get("hardware", {}).get("device", "cpu")

    @property
    def other_files(self) -> dict[str, str]:
        """The text of each file beside record.json, by name."""
        return self.tables | ({REPLAY: self.trace} if self.trace else {})

    def stored_trace(self) -> str | None:
        """Its own trace, or else the one that its cell's seeds share."""
        shared = self.run.shared_trace_path
        return self.trace or (shared.read_text("utf-8") if shared.exists() else None)

    def __str__(self) -> str:
        lines = [f"{self.run}: {self.facts['status']}, in {self.run.record_path.parent}"]
        rows = rows_of(self.tables[METRICS])
        last_step = rows[0]["step"]
        for row in rows:
            is_shown = not re.fullmatch(
                rf"{TRAINING_LOSS}|regret|coverage_(?!90)\d+", row["metric"]
            )
            if is_shown and row["step"] == last_step:
                conditions = "".join(f", {k} {level}" for k, level in conditions_of(row).items())
                lines.append(f"  {row['metric']}{conditions}: {float(row['value']):.6g}")
        return "\n".join(lines)


def write(record: Record) -> None:
    """Write a record's files. record.json comes last, so a folder without one holds no result."""
    path, others = record.run.record_path, record.other_files
    content = {
        "format": FORMAT,
        **record.run.model_dump(include={"cell", "seed"}),
        **record.facts,
        "files": {name: _checksum(text) for name, text in others.items()},
    }
    content["checksum"] = digest(content)
    beside = {path.with_name(name): text for name, text in others.items()}
    write_atomically(beside | {path: json.dumps(content, indent=1) + "\n"})


def read(run: Run) -> Record:
    remedy = "Restore it from a sound copy." if run.origin else f"Remake it with: {run.command}"
    try:
        return read_at(run.record_path, run.origin)
    except DamagedRecordError as error:
        raise DamagedRecordError(f"{error}\n{remedy}") from error


def read_at(path: Path, origin: str) -> Record:
    try:
        content = json.loads(path.read_bytes())
        refuse_newer(path, content["format"], FORMAT)
        if content.pop("checksum") != digest(content):
            raise ValueError("record.json has changed")
        tables = {name: path.with_name(name).read_text("utf-8") for name in content["files"]}
        for name, checksum in content.pop("files").items():
            if _checksum(tables[name]) != checksum:
                raise ValueError(f"{name} has changed")
        run = Run(cell=content.pop("cell"), seed=content.pop("seed"), origin=origin)
        if not path.parent.match(run.name):
            raise ValueError(f"it belongs to {run.name}")
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise DamagedRecordError(f"The record in {path.parent} is damaged ({error}).") from error
    del content["format"]
    trace = tables.pop(REPLAY, None)
    return Record(run, content, tables, trace)


def as_csv(rows: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def rows_of(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def conditions_of(row: dict[str, Any]) -> dict[str, Any]:
    """Those that apply to a row of metrics."""
    return {k: v for k, v in row.items() if k not in ("step", "metric", "value") and v != ""}


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
