"""`npsuite export`: a finished table, its figure and its sources, as the files of a paper."""

import re
from contextlib import suppress
from pathlib import Path

from benchmark.config.experiments import MOST_DECIMALS, single_targets
from benchmark.config.options import Options
from benchmark.config.rows import row_of
from benchmark.errors import DataError, UserError, choose
from benchmark.outputs import write_outputs
from benchmark.paths import BUDGETS
from benchmark.report import latex
from benchmark.report.excerpts import Excerpt
from benchmark.report.figures import drawing
from benchmark.report.outputs import bibliography
from benchmark.report.tables import budget_note
from benchmark.store import manifests
from benchmark.store.data import StoredData
from benchmark.store.finding import SETTINGS, changes_of, in_words
from benchmark.store.manifests import SUFFIX, Manifest

PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}
NARROWEST, WIDEST = 3, 20  # inches


def export(target: str, budget: str, excerpt: Excerpt, width: str, bare: bool, out: Path) -> None:
    inches, manifest = inches_in(width), finished(target, budget)
    if changes := changes_to(manifest):
        again = f"npsuite make {manifest.experiment} --config budget={budget}"
        raise UserError(f"Since the table was made, {in_words(changes)}. Make it again: {again}")
    name, table, results = manifest.experiment, excerpt.table(manifest), excerpt.results(manifest)
    contents: dict[str, str | bytes] = {
        ".tex": latex.tabular(table) if bare else latex.floating(table),
        ".bib": bibliography(results.manifest),
    }
    if manifest.spec.figure:
        caption = f"{budget_note(manifest)} {drawing.caption_of(results)}"
        contents[".pdf"] = drawing.figure_files(results, inches)[".pdf"]
        contents[".figure.tex"] = latex.figure(name, table.title, caption, inches)
    contents[".page.tex"] = latex.page(name, [each for each in contents if each.endswith(".tex")])
    paths = {out / f"{name}{suffix}": content for suffix, content in contents.items()}
    write_outputs(paths)
    print(table.markdown(), *paths, sep="\n")


def finished(target: str, budget: str) -> Manifest:
    """The table as it was last made in this folder, or else as it is shipped."""
    single = single_targets()
    name = single[choose("table or figure", target, single)]
    if (own := manifests.output_paths(name, budget)[SUFFIX]).exists():
        return manifests.read(own)
    made = [each for each in BUDGETS if manifests.output_paths(name, each)[SUFFIX].exists()]
    hint = "".join(f" To export your own, add --budget {each}." for each in made[-1:])
    if shipped := manifests.shipped(name, budget):
        print(f"This is the shipped {name}: it has not been made here at this budget.{hint}\n")
        return shipped
    again = f"npsuite make {name} --config budget={budget}"
    raise UserError(f"{name} has not been made at the {budget} budget: {again}\n{hint}".strip())


def changes_to(manifest: Manifest) -> list[str]:
    """What would make the workflow redo any of a table's runs."""
    spec, data, found = manifest.spec, StoredData(), set()
    for row in (row for row in manifest.rows if not row.needs):
        made, method = row.cell, row.cell.method
        options = Options(budget=made.budget, split=made.split, settings={method: row.custom})
        is_defined = row.variant in ("", *spec.tasks)
        if not (today := is_defined and row_of(spec, method, options, row.variant)):
            return [SETTINGS]
        cell = today.cell.but(data=made.data)
        with suppress(DataError):  # reused records need no data
            cell = cell if manifest.home else data.attached(cell)
        found |= {name for run in manifest.runs_of(row) for name in changes_of(run, cell)}
    return sorted(found)


def inches_in(width: str) -> float:
    match = re.fullmatch(rf"\s*(\d*\.?\d+)\s*({'|'.join(PER_INCH)})?\s*", width.lower())
    inches = float(match[1]) / PER_INCH[match[2] or "in"] if match else 0
    if not NARROWEST <= inches <= WIDEST:
        raise UserError(
            f"Bad --width {width!r}. Write {NARROWEST} to {WIDEST} inches, as in 3.25in or 14cm."
        )
    return inches


def names_in(texts: list[str]) -> dict[str, str]:
    pairs = [[part.strip() for part in text.partition("=")] for text in texts]
    if bad := [text for text, pair in zip(texts, pairs, strict=True) if not all(pair)]:
        raise UserError(f"Bad --rename {bad[0]!r}. Write OLD=NEW, as in moe_np=Ours.")
    return {old: new for old, _, new in pairs}


def decimals_in(texts: list[str]) -> dict[str, int]:
    found = {}
    for text in texts:
        column, _, count = (part.strip() for part in text.rpartition("="))
        if not (re.fullmatch(r"\d{1,2}", count) and int(count) <= MOST_DECIMALS):
            raise UserError(f"Bad --decimals {text!r}. Write 2 or mse=4, up to {MOST_DECIMALS}.")
        found[column] = int(count)
    return found
