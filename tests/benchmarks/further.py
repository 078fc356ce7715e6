"""Dragging the mix and the ten scores, against One example's drag; and Letter Recognition's first point."""

import random
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.benchmarks.page import answer_waits, recorded_drag, tab
from tests.benchmarks.report import Row
from tests.browser import chromium
from tests.browser.servers import SERVE, serving

# It sees more than the gaps, which is the slowest case. A fresh scale keeps it out of the compile cache.
OWN_LOSS = f"""
import jax
def own(scores, labels, *, k):
    signs = 1 - 2 * jax.nn.one_hot(labels, scores.shape[-1])
    return {random.uniform(0.9, 1.1)} * jax.nn.softplus(signs * scores).sum(axis=-1)
"""
BASELINE = ("one-example", "plane-a", "gaps", (-5, 2), (5, 1))
DRAGS = (
    ("calibration", "mixes-a", "mix", (0.1, 0.05), (0.7, 0.45)),
    ("losses", "ten-scores", "scores", (0, -3.8), (5, 3.8)),
)
LETTERS = """async () => {
    const shows = async (selector, pattern) => {
        while (!pattern.test(document.querySelector(selector)?.textContent ?? ""))
            await new Promise(requestAnimationFrame);
        await new Promise(requestAnimationFrame);
        return (performance.now() - began) / 1000;
    };
    const began = performance.now();
    document.querySelector("#real-data .fold").open = true;
    document.querySelector("#letter-recognition").scrollIntoView();
    const first = await shows('[data-testid="letter-b-top-5-16"]', /\\d/);
    return [first, await shows('[data-testid="letter-progress"]', /^Tested/)];
}"""


def letters(browser, url, what):
    with tab(browser, url, "one-example") as essay:
        first, last = essay.page.evaluate(LETTERS)
    yield Row(f"Letter's first point, {what}", first, "s", at_most=2)
    yield Row("  all six sizes", last, "s")


def drag(browser, url, section, *path):
    """The frames a second, and the waits from a move to its answer painted."""
    with tab(browser, f"{url}&embed={section}") as essay:
        essay.visit(section)
        time.sleep(1)
        log, released = recorded_drag(essay, *path)
    # The handle moves in steps, so it need not move in every frame.
    times = [at for at, _ in log["frames"] if log["moves"][0][0] <= at <= released]
    return 1000 * (len(times) - 1) / np.ptp(times), answer_waits(log)


def measure():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        (source := Path(folder, "own.py")).write_text(OWN_LOSS)
        with serving(*SERVE, "--add-loss", f"{source}:own") as server:
            browser, own = chromium.launch(playwright), f"{server.url}?b=own"
            server.wait_until_idle()
            yield from letters(browser, server.url, "the server's first reader")
            yield from letters(browser, server.url, "a later reader")
            yield from letters(browser, own, "a user's loss, not yet compiled")
            usual_rate, usual_waits = drag(browser, f"{server.url}?", *BASELINE)
            for url, which in ((f"{server.url}?", "default losses"), (own, "a user's loss")):
                for section, *path in DRAGS:
                    rate, waits = drag(browser, url, section, *path)
                    yield Row(f"Drag in #{section}, {which}", rate, "fps", usual_rate, at_least=55)
                    for words, share, limit in (("median", 50, 35), ("95th percentile", 95, None)):
                        wait, usual = (np.percentile(each, share) for each in (waits, usual_waits))
                        yield Row(f"  move to its answer painted, {words}", wait, "ms", usual, at_most=limit)
