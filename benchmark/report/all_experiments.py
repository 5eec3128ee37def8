"""The outputs that span all experiments: the verdicts and the report."""

from collections.abc import Mapping
from pathlib import Path

from benchmark.paths import PUBLISHED, RESULTS
from benchmark.report import claims, page
from benchmark.report.outputs import as_bytes, files_of
from benchmark.report.results import Results, results_of
from benchmark.store.manifests import Manifest


def verdicts_and_report(
    manifests: list[Manifest],
    subfolder: str,
    with_report: bool = True,
    pending: Mapping[Path, bytes] | None = None,
) -> dict[Path, str]:
    """Their contents by path. The report holds the files on disk, or those that are `pending`."""
    results = {manifest.name: results_of(manifest) for manifest in manifests}
    verdicts = claims.verdicts(results)
    contents = claims.files(verdicts)
    if with_report:
        files = {name: downloads(each, subfolder, pending or {}) for name, each in results.items()}
        contents["report.html"] = page.page(results, verdicts, files)
    return {RESULTS / subfolder / name: text for name, text in contents.items()}


def downloads(results: Results, subfolder: str, pending: Mapping[Path, bytes]) -> dict[str, bytes]:
    """An experiment's files by suffix. Any that are not on disk, or are not its own, are made."""
    manifest = results.manifest
    paths = manifest.paths_in(subfolder)
    wanted = {suffix: path for suffix, path in paths.items() if suffix in page.MEDIA_TYPES}
    is_shipped = manifest.home == PUBLISHED != subfolder  # figures are not installed
    if is_shipped or not all(path in pending or path.exists() for path in wanted.values()):
        made = files_of(results)
        return {suffix: as_bytes(made[suffix]) for suffix in wanted}
    return {suffix: pending.get(path) or path.read_bytes() for suffix, path in wanted.items()}
