"""One HTML page that needs no other file: the verdicts, then every table and figure."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from benchmark.experiments import experiment
from benchmark.protocols import protocol
from benchmark.rendering import claims
from benchmark.rendering.outputs import Results
from benchmark.rendering.tables import Bold
from benchmark.running import records
from benchmark.selections import Entry, output_paths

PACKAGES_SHOWN = ("python", "torch", "gymnasium", "mujoco")


def page(results: Mapping[str, Results], verdicts: pd.DataFrame, shelf: str) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.tests["bold"] = lambda text: isinstance(text, Bold)
    in_order = sorted(results.values(), key=place_in_report)
    return templates.get_template("report.html").render(
        verdicts=[row | {"effect": claims.effect_of(row)} for row in verdicts.to_dict("records")],
        tally=claims.tally(verdicts),
        caveat=claims.caveat(verdicts),
        method=claims.METHOD,
        shown=results.keys(),
        sections=[section(each, shelf) for each in in_order],
    )


def place_in_report(results: Results) -> tuple[int, bool, str]:
    """By paper, and in each the tables and figures that it has before those that we add."""
    spec, papers = experiment(results.selection.experiment), list(claims.PAPERS)
    paper = papers.index(spec.group) if spec.group in papers else len(papers)
    return paper, not spec.title.partition(":")[0][-1:].isdigit(), spec.title


def section(results: Results, shelf: str) -> dict[str, Any]:
    selection = results.selection
    spec = experiment(selection.experiment)
    picture = output_paths(selection.experiment, shelf).get(".png")
    departures = [each for task in spec.tasks.values() for each in protocol(task).departures]
    return {
        "table": results.table,
        "picture": picture and base64.b64encode(picture.read_bytes()).decode(),
        "departures": list(dict.fromkeys([*spec.departures, *departures])),
        "cells": [provenance(entry, results) for entry in selection.entries if not entry.needs],
    }


def provenance(entry: Entry, results: Results) -> dict[str, Any]:
    runs = results.selection.runs_of(entry)
    facts = [records.read(run, results.shelf).facts for run in runs]
    versions = [
        f"{name} {version}"
        for each in facts
        for name, version in each["packages"].items()
        if name in PACKAGES_SHOWN
    ]
    origins = [
        *(f"commit {commit[:8]}{commit[40:]}" for each in facts if (commit := each["commit"])),
        *(each["finished"][:10] for each in facts),
        *(each["hardware"].get("gpu", each["hardware"]["cpu"]) for each in facts),
        *versions,
        *(f"images {run.cell.data}" for run in runs if run.cell.data),
    ]
    return {
        "label": ", ".join(filter(None, [entry.label, entry.variant])),
        "command": entry.cell.command(f"0-{len(runs) - 1}" if len(runs) > 1 else "0"),
        "origin": "; ".join(dict.fromkeys(origins)),
        "minutes": sum(each["training_seconds"] for each in facts) / len(facts) / 60,
        "reused": 0 if results.shelf else len(entry.reused_seeds),
    }
