"""Copying outputs, and the records behind them, to the folders that are shipped."""

import shutil
from collections.abc import Mapping

from benchmark.errors import UserError
from benchmark.experiments import experiment_names
from benchmark.files import write_atomically
from benchmark.paths import PUBLISHED, RESULTS, SHIPPED
from benchmark.rendering.outputs import render
from benchmark.rendering.overviews import overview_files
from benchmark.running import process, records, replay
from benchmark.running.runs import Run
from benchmark.selections import Selection, output_paths, stored_selections
from benchmark.workflow.quotes import refreshed_pages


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
            store_replay(run)
        contents = outputs_of(selection)
        copies = output_paths(selection.experiment, PUBLISHED)
        write_atomically({path: contents[suffix] for suffix, path in copies.items()})
        print(f"Published {selection.experiment}, from {len(selection.runs)} records.")
    remove_unused()
    known = [s for s in stored_selections(PUBLISHED) if s.experiment in experiment_names()]
    write_atomically(overview_files(known, PUBLISHED, PUBLISHED))
    write_atomically(refreshed_pages())


def outputs_of(selection: Selection) -> Mapping[str, str | bytes]:
    if any(run.reused for run in selection.runs):  # its captions say so, which is no longer news
        return render(selection, PUBLISHED)
    sources = output_paths(selection.experiment, selection.budget)
    return {suffix: path.read_bytes() for suffix, path in sources.items()}


def store_replay(run: Run) -> None:
    path = replay.path_of(run.cell, PUBLISHED)
    if not path.exists():  # the same key means the same code
        shipped = replay.path_of(run.cell, SHIPPED)
        write_atomically({path: shipped.read_bytes() if run.reused else replay.as_json(run.cell)})


def remove_unused() -> None:
    runs = [run for selection in stored_selections(PUBLISHED) for run in selection.runs]
    folder = RESULTS / PUBLISHED / "runs"
    for record in set(folder.glob("*/*/seed*/record.json")) - {
        r.record_path(PUBLISHED) for r in runs
    }:
        shutil.rmtree(record.parent)
    for path in set(folder.glob("*/*/replay-*.json")) - {
        replay.path_of(run.cell, PUBLISHED) for run in runs
    }:
        path.unlink()
