"""One HTML page that needs no other file: the verdicts, then every table and figure."""

import base64
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from benchmark.config.experiments import experiment
from benchmark.config.protocols import protocol
from benchmark.errors import letters
from benchmark.rendering import claims
from benchmark.rendering.outputs import Results
from benchmark.rendering.sparklines import HEIGHT, WIDTH, sparklines
from benchmark.rendering.tables import Bold, origin_name
from benchmark.store import records
from benchmark.store.manifests import Row

PACKAGES_SHOWN = ("python", "torch", "gymnasium", "mujoco")


def page(
    results: Mapping[str, Results], verdicts: pd.DataFrame, pictures: Mapping[str, bytes]
) -> str:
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
        width=WIDTH,
        height=HEIGHT,
        shown=results.keys(),
        sections=[section(each, pictures.get(each.manifest.experiment)) for each in in_order],
    )


def place_in_report(results: Results) -> tuple[int, bool, str]:
    """A key that sorts by paper, with the paper's own tables and figures before ours."""
    spec, papers = experiment(results.manifest.experiment), list(claims.PAPERS)
    paper = papers.index(spec.group) if spec.group in papers else len(papers)
    return paper, not spec.title.partition(":")[0][-1:].isdigit(), spec.title


def section(results: Results, picture: bytes | None) -> dict[str, Any]:
    manifest = results.manifest
    spec = experiment(manifest.experiment)
    departures = [each for task in spec.tasks.values() for each in protocol(task).departures]
    readings = [
        (name, reading.says)
        for task in spec.tasks.values()
        for name, reading in protocol(task).readings.items()
        if letters(name) in map(letters, spec.readings)
    ]
    return {
        "table": results.table,
        "readings": list(dict.fromkeys(readings)),
        "picture": picture and base64.b64encode(picture).decode(),
        "curves": sparklines(manifest),
        "departures": list(dict.fromkeys([*spec.departures, *departures])),
        "cells": [provenance(row, results) for row in manifest.rows if not row.needs],
    }


def provenance(row: Row, results: Results) -> dict[str, Any]:
    runs = results.manifest.runs_of(row)
    facts = [records.read(run).facts for run in runs]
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
        *(f"data {run.cell.data}" for run in runs if run.cell.data),
    ]
    return {
        "label": ", ".join(filter(None, [row.label, row.variant])),
        "command": row.cell.command(f"0-{len(runs) - 1}" if len(runs) > 1 else "0"),
        "origin": "; ".join(dict.fromkeys(origins)),
        "minutes": sum(each["training_seconds"] for each in facts) / len(facts) / 60,
        "reused": Counter(origin_name(run.origin) for run in results.manifest.reused_in(row)),
    }
