import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmark.report.analysis.statistics import beats, describe, significant_winner


def test_the_interval_is_students():
    values = np.array([1.0, 2.0, 4.0, 8.0, 9.0])
    found = describe(pd.Series(values))
    assert (found["mean"], found["sd"]) == pytest.approx((4.8, 12.7**0.5))
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    assert (found["ci_low"], found["ci_high"]) == pytest.approx(tuple(expected))


def test_diverged_seeds_are_counted():
    found = describe(pd.Series([1.0, np.nan, 3.0, np.inf]))
    assert (found["mean"], found["seeds"], found["diverged"]) == (2, 2, 2)


def test_one_seed_has_no_spread():
    found = describe(pd.Series([1.0]))
    assert np.isnan([found["sd"], found["ci_low"], found["ci_high"]]).all()


def test_beating_is_scipys_paired_test():
    for first, second in np.random.default_rng(0).normal([[1], [0]], size=(200, 2, 4)):
        expected = stats.ttest_rel(first, second, alternative="greater").pvalue < 0.025
        assert beats(pd.Series(first), pd.Series(second)) == expected


@pytest.mark.parametrize("size", [-1e6, 1e-6])
@pytest.mark.parametrize(("share", "winner"), [(1e-6, None), (1e-3, "b")])
def test_a_steady_lead_wins_only_if_it_is_more_than_rounding(size, share, winner):
    scores = size * np.array([1.0, 1.1, 1.3])
    both = pd.DataFrame({"a": scores, "b": scores + share * abs(size)})
    assert significant_winner(both, "highest") == winner


def test_a_winner_passes_a_paired_t_test_against_every_rival():
    random = np.random.default_rng(0)
    seen = set()
    for _ in range(100):
        scores = pd.DataFrame(random.normal([0, 2, 3], size=(5, 3)), columns=list("abc"))
        tests = [stats.ttest_rel(scores[rival], scores.a) for rival in "bc"]
        expected = "a" if all(t.pvalue < 0.05 and t.statistic > 0 for t in tests) else None
        assert significant_winner(scores, "lowest") == expected
        assert significant_winner(-scores, "highest") == expected
        seen.add(expected)
    assert seen == {"a", None}


def test_equal_methods_rarely_have_a_winner():
    draws = np.random.default_rng(0).normal(size=(400, 5, 6))
    winners = [significant_winner(pd.DataFrame(draw), "lowest") for draw in draws]
    assert np.mean([winner is not None for winner in winners]) <= 0.05


@pytest.mark.parametrize(
    "scores", [{"a": [0], "b": [9]}, {"a": [0, 0.1]}, {"a": [0, 0.1, np.nan], "b": [9, 9, 9]}]
)
def test_no_winner_without_a_valid_test(scores):
    assert significant_winner(pd.DataFrame(scores), "lowest") is None
