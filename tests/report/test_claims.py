import io
import math
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import finished, manifest_of

from benchmark.config import experiments
from benchmark.config.claims import Claim
from benchmark.config.experiments import Experiment, experiment, experiment_names
from benchmark.config.options import parse
from benchmark.report import claims
from benchmark.report.all_experiments import verdicts_and_report
from benchmark.report.analysis.evidence import Evidence
from benchmark.report.analysis.verdicts import against_those_run, verdict_on
from benchmark.report.outputs import render
from benchmark.report.results import results_of
from benchmark.store.blocks import rows_by_block

MANY_IMAGES = {"test_images": 12, "test_orders": ["random"]}

OF = {"method": "cnp", "metric": "mse"}
NOISE = [0.01, -0.02, 0.015, -0.005]


def verdict(values, **relation):
    rows = [
        {"variant": "", "method": method, "seed": seed, "metric": "mse", "value": value}
        for method, by_seed in values.items()
        for seed, value in enumerate(by_seed)
    ]
    claim = Claim(says="", section="", of=OF, **relation)
    return verdict_on(claim, pd.DataFrame(rows), experiment("moenp_table1"))


def around(mean):
    return [mean + noise for noise in NOISE]


@pytest.mark.parametrize(
    ("mean", "relation", "expected"),
    [
        (0.5, {"below": {"method": ["np", "anp"]}}, "holds"),
        (1.5, {"below": {"method": ["np", "anp"]}}, "contradicted"),
        (1.0, {"below": {"method": ["np", "anp"]}}, "no difference"),
        (1.0, {"below": {"method": ["np", "anp"]}, "margin": 0.02}, "inconclusive"),
        (0.95, {"below": {"method": "np"}}, "holds"),  # a small win is still a win
        (1.0, {"below": 1}, "inconclusive"),  # a threshold is no rival to tie with
        (1.5, {"above": {"method": "np"}}, "holds"),
        (1.5, {"above": 1.6}, "contradicted"),
        (2.1, {"close_to": {"method": "anp"}}, "holds"),
        (2.1, {"close_to": {"method": "anp"}, "margin_is_absolute": True}, "inconclusive"),
        (2.5, {"close_to": {"method": "anp"}}, "contradicted"),
        (0.5, {"below": {"method": ["np", "tnp"]}}, "not run"),
    ],
)
def test_verdicts(mean, relation, expected):
    found = verdict({"cnp": around(mean), "np": [1] * 4, "anp": [2] * 4}, **relation)
    assert found["verdict"] == expected


@pytest.mark.parametrize(
    ("relation", "outcome", "rival", "level"),
    [("below", "holds", "np", 0.95), ("above", "exceeded", "anp", 0.975)],
)
def test_effects_are_paired_and_only_a_contradiction_is_corrected(relation, outcome, rival, level):
    values = {"cnp": [1, 5, 9, 13], "np": [1.5, 5.6, 9.4, 13.5], "anp": [3, 7.1, 11, 15.2]}
    found = verdict(values, **{relation: {"method": ["np", "anp"]}})
    expected = stats.ttest_rel(values["cnp"], values[rival]).confidence_interval(level)
    assert (found["verdict"], found["seeds"], found["comparisons"]) == (outcome, 4, 2)
    assert [found["ci_low"], found["ci_high"]] == pytest.approx(expected)
    assert (found["effect"], found["level"]) == pytest.approx((np.mean(expected), level))


def test_an_open_verdict_shows_the_comparison_that_leaves_it_open():
    values = {"cnp": around(1), "np": [1.2] * 4, "anp": [1, 30, 2, 9]}
    found = verdict(values, below={"method": ["anp", "np"]})
    assert (found["verdict"], found["effect"]) == ("inconclusive", pytest.approx(-9.5))
    assert "minus (anp)" in found["comparison"]
    assert found["ci_low"] < 0 < found["ci_high"]


@pytest.mark.parametrize("relation", ["below", "above"])
def test_a_steady_difference_in_the_sixth_digit_is_none(relation):
    values = {"cnp": around(1), "np": around(1 + 1e-6)}
    assert verdict(values, **{relation: {"method": "np"}})["verdict"] == "no difference"


def test_a_share_follows_from_the_two_means():
    found = verdict({"cnp": [2, 9, 10], "np": [1, 10, 10]}, close_to={"method": "np"})
    assert found["effect"] == pytest.approx(0)


def test_a_claim_is_judged_against_the_rivals_that_were_run():
    claim = Claim(says="", section="", of=OF, below={"method": ["np", "anp", "tnp"]})
    reduced, rivals = against_those_run(claim, {"cnp", "anp", "np"})
    assert [rival["method"] for _, rival in reduced.comparisons()] == rivals == ["np", "anp"]
    assert against_those_run(claim, {"cnp"}) == (claim, [])


@pytest.mark.parametrize(
    ("mean", "relation", "is_in_favour"),
    [
        (0.5, {"close_to": {"method": "np"}}, True),
        (0.5, {"above": {"method": "np"}}, True),
        (1.5, {"close_to": {"method": "np"}}, False),
        (1.5, {"close_to": {"method": ["np", "anp"]}}, False),
        (0.5, {"above": 1}, False),
    ],
)
def test_a_claim_that_the_method_exceeds_is_counted_apart(mean, relation, is_in_favour):
    found = verdict({"cnp": around(mean), "np": [1] * 4, "anp": [2] * 4}, **relation)
    assert found["verdict"] == ("exceeded" if is_in_favour else "contradicted")


def test_the_seeds_said_to_be_needed_settle_it_about_four_times_in_five():
    effects = np.array([-1.3, 0.9, -0.8, -0.6])
    needed = verdict({"cnp": effects}, below=0)["seeds_needed"]
    draws = np.random.default_rng(0).normal(effects.mean(), effects.std(ddof=1), (4000, needed))
    assert np.mean(stats.ttest_1samp(draws, 0, axis=1).pvalue < 0.05) == pytest.approx(
        0.8, abs=0.03
    )
    assert "would not do" in verdict({"cnp": [-1, 1]}, below=0)["note"]


GAINS = [{"says": "a method that learns", "below": {"method": "blind"}}]


@pytest.mark.parametrize(
    ("cnp", "np_", "outcome"),
    [(1, 2, "holds"), (3, 2, "contradicted"), (3, 4, "not testable"), (4, 3, "not testable")],
)
def test_a_claim_is_testable_if_any_contestant_beats_the_control(cnp, np_, outcome):
    values = {"cnp": around(cnp), "np": around(np_)[::-1], "blind": [3] * 4, "oracle": [0] * 4}
    found = verdict(values, below={"method": "np"}, needs=GAINS)
    assert found["verdict"] == outcome
    reason = "It needs a method that learns, but no contestant is clearly below blind."
    assert (found["note"] == reason) == (outcome == "not testable")


def test_a_precondition_may_be_about_a_control_and_needs_that_control_to_be_run():
    needs = [{"says": "a task worth knowing", "control": "oracle", "below": {"method": "blind"}}]
    values = {"cnp": around(1), "np": [2] * 4, "blind": [3] * 4}
    found = [
        verdict(values | more, below={"method": "np"}, needs=needs)["verdict"]
        for more in ({"oracle": around(0)}, {"oracle": around(3)}, {})
    ]
    assert found == ["holds", "not testable", "not run"]


def test_one_seed_or_a_diverged_one_decides_nothing():
    assert verdict({"cnp": [0]}, below=1)["verdict"] == "inconclusive"
    found = verdict({"cnp": [*around(0), math.nan]}, below=1)
    assert (found["verdict"], found["seeds"], found["note"]) == (
        "inconclusive",
        4,
        "A seed diverged.",
    )


def test_a_rival_that_scores_zero_is_not_taken_for_a_diverged_one():
    values = {"cnp": around(-1), "np": [0] * 4}
    found = verdict(values, close_to={"method": "np"})
    assert (found["verdict"], found["seeds"]) == ("inconclusive", 4)
    assert "mean score, which is 0" in found["note"]
    assert math.isnan(found["effect"])
    assert verdict(values, below={"method": "np"})["verdict"] == "holds"


@pytest.mark.parametrize(("seeds", "rivals"), [(3, 1), (5, 1), (4, 5), (3, 25)])
def test_equal_methods_get_a_false_verdict_at_most_one_time_in_twenty(seeds, rivals):
    trials, rng = 2000, np.random.default_rng(0)
    scores = rng.normal(size=(trials, seeds, 1 + rivals)) + rng.normal(size=(trials, seeds, 1))
    effects = scores[..., :1] - scores[..., 1:]
    false = sum(Evidence(each, -math.inf, 0).verdict() != "inconclusive" for each in effects)
    assert 0 < false <= stats.binom.ppf(0.99, trials, 0.05)  # the simulation has its own error
    found = [Evidence(each, -0.1, 0.1).verdict() for each in effects]
    assert found.count("contradicted") <= 0.05 * trials


@pytest.mark.parametrize(
    ("means", "true"),
    [
        ([0, -9, -9, -9], ["no difference"]),  # the worst case of an intersection-union test
        ([1.001, -9, -9, -9], ["contradicted"]),
        ([-1.001] * 4, ["holds"]),
        ([0, 0, 0, 0], ["no difference"]),
    ],
)
@pytest.mark.parametrize("sd", [0.3, 1, 3])
def test_no_mix_of_ties_and_wins_gets_a_false_verdict_more_often(means, true, sd):
    effects = np.random.default_rng(0).normal(means, sd, size=(1500, 4, 4))
    found = np.array([Evidence(each, -math.inf, 0, in_margins=each).verdict() for each in effects])
    assert np.isin(found, [*true, "inconclusive"], invert=True).mean() <= 0.05


def test_methods_just_beyond_the_margin_are_seldom_called_comparable():
    effects = 0.101 + 0.02 * np.random.default_rng(0).normal(size=(2000, 4, 1))
    assert np.mean([Evidence(each, -0.1, 0.1).verdict() == "holds" for each in effects]) <= 0.05


def test_both_papers_have_claims():
    groups = [
        experiment(name).group for name in experiment_names() for _ in experiment(name).claims
    ]
    assert len(groups) >= 25
    assert set(groups) == {"moenp", "atnp"}


@pytest.mark.parametrize(
    ("claim", "problem"),
    [
        ({"of": {"method": "cnp", "metric": "mse"}}, "exactly one of"),
        ({"of": {"method": "cnp"}, "below": 1}, "a method and a metric"),
        ({"of": {"method": "cnp", "metric": "mse"}, "below": []}, "must compare something"),
        ({"of": {"method": "cnp", "metric": "mse"}, "below": {"method": "tnp"}}, "method=tnp"),
        ({"of": {"method": "cnp", "metric": "mse", "step": 3}, "below": 1}, "step=3"),
        ({"of": OF, "below": 1, "needs": [{"says": ""}]}, "exactly one of below, above"),
        ({"of": OF, "below": 1, "needs": [GAINS[0] | {"control": "cnp"}]}, "only a control"),
        ({"of": OF, "below": 1, "needs": [{"says": "", "above": OF}]}, "only a control"),
    ],
)
def test_a_bad_claim_is_refused(claim, problem):
    table = experiment("moenp_table1").model_dump(exclude={"claims"})
    with pytest.raises(ValueError, match=problem):
        Experiment(**table, claims=[{"says": "", "section": "", **claim}])


@pytest.fixture
def manifest(folder):
    made = manifest_of("moenp_table1", parse({"budget": "smoke", "methods": "np,maml,cavia,blind"}))
    for run in made.runs:
        finished(run)
    return made


def test_a_verdict_names_its_budget_and_a_missing_method_is_not_run(manifest):
    results = results_of(manifest)
    found = claims.verdicts({"moenp_table1": results})
    assert (found.verdict != "not run").sum() == 1
    assert "mean nothing" in found[found.verdict != "not run"].note.item()
    reduced = replace(results, manifest=manifest.model_copy(update={"budget": "standard"}))
    files = claims.files(claims.verdicts({"moenp_table1": reduced}))
    assert all("not refute" in text for text in files.values())
    assert files["claims.csv"].startswith("paper,claim,verdict,effect,ci_low,ci_high,seeds,budget,")


def test_one_seed_at_the_papers_budget_is_judged_on_paired_images(folder):
    options = {"budget": "smoke", "seeds": 1, "methods": "cnp,moe_np,blind"}
    made = manifest_of("moenp_fig4_released", parse(options | {"settings": {"all": MANY_IMAGES}}))
    for row in made.rows:
        row.cell = row.cell.but(budget="paper")
    for run in made.runs:
        finished(run)
    results = results_of(made)
    found = claims.verdicts({"moenp_fig4_released": results})
    verdict = found[found.claim.str.startswith("From 100 or more") & (found.seeds > 0)].iloc[0]
    assert (verdict.seeds, "variation between seeds" in verdict.note) == (1, True)
    assert "Of its rivals, only CNP" in verdict.note

    size = int(re.search(r"context (\d+)", verdict.comparison)[1])
    tables = {run.cell.method: pd.read_csv(run.path("by_task", ".csv")) for run in made.runs}
    where = f"order == 'random' and context == {size}"
    test = stats.ttest_rel(*(tables[name].query(where).mse for name in ("moe_np", "cnp")))
    expected = test.confidence_interval(verdict.level)
    assert (verdict.ci_low, verdict.ci_high) == pytest.approx(expected, abs=1e-6)


def test_blocks_keep_the_mean_of_each_test():
    values = np.random.default_rng(0).random((2, 300))
    rows = [
        {"held_out_task": task, "context": size, "mse": str(value), "crps": "0"}
        for size, of_size in enumerate(values)
        for task, value in enumerate(of_size)
    ]
    blocks = pd.DataFrame(rows_by_block(rows)).astype({"value": float})
    found = blocks.pivot(index="context", columns="block", values="value")
    np.testing.assert_allclose(found, values.reshape(2, 3, 100).mean(axis=1), rtol=1e-5)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text_in_the_report_and_in_csv(manifest, monkeypatch):
    hostile = '=1+1"><script>alert(1)</script> {{ 7 * 7 }}'
    spec = experiments.experiment("moenp_table1")
    for name in ("title", "caption"):
        monkeypatch.setattr(spec, name, hostile)
    monkeypatch.setattr(spec.claims[0], "says", hostile)
    for row in manifest.rows:
        row.variant, row.cell = hostile, row.cell.model_copy(update={"label": hostile})
    monkeypatch.setattr(spec, "claims", spec.claims[:1])
    files = {path.name: text for path, text in verdicts_and_report([manifest], "smoke").items()}
    page = Page(files["report.html"])
    assert [tag for tag, _ in page.tags].count("script") == 1
    assert page.text.count(hostile) > 10
    assert f"'{hostile}" in pd.read_csv(io.StringIO(files["claims.csv"])).claim.tolist()
    assert set(pd.read_csv(io.StringIO(render(manifest)[".csv"])).variant) == {f"'{hostile}"}


def test_the_published_report_needs_no_other_file():
    page = Page((experiments.FOLDER.parent / "published/report.html").read_text("utf-8"))
    targets = {f"#{attributes['id']}" for _, attributes in page.tags if "id" in attributes}
    links = [
        v for _, attributes in page.tags for k, v in attributes.items() if k in ("src", "href")
    ]
    assert len(links) > 25
    assert all(link.startswith("data:") or link in targets for link in links)
    assert "npsuite run acrobot cavia --seed 0-4 --budget standard --force" in page.text
