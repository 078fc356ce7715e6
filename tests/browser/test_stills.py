"""What the HTML shows before the page is live is what the live page shows. `make stills` mends a failure."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

from tests.browser import stills
from tests.browser.stills import LAPTOP, PHONE, STORY

NUMBER = r"\d+\.\d+"


def photograph(page, selector=f"{STORY} [data-figure]"):
    """Each element's pixels, by its plot's name."""
    boxes = page.locator(selector).evaluate_all(
        """all => all.map((one, index) => {
            const { left, top, right, bottom } = one.getBoundingClientRect();
            return [one.dataset.figure ?? index, [left, top + scrollY, right, bottom + scrollY]];
        })"""
    )
    whole = page.screenshot(full_page=True, style=".handle, .compare { visibility: hidden }")
    image = Image.open(io.BytesIO(whole)).convert("RGB")
    return {name: np.asarray(image.crop(box), float) for name, box in boxes}


def stray_pixels(one, other):
    """How many have no like colour within two pixels in the other, for SVG and canvas differ at edges."""

    def outside(picture, around):
        low, high = (
            extreme(around, (5, 5, 1)) for extreme in (ndimage.minimum_filter, ndimage.maximum_filter)
        )
        return ((picture < low - 80) | (picture > high + 80)).any(axis=2)

    return int((outside(one, other) | outside(other, one)).sum())


def largest_difference(one, other):
    """Out of 255, between pictures from one renderer. A fraction of a pixel counts for little."""
    return round(abs(ndimage.gaussian_filter(one - other, (1.5, 1.5, 0))).max())


def words_and_numbers(readouts):
    text = " | ".join(f"{name}: {words}" for name, words in readouts["text"].items()) + str(readouts["bars"])
    return re.sub(NUMBER, "#", text).split(" | "), [float(number) for number in re.findall(NUMBER, text)]


def positions(page):
    return page.locator(f"{STORY} :is(h2, .plot), #takeaways .body > *").evaluate_all(
        "all => all.map((one) => one.getBoundingClientRect().top + scrollY)"
    )


@pytest.mark.parametrize(("size", "theme"), [(LAPTOP, "light"), (PHONE, "dark")])
def test_each_still_is_its_live_figure_and_nothing_jumps(open_essay, size, theme):
    essay = open_essay(size=size, color_scheme=theme)
    stills.wait_until_live(essay)
    expect(essay.page.locator("main .still:visible")).to_have_count(0)
    live = photograph(essay.page)
    fresh = {name: stills.still(*drawing) for name, drawing in stills.drawings(essay).items()}

    page = open_essay(size=size, color_scheme=theme, live=False).page
    assert positions(page) == pytest.approx(positions(essay.page), abs=0.5)
    words, numbers = words_and_numbers(stills.readouts(page))
    live_words, live_numbers = words_and_numbers(stills.readouts(essay.page))
    assert words == live_words
    assert numbers == pytest.approx(live_numbers, rel=0.01, abs=0.011)

    stored = photograph(page)
    labels = page.locator(f"{STORY} .still:visible").all_text_contents()
    page.locator(f"{STORY} .still:visible").evaluate_all(
        """(all, fresh) => all.forEach((one) => {
            const parsed = new Range().createContextualFragment(fresh[one.parentElement.dataset.figure]);
            one.innerHTML = parsed.firstChild.innerHTML;
        })""",
        fresh,
    )
    assert page.locator(f"{STORY} .still:visible").all_text_contents() == labels
    redrawn = photograph(page)
    for name in live:
        assert largest_difference(stored[name], redrawn[name]) < 16, f"{name} is out of date"
        assert stray_pixels(stored[name], live[name]) < 30, f"{name} is not drawn as Bokeh draws it"
    assert stray_pixels(stored["capacity-circle-a"], live["capacity-circle-b"]) > 200


def test_the_opening_picture_is_the_end_of_the_default_run(open_essay):
    essay = open_essay(stills.HERO_LINK)
    fresh = stills.hero(essay)
    page = open_essay(live=False).page
    scores = page.get_by_test_id("hero").locator(".score b")
    expect(scores).to_have_text([essay.text("a-top-2"), essay.text("b-top-2")])
    stored = photograph(page, ".hero .still")
    page.locator(".hero .still").evaluate_all(
        "(all, fresh) => all.forEach((one, at) => (one.outerHTML = fresh[at]))", [*fresh.values()]
    )
    redrawn = photograph(page, ".hero .still")
    assert max(largest_difference(stored[side], redrawn[side]) for side in (0, 1)) < 16
    assert largest_difference(stored[0], redrawn[1]) > 100


def test_a_saved_page_shows_the_stills(open_essay, tmp_path):
    essay = open_essay()
    essay.visit("one-example")
    saved = tmp_path / "essay.html"
    saved.write_text(essay.page.content(), "utf-8")
    copy = open_essay(url=saved.as_uri())
    expect(copy.page.locator('[data-figure="plane-a"][data-drawn] .still')).to_be_visible()
    expect(copy.page.locator("#notes")).to_contain_text("saved copy")
    copy.problems.clear()  # it misses Bokeh, and says so
