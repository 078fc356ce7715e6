"""Readers without a browser, who ask the server for all that the page would."""

import asyncio
import random
import re
import time
from base64 import b64encode

from app.state.uploads import PIECE_BYTES
from tests.benchmarks.tables import synthetic
from tests.browser.wire import Wire, fetch, fetch_page

MAIN_STORY = ("one-example", "data", "arrows", "training", "losses", "circle-problem", "takeaways")
DRAGGED = {"gaps": "{},1", "arrows": "{},0.2,-0.5,0.9,-0.3,-0.95", "start": "{},0.2,0.3,-1,0.7,0.7"}
FRAME_SECONDS = 1 / 60
DRAG_SECONDS = 1
LAST_FRAME = 501  # of a run with the default settings


async def arrive(url, seed, query=""):
    """Load the page with a cold cache, open the main story, and wait for the run of one's own seed."""
    page = await fetch_page(url)
    for script in re.findall(r'<script [^>]*src="([^"]+)"', page):
        await fetch(url + script, decompress_response=False, headers={"Accept-Encoding": "gzip"})
    wire = await Wire.connect(url, page)
    await wire.ask(link=f"seed={seed}&{query}", open=["compare"])
    for section in MAIN_STORY[:4]:
        await wire.ask(open=[section])
    await wire.data("chunk")
    for section in MAIN_STORY[4:]:
        await wire.ask(open=[section])
    return wire


async def whole_run(wire):
    while (await wire.data("chunk"))["end"] < LAST_FRAME:
        pass


async def drag(wire, name, chance):
    """A move in every frame in which none is under way, as the page does. Returns each move's wait."""
    waits, until = [], time.perf_counter() + DRAG_SECONDS
    while (began := time.perf_counter()) < until:
        await wire.ask(set={name: DRAGGED[name].format(round(chance.uniform(-1, 1), 3))})
        waits.append(time.perf_counter() - began)
        await asyncio.sleep(FRAME_SECONDS - waits[-1])
    return waits


async def attend(url, seed, play_seconds, waits, leave):
    """Play and drag by turns until `leave` is set."""
    wire, chance = await arrive(url, seed), random.Random(seed)
    while not leave.is_set():
        await asyncio.sleep(play_seconds * chance.uniform(0.5, 1.5))
        await wire.ask(set={"step": "800"})
        name = chance.choice(list(DRAGGED))
        waits += await drag(wire, name, chance)
        if name == "start":
            await whole_run(wire)
    return wire


async def sweep(wire, seed):
    await wire.ask(set={"luck_seed": str(seed), "luck_size": str(20 + seed % 50 * 10)}, open=["luck"])
    await wire.until(lambda message: "Trained" in message.get("text", {}).get("luck-data-progress", ""))


async def upload(wire, seed):
    table = synthetic(2000 + seed, 8 + seed % 3, 6)
    assert len(table) <= PIECE_BYTES
    await wire.ask(
        open=["real-data"], call=[["real-data", "receive", len(table), 0, b64encode(table).decode(), None]]
    )
    await wire.data("csv")


async def visit(url, seed):
    """One visit in ten runs the sweeps, and another uploads a table."""
    wire = await arrive(url, seed)
    for name, text in DRAGGED.items():
        await wire.ask(set={name: text.format(seed / 1000)})
    await whole_run(wire)
    if extra := {3: sweep, 8: upload}.get(seed % 10):
        await extra(wire, seed)
    wire.close()
