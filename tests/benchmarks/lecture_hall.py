"""A class on one process, on loopback. Run as a module, it measures the parts that are named."""

import asyncio
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from tests.benchmarks import crowd
from tests.benchmarks.page import DRAGS, answer_waits, recorded_drag, tab
from tests.benchmarks.report import Row
from tests.browser import chromium
from tests.browser.servers import PANEL_SERVE, SERVE, serving

ARRIVALS_PER_SECOND = 15
SETTLING_SECONDS = 3  # from the last arrival until that reader drags too
VISITS = (100, 300)  # memory is read after so many
AT_ONCE = 4
OWN_SERVER = (*SERVE, "--max-visitors", "400")
CROWDS_WAITS = {
    "move": "The answer to a move",
    "run": "From the end of a drag of the start to the whole run",
    "capacities": "From a new sample to every capacity",
}


def megabytes(process):
    return process.memory_info().rss / 1e6


@contextmanager
def idle_server(command, path="/"):
    with serving(*command, path=path) as server:
        server.wait_until_idle()
        yield server, psutil.Process(server.process.pid)


def arrival_seconds(readers):
    return max(readers, 200) / ARRIVALS_PER_SECOND  # a small class takes as long as one of 200


async def lesson(url, readers, waits, leave, process):
    """The readers' errors, and the server's memory while all are still connected."""

    async def reader(seed):
        await asyncio.sleep(arrival_seconds(readers) * seed / readers)
        return await crowd.attend(url, seed, waits, leave)

    ends = await asyncio.gather(*map(reader, range(readers)), return_exceptions=True)
    errors, memory = [end for end in ends if isinstance(end, Exception)], megabytes(process)
    for client in set(ends) - set(errors):
        client.close()
    return errors, memory


def browser_waits(essay, seconds):
    waits, until = [], time.monotonic() + seconds
    while time.monotonic() < until:
        for section, *path in DRAGS:
            essay.visit(section)
            waits += answer_waits(recorded_drag(essay, *path)[0])
    return waits


def hall(readers, command=OWN_SERVER, path="/", how="", seconds=15, target=None):
    """The browser drags for so many seconds once everyone is present."""
    crowds, leave = crowd.Waits(), threading.Event()
    with (
        idle_server(command, path) as (server, process),
        sync_playwright() as playwright,
        tab(chromium.launch(playwright), server.url, "one-example") as essay,
        ThreadPoolExecutor(1) as thread,
    ):
        alone = np.percentile(browser_waits(essay, 1), 95)
        before = megabytes(process)
        ending = thread.submit(asyncio.run, lesson(server.url, readers, crowds, leave, process))
        try:
            time.sleep(arrival_seconds(readers) + SETTLING_SECONDS)
            crowds.clear()
            began, _ = time.monotonic(), process.cpu_percent()
            waits = browser_waits(essay, seconds)
            rate, busy = len(crowds["move"]) / (time.monotonic() - began), process.cpu_percent()
        finally:
            leave.set()
        errors, full = ending.result()
        errors += [*essay.problems, *server.complaints]
    for error in errors[:5]:
        print(repr(error), file=sys.stderr)
    what = f"{readers} readers{how}: the browser's feedback, 95th percentile (baseline: alone)"
    yield Row(what, np.percentile(waits, 95), "ms", alone, at_most=target)
    yield Row("  its median", np.median(waits), "ms")
    yield Row("  Errors: theirs, the browser's and the log's", len(errors), "", at_most=0)
    yield Row("  Their moves", rate, "/s")
    for kind, what in CROWDS_WAITS.items():
        yield Row(f"  {what}, 95th percentile", 1000 * np.percentile(crowds[kind] or np.nan, 95), "ms")
    yield Row("  The server's processor use", busy, "%")
    yield Row("  Its memory, with them all", full, "MB", before)


async def visits(url, seeds):
    async def in_turn():
        for seed in seeds:
            await crowd.visit(url, seed)

    await asyncio.gather(*(in_turn() for _ in range(AT_ONCE)))


async def leave_in_mid_sweep(url):
    client = await crowd.arrive(url, 0, "steps=2000&luck_size=1000")
    await client.ask(open=["luck"], look=["luck"])
    await client.until(b'-progress":"Training')
    client.close()
    await asyncio.sleep(1)


def clean_up():
    with idle_server(SERVE) as (server, process):
        memory = [megabytes(process)]
        for seeds in (range(VISITS[0]), range(*VISITS)):
            asyncio.run(visits(server.url, iter(seeds)))
            time.sleep(2)  # for the sessions to expire
            memory.append(megabytes(process))
        yield Row(f"Memory after {VISITS[0]} visits (baseline: before any)", memory[1], "MB", memory[0])
        what = f"  growth until {VISITS[1]}, sweeps and uploads included"
        yield Row(what, memory[2] - memory[1], "MB", at_most=10)
        asyncio.run(leave_in_mid_sweep(server.url))
        yield Row("Processor use after a tab closes in mid-sweep", process.cpu_percent(2), "%", at_most=2)
        yield Row("Complaints in the server's log", len(server.complaints), "", at_most=0)


PARTS = {
    "100": partial(hall, 100),
    "200": partial(hall, 200, seconds=20, target=100),
    "300": partial(hall, 300),
    "panel": partial(hall, 20, PANEL_SERVE, "/app", how=" on `panel serve app`"),
    "clean-up": clean_up,
}


def measure(parts=PARTS):
    for name in parts:
        yield from PARTS[name]()


if __name__ == "__main__":
    for row in measure(sys.argv[1:] or PARTS):
        print(row, flush=True)
