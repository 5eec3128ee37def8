"""The target `publish`: drawing tables from their records into the folders that are shipped."""

import shutil
from pathlib import Path

from benchmark.config.cells import UNTRAINED
from benchmark.config.options import Options
from benchmark.config.rows import rows_of
from benchmark.errors import UserError
from benchmark.files import locked
from benchmark.outputs import write_outputs
from benchmark.paths import BUDGETS, CACHE, PUBLISHED
from benchmark.report.all_experiments import verdicts_and_report
from benchmark.report.outputs import as_bytes, render
from benchmark.report.quotes import refreshed_pages
from benchmark.store import publishing
from benchmark.store.manifests import BESIDE, SUFFIX, Manifest, published_in, still_defined
from benchmark.train import process

HOME = str(publishing.DESTINATION)
Files = dict[Path, bytes]


def publish(manifests: list[Manifest], prune: bool = False) -> None:
    """Draw these tables and all that depends on them, and only then write any file."""
    process.configure()
    manifests = [as_published(manifest) for manifest in manifests]
    with locked(CACHE / "publish.lock"):
        before = {manifest.name: manifest for manifest in published_in(HOME)}
        for manifest in manifests:
            earlier = before.get(manifest.name, manifest)
            if manifest.budget == "smoke" != earlier.budget:
                raise UserError(f"Smoke results would replace the published {earlier.experiment}.")
        after = before | {manifest.name: manifest for manifest in manifests}
        stored, drawn = changed_files(manifests, list(after.values()))
        # Until the manifests are written, the same command does all of this again.
        last = {path: drawn.pop(path) for path in list(drawn) if path.name.endswith(SUFFIX)}
        write_outputs(drawn, set_aside=True, then=stored | refreshed_pages(drawn) | last)
        unused = publishing.unused(list(after.values()))
        for path in unused if prune else []:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for manifest in manifests:
        print(f"Published {manifest.name}, from {len(manifest.runs)} records.")
        if lost := losses(before.get(manifest.name, manifest), manifest):
            print(f"The published {manifest.name} has lost {' and '.join(lost)}.")
    if count := sum(path.match("runs/*/*/seed*") for path in unused):
        fate = "removed" if prune else "kept; the config key prune=true removes them"
        print(f"{counted(count, 'record')} that no published table uses: {fate}.")


def as_published(manifest: Manifest) -> Manifest:
    """At the paper's budget a table may be partial. It then shows which rows were not run."""
    if manifest.budget != BESIDE:
        return manifest
    made = {row.place: row for row in manifest.rows}
    every = rows_of(manifest.spec, Options(budget=BESIDE))
    rows = {row.place: row.model_copy(update={"needs": UNTRAINED}) for row in every} | made
    return manifest.but(rows=list(rows.values()), is_beside=True)


def changed_files(new: list[Manifest], published: list[Manifest]) -> tuple[Files, Files]:
    """The new records and weights, and all that is drawn from them."""
    shown = sorted(still_defined(published), key=lambda manifest: manifest.name)
    drawn: Files = {}
    with publishing.staged(new) as (draft, stored):
        for manifest in shown:
            # Another table may share a record that is being replaced.
            is_affected = any(run.record_path in stored for run in manifest.but(home=HOME).runs)
            if is_affected or manifest in new:
                files = render(manifest.but(home=draft))
                paths = manifest.paths_in(PUBLISHED)
                drawn |= {path: as_bytes(files[suffix]) for suffix, path in paths.items()}
        drafts = [manifest.but(home=draft) for manifest in shown]
        pages = verdicts_and_report(drafts, PUBLISHED, pending=drawn)
    return stored, drawn | {path: text.encode() for path, text in pages.items()}


def losses(before: Manifest, after: Manifest) -> list[str]:
    """What a table had, and has no more."""
    had, has = ({r.place: len(r.seeds) for r in m.rows if not r.needs} for m in (before, after))
    methods = sorted({method for _, method in had} - {method for _, method in has})
    rows = sorted(
        f"{method} in {variant or 'no variant'}"
        for variant, method in had.keys() - has
        if method not in methods
    )
    lost = [
        f"{counted(len(names), kind)} ({', '.join(names)})"
        for kind, names in (("method", methods), ("row", rows))
        if names
    ]
    if (fewer := max((had[place] - has[place] for place in had.keys() & has), default=0)) > 0:
        lost.append(counted(fewer, "seed"))
    if BUDGETS.index(before.budget) > BUDGETS.index(after.budget):
        lost.append(f"its {before.budget} budget")
    return lost


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"
