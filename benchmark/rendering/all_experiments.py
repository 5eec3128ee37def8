"""The outputs that span all experiments: the verdicts and the report."""

from collections.abc import Mapping
from pathlib import Path

from benchmark.config.experiments import experiment
from benchmark.paths import PUBLISHED, RESULTS
from benchmark.rendering import claims, report
from benchmark.rendering.outputs import figure_files, results_of
from benchmark.store.manifests import Manifest, output_paths


def verdicts_and_report(
    manifests: list[Manifest],
    subfolder: str,
    with_report: bool = True,
    pending: Mapping[Path, bytes] | None = None,
) -> dict[Path, str]:
    """Their contents by path. The report shows the figures on disk, or those that are `pending`."""

    def picture(name: str, path: Path) -> bytes:
        if results[name].manifest.home == PUBLISHED != subfolder:  # figures are not installed
            return bytes(figure_files(results[name], experiment(name))[".png"])  # type: ignore[arg-type]
        return (pending or {}).get(path) or path.read_bytes()

    results = {manifest.experiment: results_of(manifest) for manifest in manifests}
    verdicts = claims.verdicts(results)
    contents = claims.files(verdicts)
    if with_report:
        pictures = {
            name: picture(name, path)
            for name in results
            if (path := output_paths(name, subfolder).get(".png"))
        }
        contents["report.html"] = report.page(results, verdicts, pictures)
    return {RESULTS / subfolder / name: text for name, text in contents.items()}
