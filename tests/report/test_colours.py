"""Each method keeps one colour in every figure."""

import pandas as pd
from matplotlib.colors import to_rgb

from benchmark.report.figures import colours
from benchmark.report.figures.lines import line_styles


def test_no_two_methods_that_learn_share_a_colour():
    used = [*colours.OF_METHOD.values(), *colours.OF_NEW_METHODS]
    of_learners = [to_rgb(colour) for colour in used if colour != "black"]
    assert len(set(of_learners)) == len(of_learners)


def test_variants_have_colours_of_their_own_and_no_other_methods():
    variants = [f"K={k}" for k in range(7)]
    points = pd.DataFrame({"method": ["cnp"] + 7 * ["moe_np"], "line": ["CNP", *variants]})
    styles = line_styles(points)
    assert styles["CNP"]["color"] == colours.of("cnp")
    assert styles["K=0"]["color"] == colours.of("moe_np")
    assert len({to_rgb(style["color"]) for style in styles.values()}) == 8
