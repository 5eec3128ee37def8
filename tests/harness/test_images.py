"""The image tasks, on a small generated file in CIFAR-10's format."""

import io

import numpy as np
import pandas as pd
import pytest
import torch
from support import binary_batch, finished, random_images

from benchmark.config.options import parse
from benchmark.config.settings import resolve
from benchmark.errors import UserError
from benchmark.report.figures import completions
from benchmark.report.outputs import render
from benchmark.store.data import StoredData
from benchmark.store.runs import Run
from benchmark.train.building import task_of
from benchmark.train.seeding import generator
from benchmark.workflow.plan import make_plan

PHOTOS = random_images(10, 32, 3)
FEW = {"training_images": 5, "validation_images": 2, "test_images": 2, "steps": 2, "width": 8}


@pytest.fixture(autouse=True)
def _photos(folder):
    (folder / "data").mkdir()
    store(folder, PHOTOS)


def store(folder, images):
    (folder / "data/data_batch_1.bin").write_bytes(binary_batch(images))


def cell_of(split="test", centred=False):
    cell = resolve("cifar10", "cnp", overrides=FEW | {"centred": centred}, split=split)
    return StoredData().attached(cell)


def sources(points):
    """For each task, the stored image that has these colours at these places."""
    row, column = (points.x * 31).round().long().unbind(dim=-1)
    matches = (torch.from_numpy(PHOTOS)[:, row, column] / 255 == points.y).flatten(2).all(dim=2)
    assert matches.sum(dim=0).eq(1).all()
    return matches.long().argmax(dim=0).tolist()


def test_the_splits_are_consecutive_and_pixels_keep_their_places():
    draw = task_of(cell_of()).sampler(generator("data"))
    assert {source for _ in range(9) for source in sources(draw().target)} == set(range(5))
    for split, expected in ("validation", [5, 6]), ("test", [7, 8]):
        for evaluation in task_of(cell_of(split)).evaluations(generator(split)):
            assert sources(evaluation.points) == expected
            assert len(evaluation.points.x[0].unique(dim=0)) == 1024
            in_order = evaluation.context.x[0, :10] * 31 == torch.tensor(
                [[0, n] for n in range(10)]
            )
            assert in_order.all() == (evaluation.conditions["order"] == "ordered")


def test_centring_shifts_the_same_pixels_and_keeps_the_scale_of_colours():
    plain, centred = (
        task_of(cell_of(centred=each)).sampler(generator("data"))().target for each in (False, True)
    )
    torch.testing.assert_close(centred.x, 2 * plain.x - 1)
    torch.testing.assert_close(centred.y, plain.y - 0.5)


@pytest.mark.parametrize(("image", "counts"), [(0, True), (6, True), (8, True), (9, False)])
def test_the_images_in_use_and_no_others_decide_a_runs_identity(folder, image, counts):
    before, changed = cell_of(), PHOTOS.copy()
    changed[image, 3, 4, 1] ^= 1
    store(folder, changed)
    assert (cell_of().key != before.key) == counts
    if counts:
        with pytest.raises(UserError, match="have changed since it was planned"):
            finished(Run(cell=before, seed=0))


def test_only_smoke_runs_do_without_data():
    with pytest.raises(UserError, match="Only the smoke budget"):
        resolve("cifar10", "cnp", overrides={"generated": True})


def made(name, **config):
    manifest = make_plan(parse({"seeds": 1, "settings": {"all": FEW}, **config}), [name]).manifests[
        name
    ]
    for run in manifest.runs:
        finished(run)
    return render(manifest)


def test_rows_without_their_data_read_not_run_and_the_others_are_made():
    files = made("atnp_table3", methods="cnp")
    assert files[".md"].count("| not run: needs ") == 2
    mse = pd.read_csv(io.StringIO(files[".csv"])).query("metric == 'mse' and window == 1000")
    assert mse.set_index("task").seeds.to_dict() == {"cifar10": 1, "mnist": 0, "celeba": 0}
    assert mse.set_index("task").status["celeba"] == "not run: needs CelebA in data_dir"
    assert mse.paper.notna().sum() == 2


def test_the_figure_shows_the_test_image_and_the_pixels_given():
    files = made("moenp_fig5")
    first = pd.read_csv(io.StringIO(files[".points.csv"])).query("example == 0")
    pictures = dict(completions.pictures_of(first[first.variant == "as written"]))
    np.testing.assert_allclose(pictures["original"] * 255, PHOTOS[7])
    for size in 10, 500, 1000:
        given = pictures[f"{size:,} pixels\ngiven"]
        assert (given == pictures["original"]).all(axis=-1).sum() == size
        assert f"from {size:,}\nexperts" in pictures


@pytest.mark.slow
def test_a_target_without_its_data_stops_but_a_group_goes_on(checkout):
    words = ["--dry-run", "--config", "seeds=1", "methods=cnp", "data_dir=my photos"]
    output = checkout.snakemake("moenp_fig4", *words, succeeds=False)
    assert "npsuite: There is no usable CIFAR-10 in my photos" in output
    assert "moenp_fig4" in checkout.scheduled("moenp", *words[1:])
    by_path = ["results/standard/moenp_fig4.csv", *words]
    assert "no usable CIFAR-10" in checkout.snakemake(*by_path, succeeds=False)
    (checkout.root / "my photos").mkdir()
    (checkout.root / "my photos/data_batch_1.bin").write_bytes(binary_batch(PHOTOS) * 400)
    assert checkout.scheduled(*by_path) == ["cnp:0", "moenp_fig4"]
    assert checkout.scheduled("moenp_fig4", *words[1:]) == ["cnp:0", "moenp_fig4"]
    assert not (checkout.root / "results").exists()
