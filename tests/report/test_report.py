"""The shipped report in a real browser, by what a reader does."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from support import needs

from benchmark.config.experiments import experiment
from benchmark.paths import SHIPPED, SOURCE_ROOT

playwright = pytest.importorskip("playwright.sync_api")
pytestmark = [needs("chromium"), pytest.mark.slow]

DESK, PHONE = {"width": 1280, "height": 720}, {"width": 375, "height": 667}
on_both = pytest.mark.parametrize("screen", [DESK, PHONE], ids=["desk", "phone"])
ACROBOT = ".verdict[data-reading='as written']:has-text('lowest error on Acrobot')"
IS_ON_TOP = """(element) => {
    const box = element.getBoundingClientRect();
    const found = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return element.contains(found);
}"""

HAS_HEADINGS_IN_VIEW = f"""(cell) => [
    cell.parentElement.cells[0], cell.closest("table").tHead?.rows[0].cells[cell.cellIndex] ?? cell
].every({IS_ON_TOP})"""


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def screen():
    return DESK


@pytest.fixture
def page(browser, screen):
    context = browser.new_context(viewport=screen, offline=True, permissions=["clipboard-read"])
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((SHIPPED / "report.html").as_uri())
    yield page
    context.close()
    assert not errors


def at_largest_budget():
    rows = pd.read_csv(SHIPPED / "claims.csv").fillna({"reading": "no reading"})
    return rows.drop_duplicates(["experiment", "claim", "reading"], keep="last")


def can_be_seen(locator):
    return locator.evaluate(IS_ON_TOP)


def number_in(text):
    return float(re.match(r"[−\d.,]+", text)[0].replace("−", "-").replace(",", ""))


@on_both
def test_the_first_screen_has_each_papers_outcome_by_reading(page, screen):
    verdicts = at_largest_budget()
    for (paper, reading, verdict), count in verdicts.value_counts(
        ["paper", "reading", "verdict"]
    ).items():
        assert can_be_seen(page.get_by_label(f"{paper}, {reading}: {count} {verdict}"))
    assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]


def test_verdicts_can_be_filtered(page):
    verdicts, shown = at_largest_budget(), page.locator(".verdict:visible")
    assert shown.count() == len(verdicts)
    page.locator("select[name=verdict]").select_option("contradicted")
    assert shown.count() == (verdicts.verdict == "contradicted").sum()
    assert set(shown.locator(".badge").all_inner_texts()) == {"contradicted"}
    page.get_by_label(re.compile(r"ATNP, fixed GP: \d+ holds")).click()
    assert shown.count() == len(verdicts.query("verdict == 'holds' and reading == 'fixed GP'"))
    page.locator("#moenp_table1 .own-verdicts a").first.click()
    assert can_be_seen(page.locator(ACROBOT).locator("h3"))


def test_every_effect_is_the_difference_of_its_cells_and_each_cell_is_in_a_table(page):
    linked = page.eval_on_selector_all(
        ".verdict .cells a",
        "all => all.map(a => [a.text, document.getElementById(a.hash.slice(1)).textContent])",
    )
    assert len(linked) > 200
    assert all(shown == in_table for shown, in_table in linked)
    tables = page.eval_on_selector_all(
        ".verdict div > .cells",
        "all => all.map(t => [...t.querySelectorAll('a, b, [colspan]')].map(e => e.textContent))",
    )
    assert len(tables) == (at_largest_budget().verdict != "not run").sum()
    for *cells, wording, effect in tables:
        own, rival = map(number_in, [*cells, wording.partition("from ")[2]][:2])
        rounding = 1.5 * 10.0 ** -len(re.search(r"\.(\d*)", cells[0])[1])
        if "%" in wording:
            share, slack = 100 * (own - rival) / abs(rival), 100 * rounding / abs(rival) + 0.1
            assert number_in(effect) == pytest.approx(share, abs=slack)
        else:
            assert number_in(effect) == pytest.approx(own - rival, abs=rounding)


@on_both
@pytest.mark.parametrize("verdict", [ACROBOT, ".verdict:has-text('More pixels lower')"])
def test_a_verdict_leads_to_its_cell_and_back(page, verdict):
    link = page.locator(verdict).locator(".cells a").first
    link.click()
    assert can_be_seen(page.locator("td:target"))
    assert page.locator("td:target").inner_text() == link.inner_text()
    assert page.locator("td:target").evaluate(HAS_HEADINGS_IN_VIEW)
    page.get_by_text("Back to the verdict").click()
    assert can_be_seen(link)


def test_every_table_and_figure_can_be_downloaded(page):
    offered = page.eval_on_selector_all("a[download]", "links => links.map(a => a.download)")
    for manifest in SHIPPED.glob("*.runs.json"):
        name = manifest.name.partition(".")[0]
        suffixes = [".csv", ".tex", ".bib"] + [".pdf"] * bool(experiment(name).figure)
        assert {name + suffix for suffix in suffixes} <= set(offered)
    for name, folder in (
        ("atnp_fig3.csv", SHIPPED),
        ("atnp_fig3.pdf", SOURCE_ROOT / "figures/published"),
    ):
        with page.expect_download() as download:
            page.locator(f"a[download='{name}']").click()
        assert download.value.path().read_bytes() == (folder / name).read_bytes()


@pytest.mark.parametrize("screen", [PHONE])
def test_a_wide_table_says_that_it_goes_on_and_keeps_its_row_labels(page):
    section = page.locator("#moenp_fig7")
    sign, row = section.get_by_text("More columns"), section.locator(".scores tbody tr").first
    row.scroll_into_view_if_needed()
    playwright.expect(sign).to_be_visible()
    assert not can_be_seen(row.locator("td").last)
    section.locator(".scrolls").evaluate("box => box.scrollBy(10000, 0)")
    playwright.expect(sign).to_be_hidden()
    assert can_be_seen(row.locator("td").last)
    assert can_be_seen(row.locator("th"))


@needs("pdftotext")
def test_printing_clips_no_table(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 690, "height": 1000})  # A4, less its margins
    edges = page.eval_on_selector_all(
        "table", "all => all.map(t => t.getBoundingClientRect().right)"
    )
    assert max(edges) <= 690
    rule = "cell => parseFloat(getComputedStyle(cell).borderRightWidth)"
    assert page.locator(".scores td").first.evaluate(rule) > 0
    pdf = page.pdf(format="A4", margin=dict.fromkeys(("left", "right"), "1.4cm"))
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True).stdout.decode()
    assert (
        text.count("Seeds\n") + text.count("Seeds ") >= page.locator("th:text-is('Seeds')").count()
    )


@on_both
def test_a_figure_has_its_caption_beside_it_and_can_be_enlarged(page, screen):
    figure = page.locator("#atnp_fig5 figure").first
    picture, caption = (figure.locator(tag).bounding_box() for tag in ("img", "figcaption"))
    assert caption["y"] - picture["y"] - picture["height"] == pytest.approx(0, abs=20)
    figure.locator("button").press("Enter")
    shown = page.locator("dialog img").bounding_box()
    assert picture["width"] * 0.95 < shown["width"] <= screen["width"]
    assert shown["y"] + shown["height"] <= screen["height"]
    assert page.locator("dialog h2").inner_text() == page.locator("#atnp_fig5 h2").inner_text()
    assert can_be_seen(page.locator("dialog p", has_text="Lines are means over seeds"))
    page.keyboard.press("Escape")
    assert page.locator("dialog").is_hidden()


def test_a_rerun_command_can_be_copied_and_says_how_to_install(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    reruns = page.locator("#moenp_table1 .reruns")
    reruns.locator("summary").click()
    reruns.locator("dd:has-text('cavia') button").click()
    playwright.expect(reruns.get_by_text("Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "npsuite run acrobot cavia --seed 0-4 --budget standard --force"
    reruns.get_by_text("installed").click()
    assert can_be_seen(page.locator("code", has_text="pip install"))


def test_departures_name_their_environment_and_caveats_are_shown(page):
    def under(heading):
        return page.locator(f"#moenp_fig7 h3:text-is('{heading}') + ul").inner_text()

    assert "not 100 transitions" in under("Departures from the paper: Point robot")
    assert "not 400 transitions" in under("Departures from the paper: Cheetah, Humanoid")
    assert "only 13 updates" in under("Caveats")


@on_both
def test_the_contents_stay_in_reach_of_a_keyboard_and_the_reader_keeps_their_place(page):
    link = page.locator("#moenp_fig8 .to-contents a")
    link.focus()
    place = page.evaluate("scrollY")
    link.press("Enter")
    assert can_be_seen(page.locator("nav summary"))
    assert page.evaluate("scrollY") == place
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert can_be_seen(page.locator("#verdicts h2"))


def test_every_interval_has_its_true_level(page):
    levels = at_largest_budget().dropna(subset="ci_low").level
    shown = page.locator(".verdict .effect small").all_inner_texts()
    assert [number_in(text) for text in shown] == pytest.approx(list(100 * levels), abs=0.051)
    assert levels.max() > 0.99


@on_both
def test_every_link_to_a_cell_leaves_its_headings_in_view(page):
    script = f"""() => [...document.querySelectorAll(".verdict .cells a")].filter((link) => {{
        history.replaceState(null, "", link.hash);
        dispatchEvent(new Event("hashchange"));
        return !({HAS_HEADINGS_IN_VIEW})(document.getElementById(link.hash.slice(1)));
    }}).map((link) => link.hash)"""
    assert page.evaluate(script) == []


@on_both
def test_a_verdict_a_table_a_figure_and_the_filters_survive_a_reload(page):
    page.locator("select[name=verdict]").select_option("contradicted")
    count = page.locator(".verdict:visible").count()
    section = page.locator("#atnp_fig5")
    for link, target in (
        (page.locator(ACROBOT).get_by_text("link"), page.locator(ACROBOT).locator("h3")),
        (section.get_by_text("Link to this table"), section.locator(".scores th").first),
        (section.get_by_text("Link to this figure"), section.locator("img")),
    ):
        link.click()
        address = page.url
        page.evaluate("scrollTo(0, 0)")
        page.reload()
        assert can_be_seen(target)
        page.goto("about:blank")
        page.goto(address)
        assert can_be_seen(target)
        assert page.locator(".verdict:visible").count() == count


def test_a_table_can_be_sorted_and_downloads_as_it_is_shown(page):
    section = page.locator("#leaderboard")
    for is_descending in (False, True):
        section.get_by_role("button", name="Periodic").click()
        with page.expect_download() as download:
            section.get_by_text("as it is shown").click()
        table = pd.read_csv(download.value.path())
        values = list(map(number_in, table.Periodic))
        assert values == sorted(values, reverse=is_descending)
        assert table.Method.tolist() == section.locator(".scores tbody th").all_inner_texts()
