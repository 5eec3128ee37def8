"""`npsuite.fit`, and what a fitted model does with a table."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import Checkout

import npsuite
from benchmark.cli import fit as commands
from benchmark.models import model_files
from benchmark.paths import EXAMPLE_TABLE, SOURCE_ROOT
from benchmark.tasks.tabular.roles import Roles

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
    assert model.description.parts[0].outputs[0].mean == pytest.approx(GAPMINDER.lifeExp.mean())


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
        (model_files.as_bytes(newer, [each.method for each in model.models]), "upgrade npsuite"),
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
    assert "Chose " in output
    assert "CC BY 3.0" in output
    typed = ["note;lifeExp;year;country", "007;50,10;1952;NA", "a, b;;1957;NA", "x;;1957;new"]
    (new := folder / "new.csv").write_text("\n".join(typed))
    commands.predict(folder / "life.model", new, folder / "filled.csv")
    lines = (folder / "filled.csv").read_text().splitlines()
    assert [line.rsplit(";", 4)[0] for line in lines] == typed
    assert pd.read_csv("filled.csv", sep=";", decimal=",").lifeExp_mean.between(20, 90).sum() == 2
    with pytest.raises(npsuite.UserError, match="which is an input"):
        commands.predict(folder / "life.model", new, new)


SAVED = Path(__file__).with_name("tables")


def fitted(table, y="y", method="pooled_gp", x="x"):
    return npsuite.fit(table, "g", x, y, method, "smoke")


def series(groups, rows, function):
    rng, (g, x) = np.random.default_rng(0), np.divmod(np.arange(groups * rows), rows)
    return pd.DataFrame({"g": g, "x": x, "y": function(g, x, rng.normal(size=len(g)))})


def test_a_model_remembers_how_its_table_was_read(folder):
    roles = Roles.of("g", "x", "y")
    commands.fit(SAVED / "de_fit.csv", roles, folder / "m", "context_mean", "smoke", False, 0, {})
    commands.predict(folder / "m", SAVED / "de_new.csv", folder / "out.csv")
    assert pd.read_csv("out.csv", sep=";", decimal=",").y_mean[2] == pytest.approx(1300, rel=0.05)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("name", ["keep.csv", "plots.csv"])
def test_every_cell_comes_back_as_it_was(folder, name, suffix):
    fitted(pd.read_csv(SAVED / "base.csv"), method="context_mean").save("m")
    commands.predict(folder / "m", SAVED / name, out := folder / f"out{suffix}")
    given = pd.read_csv(SAVED / name, dtype=str, na_filter=False)
    readers = {".csv": pd.read_csv, ".xlsx": pd.read_excel}
    found = readers[suffix](out, dtype=str) if suffix in readers else pd.read_parquet(out)
    assert found[given.columns].astype("string").fillna("").to_dict() == given.to_dict()
    assert (
        found.y_mean.astype(float).dropna().round().tolist() == given.y[::2].astype(float).tolist()
    )


def test_a_row_that_lacks_one_output_still_informs_the_other():
    model = fitted(pd.read_csv(SAVED / "two.csv"), ["y", "z"], "auto")
    assert model.fill(pd.read_csv(SAVED / "two_new.csv")).y_mean[3] == pytest.approx(110, abs=3)


def test_columns_are_matched_by_name():
    table = series(12, 6, lambda g, x, noise: x + g % 3 * 10 + noise).assign(dose=lambda t: t.g % 3)
    model = fitted(table.assign(z=-5 * table.y), ["y", "z"], "mixed_model", ["x", "dose"])
    usual = model.predict(None, None, [[1, 2]])
    assert np.array_equal(
        model.predict(None, None, pd.DataFrame({"Dose": [2], "X": [1]})).mean, usual.mean
    )
    assert usual.log_prob(pd.DataFrame({"z": [-100], "y": [20]})) == usual.log_prob([[20, -100]])
    with pytest.raises(npsuite.UserError, match="Unknown column of x 'dose'"):
        model.predict(None, None, pd.DataFrame({"x": [1], "mg": [2]}))


def test_a_positive_quantity_gets_no_negative_bound_and_a_density_in_its_own_units():
    table = series(20, 8, lambda g, x, noise: np.exp(3 - x + g / 10 + noise / 2))
    model = fitted(table)
    assert model.fill(table.assign(y=table.y.mask(table.x % 2 == 1))).y_q05.min() >= 0
    forecast, grid = model.predict([0, 2], [20, 3], [1] * 2000), np.linspace(0, 100, 2000)
    density = np.exp(forecast.log_prob(grid)) * grid[1]
    assert [density.sum(), density @ grid] == pytest.approx([1, forecast.mean[0, 0]], rel=0.01)
    assert density[grid < forecast.quantile(0.95)[0, 0]].sum() == pytest.approx(0.95, abs=0.005)


@pytest.mark.parametrize("method", ["context_mean", "mixed_model", "pooled_gp", "interpolation"])
def test_groups_that_lie_far_apart_keep_the_sd_of_their_noise(method):
    table = series(30, 20, lambda g, x, noise: 2000 * g + noise)
    sd = fitted(table, method=method).fill(table.assign(y=table.y.mask(table.x == 9))).y_sd.mean()
    assert sd == pytest.approx(1.25 if method == "interpolation" else 1.03, abs=0.15)


def test_an_input_that_differs_only_by_rounding_is_constant():
    table = series(12, 6, lambda g, x, noise: x + noise)
    model = fitted(table.assign(c=np.where(table.g % 2, 0.3, 0.1 + 0.2)), x=["x", "c"])
    assert (
        abs(model.description.parts[0].inputs[1].standard(np.array([0.3, 0.1 + 0.2]))).max() < 1e-9
    )


def test_a_gap_in_a_long_group_is_filled_from_its_neighbours():
    table = series(10, 3000, lambda g, x, noise: 12 + 2 * np.sin(x / 4 + g) + noise / 100)
    model, one = fitted(table, method="interpolation"), table[:3000]
    asked, seen = one.loc[[18, 2950]], one.drop([18, 2950])
    assert model.predict(seen.x, seen.y, asked.x).mean[:, 0] == pytest.approx(asked.y, abs=0.1)
    assert model.fill(one.assign(y=seen.y)).y_mean.dropna().tolist() == pytest.approx(
        asked.y.tolist(), abs=0.1
    )


def test_intervals_widen_as_a_forecast_leaves_its_data_and_go_on_covering():
    past = GAPMINDER.year <= 1987
    model = npsuite.fit(GAPMINDER[past], "country", "year", "lifeExp", budget="smoke")
    later = model.fill(GAPMINDER.assign(lifeExp=GAPMINDER.lifeExp[past]))[~past]
    is_covered = GAPMINDER.lifeExp[~past].between(later.lifeExp_q05, later.lifeExp_q95)
    assert is_covered.groupby(later.year).mean().min() >= 0.7
    assert later.groupby("year").lifeExp_sd.mean().diff().min() > 0
