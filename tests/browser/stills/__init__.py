"""Records the main story as the live page draws it, for the HTML to show until the page is live.

A still is the shapes that the server and the scripts gave the live plot, written as SVG.
"""

import json

from playwright.sync_api import expect

from app.figures.plot import Axes
from tests.browser.stills.svg import still

STORY = "main > section:has(~ #further)"
LAPTOP, PHONE = (1280, 720), (390, 720)
# The opening picture is the ring and the misses of Training's circles, at the end of the default run.
HERO_LINK = "embed=training&step=800&second=0"


def wait_until_live(essay):
    """Until nothing more is on its way from the server."""
    page = essay.page
    expect(page.locator(f"{STORY}[data-waiting]:visible")).to_have_count(0)
    expect(
        page.locator(f"{STORY}[aria-busy], {STORY} [data-figure]:visible:not([data-drawn])")
    ).to_have_count(0)
    if page.locator("#capacity").is_visible():
        expect(page.get_by_test_id("capacity-finding")).not_to_have_attribute(
            "data-default", "", timeout=90_000
        )
        expect(page.get_by_test_id("capacity-finding")).not_to_be_empty(timeout=90_000)
    essay.settle()


def resize(essay, size):
    essay.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    essay.script(
        "figures/figure",
        """{
            const slots = [...document.querySelectorAll("[data-drawn]")].filter((slot) => slot.offsetWidth);
            const drawnWidth = (slot) => m.figure(slot.dataset.figure).view.bbox.width;
            const fits = (slot) => Math.abs(drawnWidth(slot) - slot.offsetWidth) <= 1;
            while (!slots.every(fits)) await new Promise(requestAnimationFrame);
        }""",
    )
    essay.settle()


def drawings(essay):
    """By the plot's name: its axes, the server's shapes and the script's."""
    names = essay.page.locator(f"{STORY} [data-drawn]").evaluate_all(
        "all => all.map((one) => one.dataset.figure)"
    )
    recorded = essay.script(
        "figures/figure",
        f"""JSON.stringify(
            {json.dumps(names)}.map(m.figure)
                .map((plot) => [JSON.parse(plot.axes), plot.standing, plot.moving]),
            (_, value) => (ArrayBuffer.isView(value) ? [...value] : value),
        )""",
    )
    return {
        name: (Axes(**axes), *shapes)
        for name, (axes, *shapes) in zip(names, json.loads(recorded), strict=True)
    }


def plots(essay):
    """Each plot's still, followed by one for phones if a script draws it otherwise there."""
    stills = {}
    for size in (LAPTOP, PHONE):
        resize(essay, size)
        for name, drawing in drawings(essay).items():
            stills.setdefault(name, {})[still(*drawing)] = None
    return {name: "".join(variants) for name, variants in stills.items()}


def hero(essay):
    """`essay` is open at HERO_LINK."""
    expect(essay.visit("training")).to_have_attribute("data-state", "finished")
    stills = {}
    for side in "ab":
        _, ring, moving = drawings(essay)[f"circle-{side}"]
        ring = [shape for shape in ring if shape["kind"] != "label"]
        misses = [shape for shape in moving if shape.get("color") == "red"]
        stills[f"hero-{side}"] = still(Axes((-1.23, 1.23), (-1.23, 1.23)), ring + misses, [])
    return stills


def readouts(page):
    """The words in each slot of the main story, and the style of each of its bars."""
    slots = page.locator(f"{STORY} [data-text]").evaluate_all(
        "all => all.map((one) => [one.dataset.text, one.innerHTML])"
    )
    bars = page.locator(f"{STORY} [data-bar]").evaluate_all("all => all.map((one) => one.style.cssText)")
    return {"text": dict(slots), "bars": bars}
