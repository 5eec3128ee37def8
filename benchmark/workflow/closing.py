"""What the workflow prints when it ends."""

import sys
from pathlib import Path

from benchmark.store.manifests import output_paths
from benchmark.workflow.wiring import Wiring


def print_results(wiring: Wiring) -> None:
    if not (wiring.shown or "tune" in wiring.words):
        return
    for name in wiring.plan.suited(wiring.named):
        paths = output_paths(name, wiring.options.budget)
        print("", paths[".md"].read_text("utf-8"), *paths.values(), sep="\n")
    if "claims" in wiring.words:
        table = (wiring.results / "claims.md").read_text("utf-8")
        print("", table, wiring.results / "claims.csv", sep="\n")
    if "report" in wiring.words:
        print("", wiring.results / "report.html", sep="\n")
    for problem in dict.fromkeys(wiring.plan.missing_data.values()):
        print(f"\nSome rows were not run. {problem}", file=sys.stderr)
    for name, problem in wiring.plan.unsuited.items():
        print(f"\nLeft out of {name}: {problem}", file=sys.stderr)


def print_failures(wiring: Wiring) -> None:
    """Repeat the errors that this call's jobs left in their logs."""
    for log in sorted(Path(log) for job in wiring.workflow.dag.needrun_jobs() for log in job.log):
        is_new = log.exists() and log.stat().st_mtime > wiring.started
        text = log.read_text("utf-8", "replace").strip() if is_new else ""
        if "Traceback" in text:
            print(f"{log}\n{text.splitlines()[-1]}\n", file=sys.stderr)
        elif "npsuite: " in text:
            print(f"{log}\n{text[text.rindex('npsuite: ') :]}\n", file=sys.stderr)
