"""Whether the times of a table's runs can be compared."""

from benchmark.config.experiments import Experiment
from benchmark.store import records
from benchmark.store.manifests import Manifest


def timing_caveat(manifest: Manifest, spec: Experiment) -> str:
    """Why they cannot, if the table shows any. A record's `hardware` says how it was trained."""
    if not spec.shows_times:
        return ""
    facts = (records.read(run).facts for run in manifest.runs if run.cell.method != "oracle")
    setups = [each.get("hardware", {}) for each in facts]
    names = sorted({name for setup in setups for name in setup})
    if differing := [name for name in names if len({each.get(name) for each in setups}) > 1]:
        return f"Times cannot be compared, as the runs differ in: {', '.join(differing)}."
    if "seeds_together" in names:
        return "Times cannot be compared, as seeds shared a GPU."
    return ""
