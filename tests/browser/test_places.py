"""The contents, folded sections, anchors and embeds."""

import html
import re

import pytest
from playwright.sync_api import expect

from app.state import link as links
from app.state.display import FIGURE_IDS
from app.state.order import SECTION_IDS
from tests.browser.servers import ROOT

FURTHER = ["calibration", "losses", "luck", "real-data", "circle-problem", "circle-loss"]
MANUAL = (ROOT / "docs/using.md").read_text("utf-8")
IFRAME = re.search("<iframe.*</iframe>", MANUAL, re.DOTALL)[0]
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def ids(elements):
    return elements.evaluate_all("all => all.map((one) => one.id)")


def copy_link(page):
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#notes")).to_contain_text("Link copied")


def test_the_manual_lists_every_place_and_its_links_are_read_whole():
    assert [place for place in (*SECTION_IDS, *FIGURE_IDS) if f"`{place}`" not in MANUAL] == []
    queries = re.findall(r"`/\?(.*?)`", MANUAL)
    assert len(queries) > 5 and [note for query in queries for note in links.read(query)[1]] == []


def test_the_essay_ends_at_the_takeaways_and_the_rest_opens_on_demand(open_essay):
    essay = open_essay(**CLIPBOARD)
    page = essay.page
    assert ids(page.locator("main > section"))[5:] == ["takeaways", *FURTHER, "references"]
    assert ids(page.locator("section:has(> .fold:not([open]))")) == FURTHER
    assert sorted(ids(page.locator("main .body > figure:has([data-export])"))) == sorted(
        set(FIGURE_IDS) - set(SECTION_IDS)
    )

    page.locator("#references").scroll_into_view_if_needed()
    expect(page.locator("#references")).to_have_attribute("data-open", "")
    assert ids(page.locator("section[data-open]:has(> .fold)")) == []
    page.locator("#circle-problem summary").first.click()
    expect(page.locator("#circle-problem math").first).to_be_visible()

    page.get_by_role("button", name="Contents").click()
    page.get_by_role("navigation", name="Go to").locator('[href="#circle-loss"]').click()
    expect(page.locator("#circle-loss h2")).to_be_in_viewport()
    expect(page.locator("#contents-menu")).to_be_hidden()
    anchor = ids(page.locator("#circle-loss figure"))[-1]
    essay.visit(anchor)
    copy_link(page)
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.endswith(f"/#{anchor}")

    figure = open_essay(url=link).page.locator(f"#{anchor}")
    expect(figure.locator("[data-drawn]").first).to_be_in_viewport()


def test_every_embed_opens_with_its_figure_whole(open_essay, server):
    """Figures have their sizes before they are drawn, so this needs no answer from the server."""
    essay = open_essay(size=(1200, 760), live=False)
    page, cut_off = essay.page, {}
    for place in (*SECTION_IDS, *FIGURE_IDS):
        essay.open_without_bokeh(f"{server.url}?embed={place}")
        expect(page.locator("main > section:visible")).to_have_count(1)
        expect(page.locator(f"#{place}")).to_be_visible()
        figures = page.locator(".body > figure:visible")
        assert place in SECTION_IDS or ids(figures) == [place]
        if (
            figures.count()
            and (bottom := figures.first.evaluate("one => one.getBoundingClientRect().bottom")) > 760
        ):
            cut_off[place] = bottom
    assert cut_off == {}


@pytest.fixture
def on_a_course_page(open_essay, server):
    """Opens a query in the manual's iframe, on a page of another origin."""

    def open_frame(query):
        page = open_essay(
            url=server.url.replace("localhost", "127.0.0.1"), size=(1280, 800), live=False, **CLIPBOARD
        ).page
        iframe = re.sub('src="[^"]*"', f'src="{server.url}?{html.escape(query)}"', IFRAME)
        page.evaluate(
            "(iframe) => document.body.replaceChildren(new Range().createContextualFragment(iframe))", iframe
        )
        return page, page.frame_locator("iframe")

    return open_frame


def test_the_manuals_iframe_takes_a_theme_copies_its_link_and_leads_out(on_a_course_page, server):
    page, frame = on_a_course_page("embed=luck&theme=dark&seed=7")
    expect(frame.locator("body")).to_have_css("background-color", "rgb(22, 24, 28)")
    expect(frame.locator("#luck")).not_to_have_attribute("data-waiting", "")
    copy_link(frame)
    assert page.evaluate("navigator.clipboard.readText()") == f"{server.url}?seed=7&embed=luck&theme=dark"
    for link, place in (
        (frame.locator('#luck a[href="#arrows"]').first, "arrows"),
        (frame.locator("#whole-essay"), "luck"),
    ):
        with page.context.expect_page() as opened:
            link.click()
        expect(opened.value).to_have_url(f"{server.url}?seed=7&theme=dark#{place}")
        opened.value.close()


def open_a_run(within):
    samples = within.locator('[data-figure="luck-samples"] .overlay')
    expect(samples).to_have_attribute("aria-valuemax", re.compile("[1-9]"), timeout=90_000)
    samples.press("Enter")
    expect(within.locator("#training figure").first).to_be_in_viewport()
    expect(within.locator("#training")).not_to_have_attribute("data-state", "ready")
    return samples


def test_a_run_opened_inside_an_embed_has_a_way_back(on_a_course_page):
    _, frame = on_a_course_page("embed=luck")
    samples = open_a_run(frame)
    expect(samples).to_be_hidden()
    frame.get_by_role("button", name="Back", exact=True).click()
    expect(samples).to_be_in_viewport()
    expect(frame.locator("#training")).to_be_hidden()
    expect(frame.get_by_role("button", name="Back", exact=True)).to_be_hidden()


def test_back_from_an_opened_run_stays_in_the_essay(open_essay):
    essay = open_essay("seed=7#training")
    essay.visit("luck")
    samples = open_a_run(essay.page)
    essay.page.go_back()
    expect(samples).to_be_in_viewport()
