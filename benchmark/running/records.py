"""A finished run on disk: record.json, and the CSV files whose checksums it holds."""

import csv
import hashlib
import io
import json
from dataclasses import dataclass
from typing import Any

from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.running.identity import digest
from benchmark.running.runs import Run

FORMAT = 1
METRICS, EXAMPLE = "metrics.csv", "example.csv"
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

    def __str__(self) -> str:
        lines = [f"{self.run}: {self.facts['status']}, in {self.run.record_path().parent}"]
        rows = rows_of(self.tables[METRICS])
        last_step = rows[0]["step"]
        for row in rows:
            metric, value, step = row.pop("metric"), float(row.pop("value")), row.pop("step")
            if metric != TRAINING_LOSS and step == last_step:
                conditions = "".join(f", {name} {level}" for name, level in row.items() if level)
                lines.append(f"  {metric}{conditions}: {value:.6g}")
        return "\n".join(lines)


def write(record: Record, shelf: str | None = None) -> None:
    """record.json comes last, so a folder without one holds no result."""
    path = record.run.record_path(shelf)
    content = {
        "format": FORMAT,
        **record.run.model_dump(),
        **record.facts,
        "files": {name: _checksum(text) for name, text in record.tables.items()},
    }
    content["checksum"] = digest(content)
    tables = {path.with_name(name): text for name, text in record.tables.items()}
    write_atomically(tables | {path: json.dumps(content, indent=1) + "\n"})


def read(run: Run, shelf: str | None = None) -> Record:
    path = run.record_path(shelf)
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise UserError(f"{path} has format {content['format']}; upgrade npsuite to read it.")
        if content.pop("checksum") != digest(content):
            raise ValueError("record.json has changed")
        tables = {name: path.with_name(name).read_text("utf-8") for name in content["files"]}
        for name, checksum in content.pop("files").items():
            if _checksum(tables[name]) != checksum:
                raise ValueError(f"{name} has changed")
        stored = Run(cell=content.pop("cell"), seed=content.pop("seed"))
        if stored.name != run.name:
            raise ValueError(f"it belongs to {stored.name}")
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise DamagedRecordError(
            f"The record in {path.parent} is damaged ({error}).\nRemake it with: {run.command}"
        ) from error
    del content["format"]
    return Record(stored, content, tables)


def as_csv(rows: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def rows_of(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
