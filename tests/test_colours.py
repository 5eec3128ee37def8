"""Each method keeps one colour in every figure."""

from colorsys import rgb_to_hls

import pandas as pd
import pytest
from matplotlib.colors import to_rgb

from benchmark.rendering import colours
from benchmark.rendering.lines import line_styles


def hue(colour):
    return rgb_to_hls(*to_rgb(colour))[0]


def test_no_two_methods_that_learn_share_a_colour():
    used = [*colours.OF_METHOD.values(), *colours.OF_NEW_METHODS]
    of_learners = [to_rgb(colour) for colour in used if colour != "black"]
    assert len(set(of_learners)) == len(of_learners)


def test_variants_keep_their_methods_hue_and_can_be_told_apart():
    variants = [f"K={k}" for k in range(7)]
    points = pd.DataFrame({"method": ["cnp"] + 7 * ["moe_np"], "line": ["CNP", *variants]})
    styles = line_styles(points)
    assert styles["CNP"]["color"] == colours.of("cnp")
    assert styles["K=0"]["color"] == colours.of("moe_np")
    hues = [hue(styles[line]["color"]) for line in variants]
    assert hues == pytest.approx(7 * [hue(colours.of("moe_np"))])
    assert len({styles[line].get("marker") for line in variants}) == 7
