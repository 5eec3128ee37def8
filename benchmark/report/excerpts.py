"""The part of a table that an author chooses, under the author's names."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from benchmark.config.cells import Row
from benchmark.config.experiments import Experiment
from benchmark.errors import UserError, choose, letters
from benchmark.report.results import Results, results_of
from benchmark.report.tables import ROW_HEADINGS, Table
from benchmark.store.manifests import Manifest


@dataclass(frozen=True)
class Excerpt:
    """What is chosen. An empty choice of rows or of columns is all of them."""

    rows: list[str]
    """Methods and variants."""
    columns: list[str]
    names: dict[str, str]
    """The new name of a column, a method or a variant."""
    decimals: dict[str, int]
    """By column, or under "" for all that have any."""

    def table(self, manifest: Manifest) -> Table:
        """Bold is judged on the whole table, so that leaving out a rival wins nothing."""
        spec, renamed = manifest.spec, self.with_new_labels(manifest)
        whole = results_of(renamed.but(planned_spec=self.with_decimals(spec))).table
        headings = headings_by_name(spec, whole.rows[0])
        variants = {row.variant: row.variant for row in manifest.rows if row.variant}
        methods = methods_by_name(manifest)
        known = methods | variants | headings
        names = {known[choose("name", old, known)]: new for old, new in self.names.items()}
        chosen = [headings[name] for name in listed("column", self.columns, headings)]
        shown = [*(each for each in whole.rows[0] if each in ROW_HEADINGS or not chosen), *chosen]
        shown = list(dict.fromkeys(shown))
        if len({names.get(heading, heading) for heading in shown}) < len(shown):
            raise UserError("Two columns would have the same name.")
        places = dict.fromkeys(
            place
            for row in self.rows_of(manifest)
            for place, (variant, method) in enumerate(whole.subjects)
            if method == row.cell.method and variant in (row.variant, "")
        )
        rows = [whole.rows[place] for place in places]
        for cells in rows:
            if cells.get("Variant") in names:
                cells["Variant"] = names[cells["Variant"]]
        rows = [{names.get(k, k): cells[k] for k in shown} for cells in rows]
        return replace(whole, rows=rows, subjects=[whole.subjects[place] for place in places])

    def results(self, manifest: Manifest) -> Results:
        """Those of the chosen rows alone, for the figure."""
        chosen = manifest.but(rows=self.rows_of(manifest))
        return results_of(self.with_new_labels(chosen))

    def rows_of(self, manifest: Manifest) -> list[Row]:
        """The rows of the chosen variants and methods, in the order in which those are named."""
        methods = methods_by_name(manifest)
        variants = list(dict.fromkeys(row.variant for row in manifest.rows))
        names = listed("row", self.rows, [*methods, *filter(None, variants)])
        of_methods = [methods[name] for name in names if name in methods] or [*methods.values()]
        of_variants = [*([name for name in names if name not in methods] or variants), ""]
        rows = [
            r for r in manifest.rows if r.variant in of_variants and r.cell.method in of_methods
        ]
        if not rows:
            raise UserError(f"No row is of both {' and '.join(names)}.")
        return sorted(
            rows,
            key=lambda row: (of_variants.index(row.variant), of_methods.index(row.cell.method)),
        )

    def with_new_labels(self, manifest: Manifest) -> Manifest:
        labels = {letters(old): new for old, new in self.names.items()}
        renamed = manifest.model_copy(deep=True)
        for row in renamed.rows:
            new = labels.get(letters(row.cell.method)) or labels.get(letters(row.cell.label))
            row.cell = row.cell.model_copy(update={"label": new or row.cell.label})
        return renamed

    def with_decimals(self, spec: Experiment) -> Experiment:
        headings = headings_by_name(spec, [column.heading for column in spec.columns])
        wanted = {headings[choose("column", k, headings)]: n for k, n in self.decimals.items() if k}
        changed = spec.model_copy(deep=True)
        for column in changed.columns:
            usual = self.decimals.get("") if column.decimals else None
            if (decimals := wanted.get(column.heading, usual)) is not None:
                column.decimals = decimals
        return changed


def methods_by_name(manifest: Manifest) -> dict[str, str]:
    cells = [row.cell for row in manifest.rows]
    return {cell.method: cell.method for cell in cells} | {
        cell.label: cell.method for cell in cells if letters(cell.label) != letters(cell.method)
    }


def headings_by_name(spec: Experiment, headings: Collection[str]) -> dict[str, str]:
    """A column is named by its heading, or by its metric if no other column has that."""
    metrics = [column.metric for column in spec.columns]
    easier = {c.metric: c.heading for c in spec.columns if metrics.count(c.metric) == 1}
    easier |= {"interval": "95% interval"} if "95% interval" in headings else {}
    return {heading: heading for heading in headings} | easier


def listed(kind: str, given: list[str], valid: Collection[str]) -> list[str]:
    """The names in some texts, each of which is one name or several between commas."""
    whole = set(map(letters, valid))
    parts = [
        part for text in given for part in ([text] if letters(text) in whole else text.split(","))
    ]
    return [choose(kind, part, valid) for part in parts if part.strip()]
