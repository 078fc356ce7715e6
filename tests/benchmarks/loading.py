"""A first visit in headless Chromium with a cold cache, against a bare Panel page with one line plot."""

import sys
import time
from contextlib import ExitStack

import numpy as np
from playwright.sync_api import sync_playwright

from tests.benchmarks.delay import delayed
from tests.benchmarks.page import HERE, WARM_UP_SECONDS, tab
from tests.benchmarks.report import Row
from tests.browser import chromium
from tests.browser.servers import SERVE, free_port, serving

# Any origin, since it is also reached through a relay's port.
BASELINE = (
    sys.executable,
    "-m",
    "panel",
    "serve",
    str(HERE / "baseline_app.py"),
    "--address",
    "127.0.0.1",
    "--allow-websocket-origin",
    "*",
)
PHONE_LINE = {"round_trip": 0.15, "bits_per_second": 1.6e6}


def load(browser, url):
    """The times of the first text, the opening picture and the first live plot, and the kB until then."""
    with tab(browser, url) as essay:
        return essay.page.evaluate("""async () => {
            const plot = await probe.firstPlot;
            const entries = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
            const asked = entries.filter((entry) => entry.startTime < plot);
            const bytes = asked.reduce((sum, entry) => sum + entry.transferSize, 0);
            const text = performance.getEntriesByName("first-contentful-paint")[0]?.startTime ?? plot;
            return [text, Math.max(text, (await probe.firstPicture) ?? plot), plot, bytes / 1000];
        }""")


def medians(browser, urls, visits):
    """The pages take turns, so that the machine's drift falls on both."""
    return np.median([[load(browser, url) for url in urls] for _ in range(visits)], axis=0)


def on_loopback(browser, urls):
    (text, picture, plot, size), (_, _, bare_plot, bare_size) = medians(browser, urls, 7)
    yield Row("Text readable (baseline: its plot)", text, "ms", bare_plot, at_most_ratio=0.45)
    yield Row("Opening picture", picture, "ms", bare_plot)
    yield Row("First live plot", plot, "ms", bare_plot, at_most_ratio=1.3)
    yield Row("Bytes over HTTP until then", size, "kB", bare_size, at_most_ratio=1)


def on_a_phones_line(browser, urls):
    with ExitStack() as relays:
        far = [relays.enter_context(delayed(url, free_port(), **PHONE_LINE)) for url in urls]
        (_, picture, plot, _), (_, _, bare_plot, _) = medians(browser, far, 3)
    yield Row("1.6 Mbit/s and 150 ms: opening picture", picture, "ms", bare_plot, at_most_ratio=0.1)
    yield Row("1.6 Mbit/s and 150 ms: first live plot", plot, "ms", bare_plot, at_most_ratio=0.9)


def measure():
    with (
        sync_playwright() as playwright,
        serving(*SERVE) as server,
        serving(*BASELINE, path="/baseline_app") as bare,
    ):
        browser = chromium.launch(playwright)
        time.sleep(WARM_UP_SECONDS)
        for part in (on_loopback, on_a_phones_line):
            yield from part(browser, [server.url, bare.url])
