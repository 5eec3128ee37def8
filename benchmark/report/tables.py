"""A summary as a table of texts, and that table in Markdown."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from benchmark.config.experiments import Column, Experiment
from benchmark.paths import PUBLISHED
from benchmark.report.analysis.summary import Winner, shown_in
from benchmark.spreadsheets import escaped
from benchmark.store import records
from benchmark.store.manifests import Manifest

ABSENT = "–"
ROW_HEADINGS = ("Output", "Variant", "Method")  # of the columns that name a row
SMOKE_WARNING = "Smoke budget: this only tests the workflow, and its numbers mean nothing."
VALIDATION_WARNING = "Scored on validation tasks, not on the test."
ONE_SEED = "Ours are from one seed, so they have no spread."


class Bold(str):
    """Text to be set in bold."""


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: list[dict[str, str]]
    """Plain text by heading."""
    caption: str
    short_caption: str = ""
    """What a paper's reader needs beside the title."""
    subjects: list[tuple[str, str]] = field(default_factory=list)
    """The variant and the method of each row. A row that spans all variants names none."""

    def markdown(self) -> str:
        def cell(text: str) -> str:
            return f"**{markdown_text(text)}**" if isinstance(text, Bold) else markdown_text(text)

        rows = [{markdown_text(k): cell(v) for k, v in row.items()} for row in self.rows]
        body = pd.DataFrame(rows).to_markdown(index=False, disable_numparse=True)
        return f"**{markdown_text(self.title)}**\n\n{body}\n\n{markdown_text(self.caption)}\n"


def markdown_text(text: str) -> str:
    # An underscore inside a word marks nothing, and names are full of them.
    return re.sub(r"[\\`*<>|\[\]$&~]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def as_csv(frame: pd.DataFrame, float_format: str | None = None) -> str:
    """CSV text, in which an apostrophe keeps a spreadsheet from running text as a formula."""
    texts = {
        name: frame[name].map(escaped) for name in frame.select_dtypes(exclude=["number", "bool"])
    }
    return (
        frame.assign(**texts).rename(columns=escaped).to_csv(index=False, float_format=float_format)
    )


def table(
    summary: pd.DataFrame,
    winners: set[Winner],
    manifest: Manifest,
    experiment: Experiment,
    budget: str,
) -> Table:
    has_variants = any(row.variant for row in manifest.rows)
    contests = sum(column.best is not None for column in experiment.columns)
    results = [results_of(summary, column) for column in experiment.columns]
    reported = [column for column in experiment.columns if is_reported(column, experiment)]
    rows = []
    for row in manifest.rows:
        shown = {"Variant": row.variant or ABSENT} if has_variants else {}
        shown["Method"] = row.label
        finite = len(manifest.runs_of(row))
        for column, of_column in zip(experiment.columns, results, strict=True):
            result = of_column.get(row.place, {})
            is_first = column is experiment.columns[0]
            ours = row.status if row.needs and is_first else estimate(result, column)
            seeds = result.get("seeds", finite)
            if is_first or result.get("diverged"):
                finite = min(finite, seeds)
            elif 0 < seeds < finite:  # records that are older than the metric lack it
                ours += f" ({seeds} seed{'s' * (seeds > 1)})"
            wins = (*row.place, column.heading) in winners
            shown[column.heading] = Bold(ours) if wins else ours
            if column.best:
                heading = "95% interval" if contests == 1 else f"{column.heading}, 95% interval"
                shown[heading] = interval(result, column)
            if column in reported:
                heading = "Paper" if len(reported) == 1 else f"{column.heading}, paper"
                shown[heading] = as_reported(result, column)
        planned = len(row.seeds)
        complete = finite == planned or row.needs
        shown["Seeds"] = str(finite) if complete else f"{finite}/{planned} seeds"
        rows.append(shown)
    captions = caption(summary, experiment, budget), short_caption(summary, rows, manifest)
    subjects = [row.place for row in manifest.rows]
    return Table(manifest.experiment, experiment.title, rows, *captions, subjects)


def results_of(summary: pd.DataFrame, column: Column) -> dict[tuple[str, str], dict[str, Any]]:
    """A column's row of the summary, by variant and method."""
    shown = shown_in(column, summary).set_index(["variant", "method"])
    if column.behind:
        ceiling = shown["mean"][shown.index.get_level_values("method") == column.behind]
        if ceiling.empty:
            return {}
        shown = shown.assign(mean=ceiling.max() - shown["mean"])
    return shown.assign(rank=shown["mean"].rank(method="min")).to_dict("index")


def is_reported(column: Column, experiment: Experiment) -> bool:
    of_a_row = [value for value in experiment.paper if value.variant in experiment.tasks]
    places = [(value.metric, value.where) for value in of_a_row]
    return column.is_plain and (column.metric, column.where) in places


def budget_note(manifest: Manifest) -> str:
    generated = any(row.cell.task_settings.get("generated") for row in manifest.rows)
    note = SMOKE_WARNING if manifest.budget == "smoke" else f"{manifest.budget.title()} budget."
    note += " Its images are generated, not real." * generated
    note += f" {VALIDATION_WARNING}" * manifest.is_on_validation
    note += "".join(f" {file} overrides the built-in of its name." for file in manifest.overrides)
    kept = [run for run in manifest.runs if "kept" in records.header_at(run.record_path)]
    if labels := ", ".join(dict.fromkeys(run.cell.label for run in kept)):
        note += f" Runs of {labels} were kept after an edit, on the user's word."
    return note


def reuse_note(manifest: Manifest) -> str:
    """The sentences that say which rows have whose records."""
    sentences = []
    for origin in dict.fromkeys(run.origin for run in manifest.runs if run.origin):
        counts = [sum(run.origin == origin for run in manifest.runs_of(r)) for r in manifest.rows]
        if sum(counts) == len(manifest.runs):
            return f"All runs are reused from {origin_name(origin)}."
        names = [
            " ".join(filter(None, [row.label, row.variant and f"({row.variant})"]))
            + f" in {count} seed{'s' * (count > 1)}" * (count < len(row.seeds))
            for row, count in zip(manifest.rows, counts, strict=True)
            if count
        ]
        sentences.append(f"Reused from {origin_name(origin)}: {', '.join(names)}.")
    return " ".join(sentences)


def origin_name(origin: str) -> str:
    return "the shipped records" if origin == PUBLISHED else origin


def tested_headings(experiment: Experiment) -> str:
    return " and ".join(column.heading for column in experiment.columns if column.best)


def has_spread(summary: pd.DataFrame) -> bool:
    return bool((summary.seeds > 1).any())


def caption(summary: pd.DataFrame, experiment: Experiment, budget: str) -> str:
    sentences = [budget, experiment.caption]
    if not has_spread(summary):
        sentences.append(ONE_SEED)
    elif any(column.best for column in experiment.columns):
        tested = tested_headings(experiment)
        sentences += [
            "Ours are mean ± sd across seeds, with a Student-t interval.",
            f"Under {tested}, and in no other column, bold marks a method that beats every other,",
            "controls aside, in a paired t-test at the 5% level.",
        ]
    else:
        sentences.append("Ours are mean ± sd across seeds.")
    if has_spread(summary) and set(summary.method) & set(experiment.deterministic):
        sentences.append("A method that draws nothing at random has one seed.")
    if summary.diverged.any():
        sentences.append("Seeds that diverged are counted under Seeds and left out of the means.")
    return " ".join(sentences)


def short_caption(summary: pd.DataFrame, rows: list[dict[str, str]], manifest: Manifest) -> str:
    seeds = "Mean ± sd across seeds." if has_spread(summary) else ONE_SEED
    sentences = [budget_note(manifest), seeds]
    if any(isinstance(text, Bold) for row in rows for text in row.values()):
        tested = tested_headings(manifest.spec)
        sentences.append(f"Under {tested}, bold beats every rival in a paired t-test at 5%.")
    return " ".join(sentences)


def estimate(result: dict[str, Any], column: Column) -> str:
    if not result:
        return ABSENT
    if result["seeds"] == 0:
        return "diverged" if result["diverged"] else ABSENT
    if column.rank:
        return f"{result['rank']:.0f}"
    mean = number(result["mean"], column)
    return (
        f"{mean} ± {number(result['sd'], column)}"
        if column.spread and result["seeds"] > 1
        else mean
    )


def interval(result: dict[str, Any], column: Column) -> str:
    if pd.isna(result.get("ci_low")):
        return ABSENT
    return f"{number(result['ci_low'], column)} to {number(result['ci_high'], column)}"


def as_reported(result: dict[str, Any], column: Column) -> str:
    values = [result[name] for name in ("paper", "paper_spread") if name in result]
    return " ± ".join(str(round(v * column.scale, 9)) for v in values if pd.notna(v)) or ABSENT


def number(value: float, column: Column) -> str:
    return f"{value * column.scale:z,.{column.decimals}f}".replace("-", "−")
