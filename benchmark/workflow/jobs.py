"""What the rules do, each in a process of its own."""

import logging
import pickle
from pathlib import Path

from benchmark.config.experiments import EVERYTHING, targets
from benchmark.errors import UserError
from benchmark.outputs import write_outputs
from benchmark.paths import PUBLISHED
from benchmark.report import outputs
from benchmark.report.all_experiments import verdicts_and_report
from benchmark.runner import execute
from benchmark.store.finding import changes_of, in_words
from benchmark.store.manifests import Manifest, output_paths, published_in, still_defined
from benchmark.workflow.publish import publish
from benchmark.workflow.trainings import Training
from benchmark.workflow.tune import tune
from benchmark.workflow.verify import verify

__all__ = ["claims", "publish", "render", "score", "train", "tune", "verify"]


def train(training: Training, started: float, log: str) -> None:
    """Weights or a record from before the workflow `started` are ones that the user has forced."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    runs, capture = [training.run, *training.followers], not training.shows_time
    print(*(run.command for run in runs), sep="\n", flush=True)
    execute.train(
        runs, training.device, redo_before=started, wait=True, capture=capture, log_file=Path(log)
    )


def score(training: Training, started: float, log: str) -> None:
    run, device = training.run, training.device
    print(execute.score(run, device, redo_before=started, wait=True, log_file=Path(log)))


def render(planned: str) -> None:
    manifest = pickle.loads(Path(planned).read_bytes())
    if changes := sorted({name for run in manifest.runs for name in changes_of(run, run.cell)}):
        raise UserError(f"While the runs were made, {in_words(changes)}; start again.")
    contents, paths = outputs.render(manifest), output_paths(manifest.experiment, manifest.budget)
    write_outputs({path: contents[suffix] for suffix, path in paths.items()}, set_aside=True)


def claims(manifests: list[Manifest], with_report: bool) -> None:
    """With all experiments come the shipped ones that are made on request or at a larger budget."""
    names, budget = {manifest.experiment for manifest in manifests}, manifests[0].budget
    is_whole = set(targets()[EVERYTHING]) <= names
    for manifest in still_defined(published_in(PUBLISHED)) if is_whole else []:
        is_on_request = (
            with_report and manifest.budget == budget and manifest.experiment not in names
        )
        if is_on_request or (manifest.is_beside and budget == "standard"):
            manifests.append(manifest)
    write_outputs(verdicts_and_report(manifests, budget, with_report), set_aside=True)
