"""Whether the times of a table's runs can be compared."""

from benchmark.config.experiments import Experiment
from benchmark.store import records
from benchmark.store.manifests import Manifest

CAUSES = dict.fromkeys(["cpu", "instructions"], "different CPUs") | {
    "device": "both CPUs and GPUs",
    "gpu": "different GPUs",
    "threads": "different numbers of threads",
    "captured": "both captured and eager updates",
}


def timing_caveat(manifest: Manifest, spec: Experiment) -> str:
    """Why they cannot, if the table shows any. A record's `hardware` says how it was trained."""
    if not spec.shows_times:
        return ""
    facts = (records.read(run).facts for run in manifest.runs if run.cell.method != "oracle")
    setups = [each.get("hardware", {}) for each in facts]
    names = sorted({name for setup in setups for name in setup})
    if differing := [name for name in names if len({each.get(name) for each in setups}) > 1]:
        cause = CAUSES.get(differing[0], "different setups")
        return f"Times cannot be compared: they come from {cause}."
    if "seeds_together" in names:
        return "Times cannot be compared, as seeds shared a GPU."
    return ""
