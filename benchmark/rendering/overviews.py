"""The outputs that span all experiments: the verdicts and the report."""

from pathlib import Path

from benchmark.paths import RESULTS
from benchmark.rendering import claims, report
from benchmark.rendering.outputs import results_of
from benchmark.selections import Selection


def overview_files(
    selections: list[Selection], folder: str, shelf: str | None = None, with_report: bool = True
) -> dict[Path, str]:
    """The report takes its pictures from the figures that are already made."""
    results = {selection.experiment: results_of(selection, shelf) for selection in selections}
    verdicts = claims.verdicts(results)
    contents = claims.files(verdicts)
    if with_report:
        contents["report.html"] = report.page(results, verdicts, folder)
    return {RESULTS / folder / name: text for name, text in contents.items()}
