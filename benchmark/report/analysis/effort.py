"""How much of the authors' training an experiment's RL runs amount to."""

from benchmark.config.experiments import Experiment
from benchmark.report.analysis.frames import table_of
from benchmark.store import records
from benchmark.store.manifests import Manifest

OFF_POLICY_SETTING = "updates"  # a method with TRPO makes one update an iteration, and has none


def effort_note(manifest: Manifest, spec: Experiment) -> str:
    shares = []
    for task, theirs in spec.paper_effort.items():
        runs = [run for run in manifest.runs if run.cell.task == task]
        if not runs:
            continue
        steps = max(run.cell.settings["steps"] for run in runs)
        share = f"{theirs.name}, {percent(steps / theirs.steps)} of the steps"
        counts = [
            table_of(records.read(run), records.METRICS).query("metric == 'updates'").value.sum()
            for run in runs
            if OFF_POLICY_SETTING in run.cell.settings
        ]
        if counts:
            share += (
                f" and {percent(sum(counts) / len(counts) / theirs.updates)} of the SAC updates"
            )
        shares.append(share)
    return f"Share of the authors' training: {'; '.join(shares)}." if shares else ""


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else "under 0.1%"
