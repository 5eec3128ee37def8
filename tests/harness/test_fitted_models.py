"""`npsuite.fit`, and what a fitted model does with a table."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import Checkout

import npsuite
from benchmark.cli import fit as commands
from benchmark.models import model_files
from benchmark.paths import EXAMPLE_TABLE, SOURCE_ROOT

GAPMINDER = pd.read_csv(EXAMPLE_TABLE, sep="\t")
COLUMNS = {"group": "country", "x": ["year", "continent"], "y": "lifeExp"}
ADDED = ["lifeExp_mean", "lifeExp_sd", "lifeExp_q05", "lifeExp_q95"]
GAPPY = GAPMINDER.assign(
    lifeExp=GAPMINDER.lifeExp.mask((GAPMINDER.year == 1982) | (GAPMINDER.country == "Chad"))
)


@pytest.fixture(scope="module")
def model():
    return npsuite.fit(GAPMINDER, **COLUMNS, method="np", budget="smoke", steps=200, lr=0.01)


def test_fill_keeps_the_table_and_fills_its_gaps_in_its_own_units(model):
    table = GAPPY.sample(frac=1, random_state=0).set_axis([7] * len(GAPPY))
    filled = model.fill(table)
    pd.testing.assert_frame_equal(filled.drop(columns=ADDED), table)
    assert filled[ADDED].notna().eq(table.lifeExp.isna().to_numpy()[:, None]).all(axis=None)
    in_order = filled.sort_values(["country", "year"]).reset_index(drop=True)
    pd.testing.assert_frame_equal(
        in_order, model.fill(GAPPY).sort_values(["country", "year"], ignore_index=True)
    )
    errors = (model.fill(GAPPY).lifeExp_mean - GAPMINDER.lifeExp).dropna()
    assert errors.pow(2).mean() ** 0.5 < GAPMINDER.lifeExp.std() / 2


@pytest.mark.parametrize("country", ["Peru", "Chad"])
def test_fill_agrees_with_predict_whether_or_not_a_group_has_a_context(model, country):
    rows = model.fill(GAPPY).query("country == @country")
    seen, asked = rows.dropna(subset="lifeExp"), rows.dropna(subset="lifeExp_mean")
    forecast = model.predict(seen, seen.lifeExp, asked)
    found = np.hstack([forecast.mean, forecast.sd, *forecast.quantile([0.05, 0.95])])
    assert asked[ADDED].to_numpy() == pytest.approx(found, rel=1e-4)


def test_the_prior_is_a_density_in_the_tables_units(model):
    forecast = model.predict(None, None, [[1982, "Africa"]])
    mean, sd = forecast.mean.item(), forecast.sd.item()
    assert 40 < mean < 70
    assert forecast.log_prob([50]) == pytest.approx(stats.norm(mean, sd).logpdf(50), rel=1e-4)
    assert forecast.sample(500, seed=0).std() == pytest.approx(sd, rel=0.15)


def test_it_is_trained_on_all_groups(model):
    assert model.description.outputs[0].mean == pytest.approx(GAPMINDER.lifeExp.mean())


def test_it_is_saved_and_pickled_whole_and_holds_no_name_of_a_group(model, tmp_path):
    model.save(path := tmp_path / "life.model")
    for copy in (npsuite.load(path), npsuite.load(str(path)), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(copy.fill(GAPPY), model.fill(GAPPY))
    assert b"Peru" not in path.read_bytes()


def test_a_model_of_format_1_opens_and_predicts_as_it_did():
    folder = SOURCE_ROOT / "tests/formats/model_1"
    expected = pd.read_csv(folder / "filled.csv")
    found = npsuite.load(folder / "life.model").fill(expected.drop(columns=ADDED))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-4)


def test_a_file_that_is_no_sound_model_is_refused(model, tmp_path, monkeypatch):
    whole = model.as_bytes()
    middle = len(whole) * 3 // 4
    newer = model.description.model_copy(update={"format": 99})
    for content, message in [
        (whole[:-9], "not a whole model"),
        (pickle.dumps({}), "not a whole model"),
        (whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :], "damaged"),
        (model_files.as_bytes(newer, model.learner.method, model.prior.method), "upgrade npsuite"),
    ]:
        (path := tmp_path / "bad.model").write_bytes(content)
        with pytest.raises(npsuite.UserError, match=message):
            npsuite.load(path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"continent": "Atlantis"}, "unlike any in training, such as 'Atlantis'"),
        ({"year": 3000}, "unlike any in training, such as '3000'"),
        ({"year": np.nan}, "neither used nor filled, for want of a group or an input: 12"),
    ],
)
def test_odd_rows_get_a_warning(model, changes, message):
    with pytest.warns(UserWarning, match=message):
        model.fill(GAPPY[:12].assign(**changes))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (GAPPY.assign(lifeExp_sd=1), "already has a column 'lifeExp_sd'"),
        (GAPPY.assign(year=1.7e9), "not anywhere near the values of training"),
        (GAPPY.assign(year="1982-01-01"), "not a number"),
        (GAPPY.drop(columns="continent"), "Unknown column 'continent'"),
        ("gapminder.tsv", "must be a pandas DataFrame"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_table_that_cannot_be_filled(model, table, message):
    with pytest.raises(npsuite.UserError, match=message):
        model.fill(table)


@pytest.mark.parametrize("method", ["gp", "mixed_model", "maml", "atnp"])
def test_other_kinds_of_method_are_fitted_and_saved(method):
    model = npsuite.fit(GAPMINDER[:240], "country", "year", ["lifeExp", "pop"], method, "smoke")
    filled = pickle.loads(pickle.dumps(model)).fill(GAPPY[:12])
    assert filled.lifeExp_mean.count() == 1
    assert filled.lifeExp_q95.count() == (method != "maml")
    assert filled.pop_mean.count() == 0


def test_the_commands_keep_every_cell_as_it_was_typed(folder):
    columns = ["--group", "country", "--x", "year", "--y", "lifeExp", "--budget", "smoke"]
    output = Checkout(folder).npsuite("fit", "gapminder.tsv", *columns, "--out", "life.model")
    assert "CC BY 3.0" in output
    typed = ["note;lifeExp;year;country", "007;50,10;1952;NA", "a, b;;1957;NA", "x;;1957;new"]
    (new := folder / "new.csv").write_text("\n".join(typed))
    commands.predict(folder / "life.model", new, folder / "filled.csv")
    lines = (folder / "filled.csv").read_text().splitlines()
    assert [line.rsplit(";", 4)[0] for line in lines] == typed
    assert pd.read_csv("filled.csv", sep=";", decimal=",").lifeExp_mean.between(20, 90).sum() == 2
    with pytest.raises(npsuite.UserError, match="which is an input"):
        commands.predict(folder / "life.model", new, new)
