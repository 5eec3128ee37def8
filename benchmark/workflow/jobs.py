"""What the rules run, each in a process of its own. Users call `npsuite` instead."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from benchmark.console import launch
from benchmark.errors import UserError
from benchmark.files import write_atomically
from benchmark.selections import output_paths
from benchmark.workflow import plans
from benchmark.workflow.options import Options

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def with_plan(context: typer.Context, plan_file: Path) -> None:
    context.obj = plan_file


@app.command()
def plan(
    context: typer.Context,
    wanted: Annotated[list[str] | None, typer.Argument()] = None,
    download: bool = False,
) -> None:
    from benchmark.workflow.planning import make_plan

    options = Options.model_validate_json(sys.stdin.read())
    made = make_plan(options, wanted or [], download)
    write_atomically({context.obj: made.model_dump_json()})


@app.command()
def train(context: typer.Context, key: str, seeds: str, workflow_started: float) -> None:
    """A record older than the workflow is one that the user has asked Snakemake to redo."""
    from benchmark.resolving import is_current
    from benchmark.running.runner import execute

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    planned = plans.read(context.obj)
    cell = planned.cell(key)
    if not is_current(cell):
        raise UserError(
            f"The code of {cell.method} has changed since the workflow began; restart it."
        )
    runs = [cell.run(int(seed)) for seed in seeds.split(",")]
    print(*(run.command for run in runs), sep="\n", flush=True)
    for record in execute(runs, planned.options.device, redo_before=workflow_started, wait=True):
        print(record)


@app.command()
def render(context: typer.Context, name: str) -> None:
    from benchmark.rendering import outputs

    selection = plans.read(context.obj).selections[name]
    contents = outputs.render(selection)
    paths = output_paths(name, selection.budget)
    write_atomically({path: contents[suffix] for suffix, path in paths.items()})


@app.command()
def overview(context: typer.Context, names: list[str], report: bool = False) -> None:
    from benchmark.rendering.overviews import overview_files

    planned = plans.read(context.obj)
    selections = [planned.selections[name] for name in names]
    write_atomically(overview_files(selections, planned.options.budget, with_report=report))


@app.command()
def verify(context: typer.Context) -> None:
    from benchmark.workflow import verifying

    verifying.verify(plans.read(context.obj).options)


@app.command()
def tune(context: typer.Context) -> None:
    from benchmark.workflow.tuning import choose_settings

    choose_settings(plans.read(context.obj).trials)


@app.command()
def publish(context: typer.Context, names: list[str]) -> None:
    from benchmark.workflow import publishing

    selections = plans.read(context.obj).selections
    publishing.publish([selections[name] for name in names])


def main() -> None:
    launch(app)
