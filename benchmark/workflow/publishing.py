"""Copying outputs, and the records behind them, to the folders that are shipped."""

import json
import shutil
from pathlib import Path

from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.paths import PUBLISHED, RESULTS
from benchmark.running import process, records, replay
from benchmark.running.runs import Cell
from benchmark.selections import Selection, output_paths, stored_selections


def publish(selections: list[Selection]) -> None:
    process.configure()
    shipped = {selection.experiment: selection.budget for selection in stored_selections(PUBLISHED)}
    for selection in selections:
        if selection.budget == "smoke" and shipped.get(selection.experiment, "smoke") != "smoke":
            raise UserError(f"Smoke results would replace the published {selection.experiment}.")
    # All are read first, so that a damaged one stops the work before anything has changed.
    for record in [records.read(run) for selection in selections for run in selection.runs]:
        records.write(record, PUBLISHED)
    for selection in selections:
        for run in selection.runs:
            store_replay(run.cell)
        sources = output_paths(selection.experiment, selection.budget)
        copies = output_paths(selection.experiment, PUBLISHED)
        write_atomically({copies[suffix]: path.read_bytes() for suffix, path in sources.items()})
        print(f"Published {selection.experiment}, from {len(selection.runs)} records.")
    remove_unused()


def replay_path(cell: Cell) -> Path:
    return RESULTS / PUBLISHED / "runs" / cell.task / cell.method / f"replay-{cell.key}.json"


def store_replay(cell: Cell) -> None:
    if not replay_path(cell).exists():  # the same key means the same code
        trace = {"method": replay.method_trace(cell), "data": replay.data_trace(cell)}
        content = json.dumps({"format": replay.FORMAT, **trace}, indent=1)
        write_atomically({replay_path(cell): content + "\n"})


def remove_unused() -> None:
    runs = [run for selection in stored_selections(PUBLISHED) for run in selection.runs]
    folder = RESULTS / PUBLISHED / "runs"
    for record in set(folder.glob("*/*/seed*/record.json")) - {
        r.record_path(PUBLISHED) for r in runs
    }:
        shutil.rmtree(record.parent)
    for path in set(folder.glob("*/*/replay-*.json")) - {replay_path(run.cell) for run in runs}:
        path.unlink()
