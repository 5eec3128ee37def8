"""Publishing is drawn from records, and loses nothing in silence."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support import GUIDE_FILES, finished, smoke_run, write

from benchmark.config.options import parse
from benchmark.errors import UserError
from benchmark.paths import SOURCE_ROOT
from benchmark.store import publishing, records
from benchmark.store.manifests import published_in
from benchmark.workflow.plan import make_plan
from benchmark.workflow.publish import publish

pytestmark = pytest.mark.slow

PUBLISHED = Path("results/published")
SMOKE = {"budget": "smoke", "seeds": 1}


def made(name="moenp_table1", **config):
    manifest = make_plan(parse(config), [name]).manifests[name]
    for run in manifest.runs:
        if not run.origin:
            finished(run)
    return manifest


def tracked():
    paths = [*PUBLISHED.rglob("*"), *Path("figures/published").rglob("*"), *Path().glob("*.md")]
    return {path: path.read_bytes() for path in paths if path.is_file()}


def published_records():
    return {path: path.read_bytes() for path in PUBLISHED.glob("runs/*/*/*/record.json")}


@pytest.fixture
def shipped(folder):
    """A folder with all that we publish."""
    for name in ("results/published", "figures/published"):
        shutil.copytree(SOURCE_ROOT / name, folder / name)
    shutil.copy(SOURCE_ROOT / "docs/results/moenp.md", folder / "README.md")


@pytest.mark.usefixtures("shipped")
def test_a_table_that_shrinks_says_so_and_its_records_stay_until_they_are_pruned(capsys):
    for path in publishing.unused(published_in(str(PUBLISHED))):  # rows of an unfinished table
        shutil.rmtree(path)
    spare = finished(smoke_run()).run.record_path.parent
    shutil.copytree(spare, PUBLISHED / spare.relative_to("results/smoke"))
    before, manifest = published_records(), made(reuse="published", methods="cnp", seeds=1)
    publish([manifest])
    said = capsys.readouterr().out
    assert "lost 6 methods (blind, cavia, fcrl, maml, moe_np, np) and 4 seeds" in said
    assert "1 record that no published table uses: kept" in said
    assert published_records() == before
    assert "reused" not in (PUBLISHED / "moenp_table1.md").read_text()
    assert (PUBLISHED / "moenp_table1.md").read_text() in Path("README.md").read_text()
    publish([manifest], prune=True)
    assert len(published_records()) == len(before) - 1


@pytest.mark.usefixtures("shipped")
def test_a_damaged_record_of_another_table_stops_it_before_any_change():
    next(PUBLISHED.glob("runs/humanoid/maml/*/metrics.csv")).write_text("step")
    before = tracked()
    with pytest.raises(UserError, match=r"in results/published/runs/humanoid/maml/\S+ is damaged"):
        publish([made(reuse="published", methods="cnp", seeds=1)])
    assert tracked() == before


@pytest.mark.usefixtures("shipped")
def test_a_smoke_table_neither_replaces_ours_nor_takes_their_caveat(folder):
    with pytest.raises(UserError, match="Smoke results would replace"):
        publish([made(methods="cnp", **SMOKE)])
    user = write(folder, GUIDE_FILES)
    user.edit("plugins/experiments/sine_table.yaml", "steps: 300", "steps: 3")
    user.npsuite("make", "sine_table", "publish", "--config", "budget=smoke", "seeds=1")
    headlines = (PUBLISHED / "headlines.md").read_text()
    assert "do not refute either paper." in headlines
    assert "The verdicts of sine_table are at the smoke" in headlines
    assert "its numbers mean nothing" not in headlines


def test_an_edited_output_is_not_shipped_and_a_table_without_its_file_is_skipped(checkout):
    write(checkout.root, {"plugins/experiments/mine.yaml": "extends: moenp_table1"})
    config = ["--config", "budget=smoke", "seeds=1", "methods=cnp"]
    checkout.snakemake("table1", "mine", *config)
    table = (checkout.root / "results/smoke/moenp_table1.md").read_text()
    checkout.edit("results/smoke/moenp_table1.md", "| CNP ", "| Edited ")
    checkout.snakemake("table1", "mine", "publish", *config)
    assert (checkout.root / PUBLISHED / "moenp_table1.md").read_text() == table
    (own,), (copy,) = checkout.records(), checkout.records("published")
    assert all(
        path.read_bytes() == copy.with_name(path.name).read_bytes() for path in own.parent.iterdir()
    )

    (checkout.root / "plugins/experiments/mine.yaml").unlink()
    output = checkout.snakemake("table1", "verify", "publish", *config)
    assert output.count("The published table mine is skipped") == 2
    assert "All 1 cells agree" in output


def test_a_table_whose_record_is_replaced_is_redrawn_too(folder, monkeypatch):
    publish([made(name, methods="cnp", **SMOKE) for name in ("moenp_table1", "moenp_ablation")])
    manifest = made(methods="cnp", **SMOKE)
    record = finished(manifest.runs[0])
    rows = records.rows_of(record.tables[records.METRICS])
    other = records.as_csv([row | {"value": 0.777} for row in rows])
    records.write(replace(record, tables={records.METRICS: other}))
    publish([manifest])
    assert "777.000" in (PUBLISHED / "moenp_ablation.md").read_text()


def test_a_colleagues_records_are_published_without_their_path(folder):
    made(methods="cnp", **SMOKE)
    shutil.move("results", "far away")
    publish([made(methods="cnp", reuse="far away", **SMOKE)])
    assert len(published_records()) == 1
    assert not any(b"far away" in content for content in tracked().values())


def test_what_a_power_cut_leaves_is_finished_by_the_same_command(folder, monkeypatch):
    publish([made(methods="cnp", **SMOKE)])
    manifest, rename = made(methods="cnp,np", **SMOKE), Path.replace
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda a, b: 1 / 0 if b.suffix == ".tex" else rename(a, b))
        with pytest.raises(ZeroDivisionError):
            publish([manifest])
    assert [len(each.runs) for each in published_in(str(PUBLISHED))] == [1]
    publish([manifest])
    assert len(published_records()) == 2
    assert "NP " in (PUBLISHED / "moenp_table1.tex").read_text().replace("CNP", "")
