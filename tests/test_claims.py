import io
import math
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import finished

from benchmark.analysis.verdicts import judged, verdict_on
from benchmark.config import experiments
from benchmark.config.claims import Claim
from benchmark.config.experiments import Experiment, experiment, experiment_names
from benchmark.config.options import parse
from benchmark.planning.rows import manifest_of
from benchmark.rendering import claims
from benchmark.rendering.all_experiments import verdicts_and_report
from benchmark.rendering.outputs import render, results_of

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
        (1.0, {"below": {"method": ["np", "anp"]}}, "inconclusive"),
        (1.5, {"above": {"method": "np"}}, "holds"),
        (1.5, {"above": 1.6}, "contradicted"),
        (2.1, {"close_to": {"method": "anp"}}, "holds"),
        (2.1, {"close_to": {"method": "anp"}, "margin_is_absolute": True}, "inconclusive"),
        (1.5, {"close_to": {"method": "anp"}}, "contradicted"),
        (0.5, {"below": {"method": ["np", "tnp"]}}, "not run"),
    ],
)
def test_verdicts(mean, relation, expected):
    found = verdict({"cnp": around(mean), "np": [1] * 4, "anp": [2] * 4}, **relation)
    assert found["verdict"] == expected


def test_effects_are_paired_by_seed_and_their_intervals_corrected():
    values = {"cnp": [1, 5, 9, 13], "np": [1.5, 5.6, 9.4, 13.5], "anp": [3, 7.1, 11, 15.2]}
    found = verdict(values, below={"method": ["np", "anp"]})
    expected = stats.ttest_rel(values["cnp"], values["np"]).confidence_interval(1 - 0.05 / 2)
    assert (found["verdict"], found["seeds"], found["comparisons"]) == ("holds", 4, 2)
    assert [found["effect"], found["ci_low"], found["ci_high"]] == pytest.approx([-0.5, *expected])


def test_one_seed_or_a_diverged_one_decides_nothing():
    assert verdict({"cnp": [0]}, below=1)["verdict"] == "inconclusive"
    found = verdict({"cnp": [*around(0), math.nan]}, below=1)
    assert (found["verdict"], found["seeds"], found["note"]) == (
        "inconclusive",
        4,
        "A seed diverged.",
    )


@pytest.mark.parametrize(("seeds", "rivals"), [(3, 1), (5, 1), (4, 5), (3, 25)])
def test_equal_methods_get_a_false_verdict_at_most_one_time_in_twenty(seeds, rivals):
    trials, rng = 2000, np.random.default_rng(0)
    scores = rng.normal(size=(trials, seeds, 1 + rivals)) + rng.normal(size=(trials, seeds, 1))
    effects = scores[..., :1] - scores[..., 1:]
    false = sum(judged(each, -math.inf, 0)[0] != "inconclusive" for each in effects)
    assert (
        0 < false <= stats.binom.ppf(0.99, trials, 0.05)
    )  # 5%, but for the simulation's own error
    assert sum(judged(each, -0.1, 0.1)[0] == "contradicted" for each in effects) <= 0.05 * trials


def test_methods_just_beyond_the_margin_are_seldom_called_comparable():
    effects = 0.101 + 0.02 * np.random.default_rng(0).normal(size=(2000, 4, 1))
    assert np.mean([judged(each, -0.1, 0.1)[0] == "holds" for each in effects]) <= 0.05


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
    ],
)
def test_a_bad_claim_is_refused(claim, problem):
    table = experiment("moenp_table1").model_dump(exclude={"claims"})
    with pytest.raises(ValueError, match=problem):
        Experiment(**table, claims=[{"says": "", "section": "", **claim}])


@pytest.fixture
def manifest(folder):
    made = manifest_of("moenp_table1", parse({"budget": "smoke", "methods": "np,maml,cavia"}))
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
    assert "script" not in dict(page.tags)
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
    assert "npsuite run acrobot cavia --seed 0-4 --budget standard" in page.text
