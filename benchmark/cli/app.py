"""The `npsuite` command. Each command imports what it needs, so that `--help` is quick."""

import logging
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from benchmark.cli.console import launch
from benchmark.config import reader
from benchmark.config.cells import DEVICES, MAX_SEEDS
from benchmark.errors import UserError, choose
from benchmark.paths import BUDGETS, use_data_dir
from benchmark.version import VERSION

if TYPE_CHECKING:
    from benchmark.config.options import Options

app = typer.Typer(
    help="Rerun the tables and figures of neural-process papers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

ALL_CORES = os.cpu_count() or 1

Budget = Annotated[str, Option(help="smoke, standard or paper.")]
Device = Annotated[str, Option(help="cpu or cuda.")]
DataDir = Annotated[str | None, Option(help="The folder of the image data sets.  [default: data]")]
Seeds = Annotated[int | None, Option(help="How many seeds.")]
Methods = Annotated[str | None, Option(help="Names, separated by commas. +NAME adds one.")]
Reuse = Annotated[str | None, Option(help="published, or folders of results, separated by commas.")]
ConfigFiles = Annotated[list[Path] | None, Option(help="The workflow's config file.")]
TargetBudget = Annotated[str | None, Option(help="smoke, standard or paper.  [default: standard]")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting.")
]
Table = Annotated[
    Path, Argument(help="CSV, TSV, Parquet or xlsx, with a row for each measurement.")
]
Group = Annotated[str, Option(help="The column that says which series a row belongs to.")]
Inputs = Annotated[list[str], Option("--x", help="The input columns, separated by commas.")]
Outputs = Annotated[list[str], Option("--y", help="The output columns, likewise.")]
Forecast = Annotated[
    bool, Option("--forecast", help="Predict a group's later rows from its earlier ones.")
]
Forms = Annotated[
    list[str] | None,
    Option("--read", metavar="COLUMN=FORM", help="number, decimal-comma, text, or as in %d/%m/%Y."),
]
Cores = Annotated[int, Option(min=1, help="How many runs at once.")]


def show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"npsuite {VERSION}")
        raise typer.Exit


@app.callback()
def before_any_command(
    version: Annotated[
        bool, Option("--version", callback=show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    task: str,
    method: str,
    seed: Annotated[str, Option(help="A seed, a range such as 0-4, or a list such as 0,3.")] = "0",
    budget: Budget = "standard",
    changes: Changes = None,
    reading: Annotated[str, Option(help="One of the task's readings of a paper.")] = "",
    device: Device = "cpu",
    data_dir: DataDir = None,
    split: Annotated[str, Option(help="Score on test or on validation tasks.")] = "test",
    force: Annotated[bool, Option("--force", help="Train again if there is a record.")] = False,
    threads: Annotated[
        int, Option(min=1, max=ALL_CORES, help="More are faster, and change the last bits.")
    ] = 1,
) -> None:
    """Train and score one method on one task, without Snakemake."""
    seeds, overrides = parse_seeds(seed), parse_assignments(changes or [])
    device = choose("device", device, DEVICES)

    from benchmark.cli.run import run_cell
    from benchmark.config.settings import resolve

    use_data_dir(data_dir)
    cell = resolve(task, method, budget, overrides, split, reading=reading)
    run_cell(cell, seeds, device, force, threads)


@app.command(context_settings={"ignore_unknown_options": True})
def make(
    arguments: Annotated[
        list[str] | None, Argument(help="Targets, then Snakemake's options.")
    ] = None,
) -> None:
    """Run the packaged workflow in the current folder."""
    from benchmark.cli.make import make

    make(arguments or [])


@app.command()
def sweep(
    task: Annotated[str, Argument(help="A task, or an experiment for its protocol and metric.")],
    method: str,
    grid: Annotated[list[str], Option("--set", metavar="NAME=A,B,C", help="A setting's values.")],
    name: Annotated[
        str | None, Option(help="Of its outputs.  [default: sweep_TASK_METHOD]")
    ] = None,
    seeds: Annotated[
        int | None, Option(min=1, max=MAX_SEEDS, help="How many.  [default: 1]")
    ] = None,
    budget: Budget = "standard",
    device: Device = "cpu",
    data_dir: DataDir = None,
    cores: Cores = ALL_CORES,
) -> None:
    """Run every combination of some settings on validation tasks, and plot their scores."""
    values = parse_assignments(grid, "[{}]")
    budget, device = choose("budget", budget, BUDGETS), choose("device", device, DEVICES)

    from benchmark.cli.sweep import sweep

    use_data_dir(data_dir)
    sweep(task, method, values, name, budget, cores, seeds=seeds, device=device)


@app.command()
def export(
    target: str,
    rows: Annotated[list[str] | None, Option(help="Methods or variants, in order.")] = None,
    columns: Annotated[list[str] | None, Option(help="Headings or metrics, in order.")] = None,
    rename: Annotated[list[str] | None, Option(metavar="OLD=NEW", help="A row or column.")] = None,
    decimals: Annotated[list[str] | None, Option(metavar="[COLUMN=]N", help="Of numbers.")] = None,
    bare: Annotated[bool, Option("--bare", help="Only the tabular, with no caption.")] = False,
    width: Annotated[str, Option(help="Of the figure, in in, cm, mm or pt.")] = "5.5in",
    out: Annotated[Path, Option(help="The folder of the files.")] = Path("paper"),
    budget: Budget = "standard",
) -> None:
    """Write a finished table, its figure and its sources as the files of a paper."""
    budget = choose("budget", budget, BUDGETS)

    from benchmark.cli.export import decimals_in, export, names_in
    from benchmark.report.excerpts import Excerpt

    names, digits = names_in(rename or []), decimals_in(decimals or [])
    export(target, budget, Excerpt(rows or [], columns or [], names, digits), width, bare, out)


@app.command()
def compare(
    file: Table,
    group: Group,
    x: Inputs,
    y: Outputs,
    methods: Methods = None,
    forecast: Forecast = False,
    after: Annotated[
        str, Option(help="A backtest: learn from no row after this value of the first x.")
    ] = "",
    read: Forms = None,
    name: Annotated[str | None, Option(help="Of its outputs.  [default: the file's stem]")] = None,
    budget: Budget = "standard",
    cores: Cores = ALL_CORES,
) -> None:
    """Cross-validate methods on your own table of related series."""
    budget = choose("budget", budget, BUDGETS)

    from benchmark.cli.compare import compare
    from benchmark.tasks.tabular.roles import Roles

    compare(
        file, Roles.of(group, x, y, forms_in(read)), forecast, after, methods, name, budget, cores
    )


@app.command()
def fit(
    file: Table,
    group: Group,
    x: Inputs,
    y: Outputs,
    out: Annotated[Path, Option(help="The model's file.")],
    method: Annotated[str, Option(help="A method, or auto to choose one.")] = "auto",
    read: Forms = None,
    forecast: Forecast = False,
    budget: Budget = "standard",
    seed: Annotated[int, Option(min=0)] = 0,
    changes: Changes = None,
) -> None:
    """Train one method on all the groups of your table, and save it."""
    settings = parse_assignments(changes or [])

    from benchmark.cli.fit import fit
    from benchmark.tasks.tabular.roles import Roles

    fit(file, Roles.of(group, x, y, forms_in(read)), out, method, budget, forecast, seed, settings)


@app.command()
def predict(
    model: Annotated[Path, Argument(help="A file that `fit` saved.")],
    file: Table,
    out: Annotated[Path, Option(help="The same table, with its predictions.")],
    read: Forms = None,
) -> None:
    """Predict the empty outputs of a table, each from the other rows of its group."""
    from benchmark.cli.fit import predict

    predict(model, file, out, forms_in(read))


@app.command("list")
def list_names(
    name: Annotated[str | None, Argument(help="A task or method, to list its settings.")] = None,
) -> None:
    """List the targets, tasks and methods."""
    from benchmark.config.listing import full_listing, settings_listing

    print(settings_listing(name) if name else full_listing())


@app.command()
def cost(
    target: str,
    budget: TargetBudget = None,
    seeds: Seeds = None,
    methods: Methods = None,
    data_dir: DataDir = None,
    reuse: Reuse = None,
    configfile: ConfigFiles = None,
) -> None:
    """Estimate the core-hours and memory of a target's missing runs, on this machine's CPU."""
    options = options_of(
        configfile, budget=budget, seeds=seeds, methods=methods, data_dir=data_dir, reuse=reuse
    )

    from benchmark.cli.cost import missing_runs, report

    print(report(missing_runs(target, options)))


@app.command()
def status(
    target: Annotated[str, Argument()] = "all",
    budget: TargetBudget = None,
    seeds: Seeds = None,
    methods: Methods = None,
    data_dir: DataDir = None,
    reuse: Reuse = None,
    configfile: ConfigFiles = None,
) -> None:
    """Show which of a target's runs are done, running, failed, diverged or missing."""
    options = options_of(
        configfile, budget=budget, seeds=seeds, methods=methods, data_dir=data_dir, reuse=reuse
    )

    from benchmark.cli.status import report

    print(report(target, options))


@app.command()
def rescore(
    target: str,
    budget: TargetBudget = None,
    seeds: Seeds = None,
    methods: Methods = None,
    data_dir: DataDir = None,
    configfile: ConfigFiles = None,
) -> None:
    """Score your finished runs of a target again, from their weights."""
    options = options_of(configfile, budget=budget, seeds=seeds, methods=methods, data_dir=data_dir)

    from benchmark.cli.rescore import rescore

    rescore(target, options)


@app.command()
def keep(
    names: Annotated[list[str], Argument(help="Methods, tasks, or files of fitted models.")],
    reuse: Reuse = None,
    budget: Annotated[str, Option(help="That of the reused records.")] = "standard",
) -> None:
    """Say that your edit changed no result, so that what was made before it is still used."""
    options = options_of(None, reuse=reuse, budget=budget)

    from benchmark.cli.keep import keep

    keep(names, options.reuse, options.budget)


@app.command()
def check(file: Path) -> None:
    """Run the contract tests on the file of a method, a task or a table."""
    from benchmark.checks.files import check_file

    check_file(file)


@app.command()
def speed(device: Device = "cpu") -> None:
    """Time npsuite beside other libraries and beside the hardware's limit."""
    from benchmark.speed.report import report

    print(report(choose("device", device, DEVICES)))


def options_of(files: list[Path] | None, **config: Any) -> "Options":
    """The workflow's options, from the config keys that were given."""
    from benchmark.config.options import parse

    options = parse({k: v for k, v in config.items() if v not in (None, "")}, files or [])
    use_data_dir(options.data_dir)
    return options


def forms_in(texts: list[str] | None) -> dict[str, str]:
    if bad := [text for text in texts or [] if "=" not in text]:
        raise UserError(f"Bad --read {bad[0]!r}. Write COLUMN=FORM, as in day=%d/%m/%Y.")
    return {
        name.strip(): form.strip() for name, form in (each.rsplit("=", 1) for each in texts or [])
    }


def parse_seeds(text: str) -> list[int]:
    seeds: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d+)(?:-(\d+))?\s*", part)
        if not match or not int(match[1]) <= int(match[2] or match[1]) < MAX_SEEDS:
            raise UserError(f"Bad --seed {text!r}. Write 3, 0-4 or 0,3, below {MAX_SEEDS}.")
        seeds.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return sorted(seeds)


def parse_assignments(texts: list[str], form: str = "{}") -> dict[str, Any]:
    settings = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise UserError(f"Bad --set {text!r}. Write NAME=VALUE, as in lr=3e-4.")
        if name in settings:
            raise UserError(f"--set gives {name} twice.")
        settings[name] = reader.parse(form.format(value), f"--set {name}")
    return settings


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("npsuite").setLevel(logging.INFO)  # and not that of the libraries
    launch(app, "npsuite")
