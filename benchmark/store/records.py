"""A finished run on disk: record.json, and the files whose checksums it holds."""

import csv
import hashlib
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.config.cells import Cell
from benchmark.errors import UserError, refuse_newer
from benchmark.files import write_atomically
from benchmark.keys.modules import digest
from benchmark.spreadsheets import escaped, unescaped
from benchmark.store.runs import Run

FORMAT = 2
METRICS, EXAMPLE, BY_TASK = "metrics.csv", "example.csv", "by_task.csv"
BY_BLOCK = "by_block.csv"
TRAINING_LOSS = "training_loss"


class DamagedRecordError(UserError):
    pass


@dataclass(frozen=True)
class Record:
    run: Run
    facts: dict[str, Any]
    """Outcome and provenance, as docs/reference/files.md lists them."""
    tables: dict[str, str]
    """The text of each file beside record.json, by name."""

    def __str__(self) -> str:
        lines = [f"{self.run}: {self.facts['status']}, in {self.run.record_path.parent}"]
        lines += ["  Kept after an edit, on the user's word."] * ("kept" in self.facts)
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
    path, others = record.run.record_path, record.tables
    content = {
        "format": FORMAT,
        "cell": record.run.cell.model_dump(exclude_none=True),
        "seed": record.run.seed,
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
    with _naming_damage(path):
        facts = header_at(path)
        tables = {name: path.with_name(name).read_text("utf-8") for name in facts["files"]}
        for name, checksum in facts.pop("files").items():
            if _checksum(tables[name]) != checksum:
                raise ValueError(f"{name} has changed")
    key = path.parent.name.partition("-")[2]
    return Record(Run(Cell(**facts.pop("cell")), facts.pop("seed"), key, origin), facts, tables)


def header_at(path: Path) -> dict[str, Any]:
    """The fields of a record.json."""
    with _naming_damage(path):
        content = json.loads(path.read_bytes())
        refuse_newer(path, content["format"], FORMAT)
        if content.pop("checksum") != digest(content):
            raise ValueError("record.json has changed")
        name = "{task}/{method}/seed{seed}-*".format(**content["cell"], seed=content["seed"])
        if not path.parent.match(name):
            raise ValueError(f"it belongs in {name}")
    del content["format"]
    return content


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise DamagedRecordError(f"The record in {path.parent} is damaged ({error}).") from error


def as_csv(rows: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: escaped(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue()


def rows_of(text: str) -> list[dict[str, str]]:
    rows = csv.DictReader(io.StringIO(text))
    return [{name: unescaped(cell) for name, cell in row.items()} for row in rows]


def conditions_of(row: dict[str, Any]) -> dict[str, Any]:
    """Those that apply to a row of metrics."""
    return {k: v for k, v in row.items() if k not in ("step", "metric", "value") and v != ""}


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
