"""Using the page, in headless Chromium."""

import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

from losses.catalog import CATALOG
from tests.benchmarks.delay import delayed
from tests.benchmarks.report import Row
from tests.browser import chromium
from tests.browser.essay import Essay, centre
from tests.browser.servers import PANEL_SERVE, SERVE, free_port, serving
from tests.browser.stills import wait_until_live

HERE = Path(__file__).parent
TRAINING = ("circle-a", "circle-b", "strip-a", "strip-b", "accuracy")
HEAVIEST = "first=1&missed=1&points=1&sample_size=1000"
DRAGS = (
    ("one-example", "plane-a", "gaps", (-5, 2), (5, 1)),
    ("arrows", "arrows", "arrows", (-0.85, 0.2), (0.85, 0.3)),
    ("training", "circle-a", "start", (-0.85, 0.2), (0.85, 0.3)),
)
DRAG_SECONDS = 2


@contextmanager
def tab(browser, url, section=None):
    with closing(browser.new_context(viewport={"width": 1280, "height": 720})) as context:
        context.add_init_script(path=HERE / "probes.js")
        essay = Essay(context, url)
        if section:
            wait_until_live(essay)
            essay.visit(section)
            time.sleep(2)
        yield essay


def recorded_drag(essay, figure, param, start, end):
    """Returns the probe's log and the time of release.

    The browser itself moves a finger. Playwright's mouse waits for each move to be painted, as no hand does.
    """
    page, handle = essay.page, essay.handle(figure)
    essay.drag(handle, essay.point(figure, *start))
    (x, y), (to_x, to_y) = centre(handle), essay.point(figure, *end)
    page.evaluate(
        "([selector, param]) => probe.drag(selector, param)", [f'[data-figure="{figure}"] .handle', param]
    )
    page.evaluate("probe.next('pointerup')")
    gesture = {"x": x, "y": y, "xDistance": to_x - x, "yDistance": to_y - y, "gestureSourceType": "touch"}
    page.context.new_cdp_session(page).send(
        "Input.synthesizeScrollGesture", gesture | {"speed": int((to_x - x) / DRAG_SECONDS)}
    )
    essay.settle()
    return page.evaluate("[probe.finish(), probe.at]")


def answer_waits(log):
    """A move is answered by the first reply that holds it or a later one."""
    order = {value: index for index, (_, value) in enumerate(log["moves"])}
    answers = [(at, order[value]) for at, value in log["answers"] if value in order]
    return [
        next(at for at, answered in answers if answered >= index) - moved
        for index, (moved, _) in enumerate(log["moves"])
    ]


def dragging(browser, url, round_trip, how=""):
    for section, *path in DRAGS:
        with tab(browser, url, section) as essay:
            log, released = recorded_drag(essay, *path)
        what, limit = f"{section}, {round_trip} ms round trip{how}", round_trip + 35
        times, x = np.array(
            [frame for frame in log["frames"] if log["moves"][0][0] <= frame[0] <= released]
        ).T
        yield Row(f"Handle: {what}", 1000 * np.count_nonzero(np.diff(x)) / np.ptp(times), "fps", at_least=55)
        yield Row("  jumps back", np.sum(np.diff(x) < 0), "", at_most=0)
        waits = answer_waits(log)
        yield Row("  move to its answer painted, median", np.median(waits), "ms", at_most=limit)
        yield Row("  the same, 95th percentile", np.percentile(waits, 95), "ms")
        yield Row(
            "  last move to the last answer", log["answers"][-1][0] - log["moves"][-1][0], "ms", at_most=limit
        )


def playback(browser, url, query, what, target):
    with tab(browser, f"{url}?{query}", "training") as essay:
        page = essay.page
        page.evaluate(
            "async (names) => (window.paints = await Promise.all(names.map((n) => probe.paints(n))))",
            TRAINING,
        )
        page.evaluate("probe.next('click')")
        page.locator('#training [data-player="play"]').click()
        time.sleep(8)
        expect(page.locator("#training")).to_have_attribute("data-state", "finished")
        paints, clicked = page.evaluate("[paints, probe.at]")
    rates = [1000 * (len(times) - 1) / np.ptp(times) for times in paints]
    # A ends with the warm phase and has nothing new to paint after it.
    yield Row(f"Play to first motion: {what}", paints[1][0] - clicked, "ms", at_most=100)
    yield Row(f"Playback, slowest of five figures: {what}", min(rates), "fps", at_least=target)


def switching(browser, url):
    waits = []
    with tab(browser, url, "one-example") as essay:
        page = essay.page
        page.evaluate("async () => (window.paints = await probe.paints('plane-b', 'standing'))")
        for key in CATALOG:
            page.evaluate("paints.length = 0; probe.next('change')")
            page.get_by_label("Loss B", exact=True).select_option(key)
            time.sleep(0.6)
            waits.append(page.wait_for_function("paints.length && paints[0] - probe.at").json_value())
    yield Row("Switching a loss to redrawn, slowest first use", max(waits), "ms", at_most=150)


def sliding(browser, url):
    waits = []
    with tab(browser, f"{url}?b=top_k_subset_hinge&seed=7", "capacity") as essay:
        page = essay.page
        page.evaluate("async () => (window.paints = await probe.paints('capacity-circle-b'))")
        for capacity in range(1, 7):
            page.evaluate("paints.length = 0; probe.next('input')")
            page.locator('[data-param="capacity"]').fill(str(capacity))
            waits.append(page.wait_for_function("paints.length && paints[0] - probe.at").json_value())
    yield Row("Capacity slider to redrawn, slowest first use", max(waits), "ms", at_most=150)


def exporting(browser, url):
    for query, what in (("step=800", "default"), (f"{HEAVIEST}&steps=2000&step=4000", "largest")):
        with tab(browser, f"{url}?{query}", "training") as essay:
            for name in ("strips as SVG", "strips as PNG", "run as CSV", "run as a Python script"):
                started = time.perf_counter()
                essay.download(essay.page.locator("#training").get_by_role("button", name=name))
                yield Row(f"Save the {name}: {what} run", 1000 * (time.perf_counter() - started), "ms")


def measure():
    with sync_playwright() as playwright, serving(*SERVE) as server:
        browser = chromium.launch(playwright)
        server.wait_until_idle()
        yield from switching(browser, server.url)
        yield from sliding(browser, server.url)
        yield from dragging(browser, server.url, 0)
        with delayed(server.url, free_port(), 0.1) as url:
            yield from dragging(browser, url, 100)
        yield from playback(browser, server.url, "", "default layers", 55)
        yield from playback(browser, server.url, HEAVIEST, "every layer, 1,000 points", 40)
        yield from exporting(browser, server.url)
        with serving(*PANEL_SERVE, path="/app") as panel:
            panel.wait_until_idle()
            yield from dragging(browser, panel.url, 0, ", panel serve")
