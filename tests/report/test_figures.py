"""What the shipped figures draw, at the width of a page and at that of a column."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text

from benchmark.paths import PUBLISHED, SHIPPED
from benchmark.report.figures import completions, curves
from benchmark.report.figures import drawing as figures
from benchmark.report.results import results_of
from benchmark.store.manifests import published_in

MANIFESTS = {m.name: m for m in published_in(PUBLISHED) if m.spec.figure}
OF_LINES = [name for name in MANIFESTS if MANIFESTS[name].spec.figure == "lines"]

pytestmark = pytest.mark.usefixtures("folder")


@cache
def points_of(name):
    return figures.points_of(results_of(MANIFESTS[name]))


def drawn(name, width=figures.WIDTH):
    return figures.drawn(points_of(name), MANIFESTS[name], width)


def printed_texts(figure, monkeypatch):
    """Each text that reaches the page, with its size and its box."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    found = []

    def note(text, _):
        if text.get_visible() and text.get_text():
            found.append((text.get_text(), text.get_fontsize(), text.get_window_extent()))

    monkeypatch.setattr(Text, "draw", note)
    figure.draw_without_rendering()
    return found


@pytest.mark.parametrize("width", [3.25, 5.5])
@pytest.mark.parametrize("name", MANIFESTS)
def test_all_text_is_legible_and_none_is_a_title(name, width, monkeypatch):
    with drawn(name, width) as figure:
        texts = printed_texts(figure, monkeypatch)
    assert (figure.get_figwidth(), figure.get_suptitle()) == (width, "")
    assert min(size for _, size, _ in texts) >= 7
    page = figure.bbox.padded(1)
    assert not [
        t for t, _, box in texts if not (page.contains(*box.min) and page.contains(*box.max))
    ]
    pairs = combinations(texts, 2)
    assert not [(a, b) for (a, _, box), (b, _, other) in pairs if box.padded(-1).overlaps(other)]


@pytest.mark.parametrize("name", OF_LINES)
def test_lines_pass_through_the_tables_means_and_differ_without_colour(name):
    means = pd.read_csv(SHIPPED / f"{name}.csv")["mean"].dropna().to_numpy()
    with drawn(name) as figure:
        lines = [line for axes in figure.axes for line in axes.lines if line.get_label()[0] != "_"]
    assert {line.get_label() for line in lines} == set(points_of(name).line)
    for line in lines:
        assert np.isclose(np.asarray(line.get_ydata())[:, None], means, rtol=1e-6).any(axis=1).all()
    looks = {
        line.get_label(): (line.get_marker(), str(line._unscaled_dash_pattern)) for line in lines
    }
    assert len(set(looks.values())) == len(looks)


@pytest.mark.parametrize("name", OF_LINES)
def test_a_panel_has_a_scale_to_read_or_says_that_it_is_empty(name):
    with drawn(name) as figure:
        for axes in filter(lambda each: each.axison, figure.axes):
            low, high = axes.get_ylim()
            ticks = [tick for tick in axes.get_yticks() if low <= tick <= high]
            texts = [text.get_text() for text in axes.texts]
            assert len(ticks) >= 2 if axes.lines else (ticks, texts) == ([], ["Not measured"])


def test_figure_3_draws_two_experts_on_the_overlapping_curves():
    with drawn("moenp_fig3") as figure:
        (axes,) = [each for each in figure.axes if each.get_title() == "MoE-NP\noverlapping"]
    first, second = (line for line in axes.lines if line.get_label().startswith("expert"))
    x, pair = first.get_xdata(), np.sort([first.get_ydata(), second.get_ydata()], axis=0)
    assert np.nanmedian(abs(pair - np.sort([np.sin(x), np.cos(x)], axis=0))) < 0.05


def test_completions_show_the_given_pixels_of_the_original():
    with drawn("atnp_fig6") as figure:
        original, given = (axes.images[0].get_array() for axes in figure.axes[:2])
    is_given = (given != completions.HIDDEN).any(axis=-1)
    assert is_given.sum() == 100
    assert (given[is_given] == original[is_given]).all()


@pytest.mark.parametrize("colours", [curves.OF_EXPERTS[:2], [*completions.OF_EXPERTS[:2]]])
def test_two_experts_differ_in_lightness(colours):
    first, second = (np.dot(to_rgb(colour), [0.299, 0.587, 0.114]) for colour in colours)
    assert abs(first - second) > 0.3


def test_a_figure_that_is_no_result_is_stamped():
    smoke = MANIFESTS["moenp_fig8"].model_copy(update={"budget": "smoke"})
    with figures.drawn(points_of("moenp_fig8"), smoke) as figure:
        assert figure.get_suptitle() == "smoke test"
