"""The records that go with published tables."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmark.errors import UserError
from benchmark.paths import PUBLISHED, RESULTS
from benchmark.store import migrations, records, shipped_weights
from benchmark.store.manifests import Manifest

DESTINATION = RESULTS / PUBLISHED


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
    """A table's records as they would be at an origin. Each record.json comes after its files."""
    files = {}
    for run in manifest.runs:
        for name in (*records.read(run).tables, run.record_path.name):
            text = run.record_path.with_name(name).read_text("utf-8")
            files[run._replace(origin=origin).record_path.with_name(name)] = text
    return files


def unused(manifests: list[Manifest]) -> list[Path]:
    """The published records and weights that none of these tables uses.

    Those that a release has shipped are not among them: users' `.runs.json` files may name them.
    """
    runs = [run for manifest in manifests for run in manifest.but(home=str(DESTINATION)).runs]
    used = {path for run in runs for path in (run.record_path.parent, shipped_weights.path_of(run))}
    found = {*DESTINATION.glob("runs/*/*/seed*-*"), *DESTINATION.glob("weights/*/*/seed*-*")}
    released = migrations.released()["shipped"]
    return sorted(path for path in found - used if path.stem.partition("-")[2] not in released)
