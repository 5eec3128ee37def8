"""The target `publish`: drawing tables from their records into the folders that are shipped."""

from pathlib import Path

from benchmark.errors import UserError
from benchmark.files import locked
from benchmark.paths import BUDGETS, CACHE, PUBLISHED
from benchmark.rendering.all_experiments import verdicts_and_report
from benchmark.rendering.outputs import as_bytes, render
from benchmark.rendering.quotes import refreshed_pages
from benchmark.running import process
from benchmark.store import publishing, transaction
from benchmark.store.manifests import Manifest, output_paths, published_in, still_defined

HOME = str(publishing.DESTINATION)


def publish(manifests: list[Manifest], prune: bool = False) -> None:
    """Draw these tables and all that depends on them, and then change every file at once."""
    process.configure()
    with locked(CACHE / "publish.lock"):
        transaction.finish_interrupted()
        before = {manifest.experiment: manifest for manifest in published_in(HOME)}
        for manifest in manifests:
            earlier = before.get(manifest.experiment, manifest)
            if manifest.budget == "smoke" != earlier.budget:
                raise UserError(f"Smoke results would replace the published {earlier.experiment}.")
        after = before | {manifest.experiment: manifest for manifest in manifests}
        contents = changed_files(manifests, list(after.values()))
        unused = publishing.unused(list(after.values()))
        transaction.commit(contents, unused if prune else [])
    for manifest in manifests:
        print(f"Published {manifest.experiment}, from {len(manifest.runs)} records.")
        if lost := losses(before.get(manifest.experiment, manifest), manifest):
            print(f"The published {manifest.experiment} has lost {' and '.join(lost)}.")
    if count := sum(path.match("runs/*/*/seed*") for path in unused):
        fate = "removed" if prune else "kept; the config key prune=true removes them"
        print(f"{counted(count, 'record')} that no published table uses: {fate}.")


def changed_files(new: list[Manifest], published: list[Manifest]) -> dict[Path, bytes]:
    """The new records, and all that is drawn from them."""
    shown = sorted(still_defined(published), key=lambda manifest: manifest.experiment)
    with publishing.staged(new) as (draft, contents):
        for manifest in shown:
            # Another table may share a record that is being replaced.
            is_affected = any(run.record_path in contents for run in manifest.within(HOME).runs)
            if is_affected or manifest in new:
                drawn = render(manifest.within(draft))
                paths = output_paths(manifest.experiment, PUBLISHED)
                contents |= {path: as_bytes(drawn[suffix]) for suffix, path in paths.items()}
        drafts = [manifest.within(draft) for manifest in shown]
        pages = verdicts_and_report(drafts, PUBLISHED, pending=contents)
    contents |= {path: text.encode() for path, text in pages.items()}
    return contents | {path: text.encode() for path, text in refreshed_pages(contents).items()}


def losses(before: Manifest, after: Manifest) -> list[str]:
    """What a table had, and has no more."""
    had, has = ({r.place for r in m.rows if not r.needs} for m in (before, after))
    methods = sorted({method for _, method in had} - {method for _, method in has})
    rows = sorted(
        f"{method} in {variant or 'no variant'}"
        for variant, method in had - has
        if method not in methods
    )
    lost = [
        f"{counted(len(names), kind)} ({', '.join(names)})"
        for kind, names in (("method", methods), ("row", rows))
        if names
    ]
    fewer = max(before.seeds_of(*r.place) - after.seeds_of(*r.place) for r in before.rows)
    if fewer > 0:
        lost.append(counted(fewer, "seed"))
    if BUDGETS.index(before.budget) > BUDGETS.index(after.budget):
        lost.append(f"its {before.budget} budget")
    return lost


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"
