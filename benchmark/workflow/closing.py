"""What the workflow prints when it ends."""

import sys

from benchmark.store.manifests import output_paths
from benchmark.workflow.wiring import Wiring


def print_results(wiring: Wiring) -> None:
    for name in wiring.suited(wiring.named):
        paths = output_paths(name, wiring.options.budget)
        print("", paths[".md"].read_text("utf-8"), *paths.values(), sep="\n")
    if "claims" in wiring.words:
        table = (wiring.results / "claims.md").read_text("utf-8")
        print("", table, wiring.results / "claims.csv", sep="\n")
    if "report" in wiring.words:
        print("", wiring.results / "report.html", sep="\n")
    problems = [each for name in wiring.named for each in wiring.plan.missing_data.get(name, [])]
    for problem in dict.fromkeys(problems):
        print(f"\nSome rows were not run. {problem}", file=sys.stderr)
    for name in wiring.named:
        if name in wiring.plan.unsuited:
            print(f"\nLeft out of {name}: {wiring.plan.unsuited[name]}", file=sys.stderr)
    if "tune" in wiring.words:
        for problem in wiring.plan.missing_data.get("tune", []):
            print(f"\nOne task was not tuned. {problem}", file=sys.stderr)


def print_failures(wiring: Wiring) -> None:
    """Repeat the errors that this invocation's jobs left in their logs."""
    for log in sorted((wiring.results / "logs").rglob("*.log")):
        text = log.read_text("utf-8", "replace") if log.stat().st_mtime > wiring.started else ""
        if "Traceback" in text:
            print(f"{log}\n{text.splitlines()[-1]}\n", file=sys.stderr)
        elif "npsuite: " in text:
            print(f"{log}\n{text[text.rindex('npsuite: ') :]}", file=sys.stderr)
