"""The sweeps of "Is it luck?" in headless Chromium, from a changed control to the last result painted."""

import time
from dataclasses import replace
from itertools import count

import numpy as np
from playwright.sync_api import expect, sync_playwright

from losses.experiments import FRESH_SEEDS, MAP_AXIS
from tests.benchmarks.page import tab
from tests.benchmarks.report import Row
from tests.benchmarks.sweeps import DEFAULTS, SOFTMAX, TRUNCATED, looped_seconds
from tests.browser import chromium
from tests.browser.servers import SERVE, serving

REPEATS = 3
SWEEP = """async ([changes, question]) => {
    const { set, settled } = await import("essay/runtime/channel.js");
    const progress = document.querySelector(`[data-testid="luck-${question}-progress"]`);
    const began = performance.now();
    set(changes);
    await settled();
    while (!progress.textContent.startsWith("Trained")) await new Promise(requestAnimationFrame);
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    return (performance.now() - began) / 1000;
}"""
DRAG = """async () => {
    const { set, settled, values } = await import("essay/runtime/channel.js");
    const waits = [];
    for (let move = 0; move < 60; move++) {
        await new Promise(requestAnimationFrame);
        const began = performance.now();
        set({ arrows: values.arrows.with(0, [1, move / 100]) });
        await settled();
        waits.push(performance.now() - began);
    }
    return waits;
}"""


def rest(essay):
    for question in ("samples", "traps", "cost", "data"):
        progress = essay.page.get_by_test_id(f"luck-{question}-progress")
        expect(progress).to_contain_text("Trained", timeout=120_000)


def sweep_seconds(essay, question, requests):
    """No two requests are alike, so none is answered from the cache."""
    times = []
    for changes in requests:
        times.append(essay.page.evaluate(SWEEP, [changes, question]))
        rest(essay)
    return np.median(times)


def measure():
    pair, seeds = [SOFTMAX, TRUNCATED], count()
    with sync_playwright() as playwright, serving(*SERVE) as server:
        browser = chromium.launch(playwright)
        server.wait_until_idle()
        with tab(browser, f"{server.url}?embed=luck") as essay:
            rest(essay)
            # A changed penalty starts all four sweeps.
            penalties = [{"regularization": (101 + repeat) / 1e5} for repeat in range(REPEATS)]
            paired = sweep_seconds(essay, "samples", penalties)
            looped = looped_seconds(pair, DEFAULTS, len(FRESH_SEEDS))
            yield Row("200 paired runs on screen", paired, "s", looped, at_most=1)

            maps = sweep_seconds(essay, "traps", [{"luck_seed": next(seeds)} for _ in range(REPEATS)])
            looped = looped_seconds(pair, replace(DEFAULTS, warm_start=False), MAP_AXIS.size**2)
            yield Row("Both 32 × 32 maps on screen", maps, "s", looped)
            yield Row("  for each map", maps / 2, "s", looped / 2, at_most=2)
            best = sweep_seconds(essay, "samples", [{"luck_best": True}])
            yield Row("200 paired runs on screen, best of several starts", best, "s")

            with tab(browser, f"{server.url}?embed=arrows") as other:
                other.visit("arrows")
                idle = np.percentile(other.page.evaluate(DRAG), 95)
                essay.script("runtime/channel", "m.set({ steps: 2000 })")
                time.sleep(0.5)
                busy = np.percentile(other.page.evaluate(DRAG), 95)
            yield Row(
                "Another reader's drag answered in a sweep, 95th percentile", busy, "ms", idle, at_most=35
            )
