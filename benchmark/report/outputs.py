"""Every file of one experiment, from its records alone."""

from benchmark.config.references import entries_for
from benchmark.report import latex
from benchmark.report.figures.drawing import figure_files
from benchmark.report.results import Results, results_of
from benchmark.report.tables import as_csv
from benchmark.store.manifests import SUFFIX, Manifest


def render(manifest: Manifest) -> dict[str, str | bytes]:
    return files_of(results_of(manifest))


def files_of(results: Results) -> dict[str, str | bytes]:
    """File contents by suffix."""
    manifest = results.manifest
    contents: dict[str, str | bytes] = {
        ".csv": as_csv(results.summary, float_format="%.8g"),
        ".md": results.table.markdown(),
        ".tex": latex.floating(results.table),
        ".bib": bibliography(manifest),
    }
    if manifest.spec.figure:
        contents |= figure_files(results)
    return contents | {SUFFIX: manifest.as_json()}


def bibliography(manifest: Manifest) -> str:
    header = f"% The sources of the methods and the data in {manifest.experiment}."
    return "\n\n".join([header, *entries_for(manifest.subjects)]) + "\n"


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
