"""One HTML page that needs no other file: the verdicts, then every table and figure."""

import base64
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from benchmark.config.cells import Row
from benchmark.config.experiments import Experiment
from benchmark.config.task_files import task_file
from benchmark.errors import letters
from benchmark.keys.modules import digest
from benchmark.report import claims, grounds, sparklines
from benchmark.report.analysis.evidence import VERDICTS
from benchmark.report.figures import drawing
from benchmark.report.results import Results
from benchmark.report.tables import ABSENT, ROW_HEADINGS, Bold, origin_name
from benchmark.store import records

PACKAGES_SHOWN = ("python", "torch", "gymnasium", "mujoco")
NO_READING = "no reading"
MEDIA_TYPES = {
    ".csv": "text/csv",
    ".tex": "text/x-tex",
    ".bib": "text/x-bibtex",
    ".png": "image/png",
    ".pdf": "application/pdf",
}


def page(
    results: Mapping[str, Results], verdicts: pd.DataFrame, files: Mapping[str, dict[str, bytes]]
) -> str:
    """The report. `files` has each experiment's downloads and its picture, by suffix."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.tests["bold"] = lambda text: isinstance(text, Bold)
    templates.globals |= {"anchor": grounds.anchor, "absent": ABSENT}
    templates.globals |= {"width": sparklines.WIDTH, "height": sparklines.HEIGHT}
    every = [
        row | {"anchor": address_of(row), "reading": row["reading"] or NO_READING}
        for row in verdicts.to_dict("records")
    ]
    rows, verdicts = [row for row in every if row["is_largest"]], verdicts[verdicts.is_largest]
    kinds = [kind for kind in VERDICTS if kind in set(verdicts.verdict)]
    named = {name: dict.fromkeys(row[name] for row in rows) for name in ("paper", "reading")}
    in_order = sorted(results.values(), key=place_in_report)
    return templates.get_template("report.html").render(
        verdicts=rows,
        kinds=kinds,
        outcome=outcome(rows),
        filters={"verdict": kinds, **named},
        tally=claims.tally(verdicts),
        caveat=claims.caveat(verdicts),
        method=claims.METHOD,
        sections=[section(each, every, files[each.manifest.name]) for each in in_order],
    )


def address_of(verdict: dict[str, Any]) -> str:
    """It depends on the claim alone, so it holds in every report."""
    return f"claim-{verdict['experiment']}-{digest([verdict['claim'], verdict['reading']])[:6]}"


def outcome(verdicts: list[dict[str, Any]]) -> dict[str, dict[str, Counter[str]]]:
    """The number of each verdict, by paper and reading."""
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for row in verdicts:
        counts[row["paper"]][row["reading"]][row["verdict"]] += 1
    return counts


def place_in_report(results: Results) -> tuple[int, bool, str, bool]:
    """A key that sorts by paper, with the paper's own tables and figures before ours."""
    spec, papers = results.manifest.spec, list(claims.PAPERS)
    paper = papers.index(spec.group) if spec.group in papers else len(papers)
    return (
        paper,
        not spec.title.partition(":")[0][-1:].isdigit(),
        spec.title,
        results.manifest.is_beside,
    )


def section(
    results: Results, verdicts: list[dict[str, Any]], files: dict[str, bytes]
) -> dict[str, Any]:
    manifest = results.manifest
    spec = manifest.spec
    own = [row for row in verdicts if row["table"] == manifest.name]
    used = [s for row in own if (of := row["grounds"]) for s in (*of.closest, *of.others)]
    return {
        "name": manifest.name,
        "title": spec.title + ", at the paper's budget" * manifest.is_beside,
        "table": results.table,
        "row_headings": ROW_HEADINGS,
        "note": results.note,
        "figure_caption": spec.figure and drawing.caption_of(results),
        "files": {
            suffix: f"data:{MEDIA_TYPES[suffix]};base64,{base64.b64encode(content).decode()}"
            for suffix, content in files.items()
        },
        "verdicts": own,
        "further_scores": [score for score in dict.fromkeys(used) if not score.is_in_table],
        "remarks": remarks(spec),
        "curves": sparklines.sparklines(manifest),
        "cells": [provenance(row, results) for row in manifest.rows if not row.needs],
    }


def remarks(spec: Experiment) -> dict[str, list[str]]:
    """The sentences under a table, by heading."""
    readings = {
        task: [
            f"{name}: {reading.says}"
            for name, reading in task_file(task).readings.items()
            if letters(name) in map(letters, spec.readings)
        ]
        for task in spec.tasks.values()
    }
    departures = {task: [*spec.departures, *task_file(task).departures] for task in readings}
    return (
        by_environment("Reading", readings, spec)
        | {"Caveats": spec.caveats}
        | by_environment("Departures from the paper", departures, spec)
    )


def by_environment(
    heading: str, of_tasks: dict[str, list[str]], spec: Experiment
) -> dict[str, list[str]]:
    """Each sentence once, under a heading that names its environments unless those are all."""
    names = {task: variant for variant, task in spec.tasks.items()}
    bearing_on, found = defaultdict(list), defaultdict(list)
    for task, sentences in of_tasks.items():
        for sentence in sentences:
            bearing_on[sentence].append(names[task])
    for sentence, own in sorted(bearing_on.items(), key=lambda pair: -len(pair[1])):
        found[heading + f": {', '.join(own)}" * (len(own) < len(names))].append(sentence)
    return found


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
        "command": row.cell.command(f"0-{len(runs) - 1}" if len(runs) > 1 else "0") + " --force",
        "origin": "; ".join(dict.fromkeys(origins)),
        "minutes": sum(each["training_seconds"] for each in facts) / len(facts) / 60,
        "reused": Counter(origin_name(run.origin) for run in results.manifest.reused_in(row)),
    }
