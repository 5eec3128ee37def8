"""The records that go with published tables."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmark.errors import UserError
from benchmark.paths import PUBLISHED, RESULTS
from benchmark.store import records, shipped_weights
from benchmark.store.manifests import Manifest
from benchmark.store.replay import traces

DESTINATION = RESULTS / PUBLISHED
RELEASED_CELLS = Path(__file__).with_name("released_cells.txt")


@contextmanager
def staged(manifests: list[Manifest]) -> Iterator[tuple[str, dict[Path, bytes]]]:
    """A temporary origin with the published records and these tables', and the new files."""
    with tempfile.TemporaryDirectory() as draft:
        if (DESTINATION / "runs").exists():
            shutil.copytree(DESTINATION / "runs", Path(draft, "runs"))
        new = {}
        for path, text in (pair for m in manifests for pair in record_files(m, draft).items()):
            if not (path.exists() and path.read_text("utf-8", "replace") == text):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, "utf-8")
                new[DESTINATION / path.relative_to(draft)] = text.encode()
        for manifest in manifests:
            new |= shipped_weights.files_of(manifest, str(DESTINATION))
        try:
            yield draft, new
        except records.DamagedRecordError as error:
            raise UserError(str(error).replace(draft, str(DESTINATION))) from error


def record_files(manifest: Manifest, origin: str) -> dict[Path, str]:
    """A table's records as they would be at an origin, each with a replay trace."""
    files: dict[Path, str] = {}
    for row in manifest.rows:
        for run in manifest.runs_of(row):
            record = records.read(run)
            for name in (*record.other_files, run.record_path.name):
                text = run.record_path.with_name(name).read_text("utf-8")
                files[run.within(origin).record_path.with_name(name)] = text
            if not record.trace:
                kept, shared = record.stored_trace(), run.shared_trace_path
                is_whole = kept and traces.parse(kept, shared)["format"] == traces.FORMAT
                # Today's trace is true of it, or it would not stand for the row.
                if trace := kept if is_whole else traces.as_json(row.cell):
                    files[run.within(origin).shared_trace_path] = trace
    return files


def unused(manifests: list[Manifest]) -> list[Path]:
    """The published records, shared traces and weights that none of these tables uses.

    Those that a release has shipped are not among them: users' `.runs.json` files may name them.
    """
    runs = [run for manifest in manifests for run in manifest.within(str(DESTINATION)).runs]
    used = {path for run in runs for path in (run.record_path.parent, run.shared_trace_path)}
    used |= set(released_files())
    patterns = (
        "runs/*/*/seed*-*",
        "runs/*/*/replay-*.json",
        f"weights/*/*/*{shipped_weights.SUFFIX}",
    )
    found = {path for pattern in patterns for path in DESTINATION.glob(pattern)}
    return sorted(found - used - set(map(shipped_weights.path_of, runs)))


def released_files() -> Iterator[Path]:
    """The folder of each record that a release has shipped, and the trace of each cell."""
    for line in RELEASED_CELLS.read_text("utf-8").splitlines()[1:]:
        cell, seeds = line.split()
        folder, key = (DESTINATION / "runs" / cell).parent, Path(cell).name
        yield folder / f"replay-{key}.json"
        yield from (folder / f"seed{seed}-{key}" for seed in range(int(seeds)))
