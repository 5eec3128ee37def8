"""What the rules run, each in a process of its own. Users call `npsuite` instead."""

import logging
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

import typer

from benchmark.commands.console import launch
from benchmark.config.cells import Cell
from benchmark.config.experiments import EVERYTHING, experiment, targets
from benchmark.config.options import Options
from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.paths import PUBLISHED
from benchmark.planning import plans
from benchmark.store.manifests import Manifest, output_paths, published_in, still_defined
from benchmark.store.runs import Run

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@dataclass
class Job:
    plan_file: Path
    deadline: float
    """Until when to wait for the records of other jobs."""

    @cached_property
    def plan(self) -> plans.Plan:
        return plans.read(self.plan_file)

    def finished(self, cell: Cell, planned: Run) -> Run:
        """The planned run, unless it was a stand-in and the cell has been trained since."""
        while not planned.record_path.exists() and time.monotonic() < self.deadline:
            time.sleep(0.5)
        own = Run(cell=cell, seed=planned.seed)
        return own if own.record_path.exists() and not planned.origin else planned

    def manifest(self, name: str) -> Manifest:
        manifest = self.plan.manifests[name]
        for row in manifest.rows:
            row.use([self.finished(row.cell, run) for run in manifest.runs_of(row)])
        return manifest


@app.callback()
def with_plan(context: typer.Context, plan_file: Path, patience: float = 0) -> None:
    context.obj = Job(plan_file, time.monotonic() + patience)


@app.command()
def plan(
    context: typer.Context,
    wanted: Annotated[list[str] | None, typer.Argument()] = None,
    download: bool = False,
    cores: int = 1,
) -> None:
    from benchmark.planning.planner import make_plan
    from benchmark.running import process

    process.configure()
    made = make_plan(Options.model_validate_json(sys.stdin.read()), wanted or [], download, cores)
    write_atomically({context.obj.plan_file: made.model_dump_json()})


@app.command()
def train(context: typer.Context, log: Path, key: str, seeds: str, workflow_started: float) -> None:
    """Train a cell's seeds.

    A record older than the workflow is one that the user has asked Snakemake to redo.
    """
    from benchmark.config.resolving import is_current
    from benchmark.execution.runner import execute

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    planned = context.obj.plan
    cell = planned.cell(key)
    if not is_current(cell):
        raise UserError(
            f"The code of {cell.method} has changed since the workflow began; restart it."
        )
    runs = [Run(cell=cell, seed=int(seed)) for seed in seeds.split("_")]
    print(*(run.command for run in runs), sep="\n", flush=True)
    for record in execute(
        runs,
        planned.options.device,
        redo_before=workflow_started,
        wait=True,
        # Only some methods can be captured, so times are taken with none.
        capture=planned.options.device == "cuda" and cell.key not in planned.keys_with_times(),
        log_file=log,
    ):
        print(record)


@app.command()
def render(context: typer.Context, name: str) -> None:
    from benchmark.rendering import outputs

    write_atomically(context.obj.plan.traces_to_keep)
    manifest = context.obj.manifest(name)
    contents = outputs.render(manifest)
    paths = output_paths(name, manifest.budget)
    write_atomically({path: contents[suffix] for suffix, path in paths.items()})


@app.command()
def claims(context: typer.Context, names: list[str], with_report: bool = False) -> None:
    from benchmark.rendering.all_experiments import verdicts_and_report

    manifests, budget = list(map(context.obj.manifest, names)), context.obj.plan.options.budget
    is_whole = with_report and set(targets()[EVERYTHING]) <= set(names)
    shipped = still_defined(published_in(PUBLISHED)) if is_whole else []
    unasked = [m for m in shipped if m.budget == budget and experiment(m.experiment).on_request]
    manifests += [manifest for manifest in unasked if manifest.experiment not in names]
    write_atomically(verdicts_and_report(manifests, budget, with_report=with_report))


@app.command()
def report(context: typer.Context, names: list[str]) -> None:
    claims(context, names, with_report=True)


@app.command()
def verify(context: typer.Context) -> None:
    from benchmark.commands.verify import verify

    verify(context.obj.plan.options)


@app.command()
def tune(context: typer.Context) -> None:
    from benchmark.commands.tune import choose_settings

    job = context.obj
    choose_settings([(each.reading, job.finished(each.cell, each.run)) for each in job.plan.trials])


@app.command()
def publish(context: typer.Context, names: list[str]) -> None:
    from benchmark.commands.publish import publish

    publish(list(map(context.obj.manifest, names)), context.obj.plan.options.prune)


def main() -> None:
    launch(app)
