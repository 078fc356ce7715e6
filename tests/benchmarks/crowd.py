"""Readers without a browser, who ask the server for all that the page would."""

import asyncio
import random
import re
import time
from base64 import b64encode
from collections import defaultdict
from contextlib import contextmanager
from urllib.parse import urljoin

from app.sections import SECTIONS
from app.state import FIELDS
from app.state.uploads import PIECE_BYTES
from tests.benchmarks import thin_client
from tests.benchmarks.tables import synthetic
from tests.browser.wire import fetch, fetch_page

MAIN_STORY = [id for id, section in SECTIONS.items() if not section.further]
# For each value that is dragged: its section, and its text for a number from -1 to 1.
DRAGGED = {
    "gaps": ("one-example", "{},1".format),
    "arrows": ("arrows", "{},0.2,-0.5,0.9,-0.3,-0.95".format),
    "start": ("training", "{},0.2,0.3,-1,0.7,0.7".format),
    "mix": ("calibration", lambda x: f"{round(30 + 25 * x, 1)},{round(30 - 25 * x, 1)},40"),
}
FRAME_SECONDS = 1 / 60
LOOPBACK_SECONDS, SECONDS_PER_MOVE, MOST_UNDER_WAY = 0.002, 0.012, 12
DRAG_SECONDS = 1
PLAY_SECONDS = 4
LAST_CHUNK = b'"end":501'  # of a run with the default settings
RESUME = ["real-data", "resume", None, 0, ""]  # that section's script sends it, and then the digits train
COMPRESSED = {"decompress_response": False, "headers": {"Accept-Encoding": "gzip"}}


class Waits(defaultdict):
    """Seconds, by what was waited for."""

    def __init__(self):
        super().__init__(list)

    @contextmanager
    def timing(self, what):
        began = time.perf_counter()
        yield
        self[what].append(time.perf_counter() - began)


async def arrive(url, seed, query=""):
    """Load the page with a cold cache, and open the main story with a seed of one's own."""
    page = await fetch_page(url)
    for script in re.findall(r'<script [^>]*src="([^"]+)"', page):
        await fetch(urljoin(url, script), **COMPRESSED)
    client = await thin_client.connect(url, page)
    await client.ask(link=f"seed={seed}&{query}", open=MAIN_STORY[:2], look=MAIN_STORY[1:2])
    for section in MAIN_STORY[2:]:
        await client.ask(open=[section])
    return client


async def drag(client, name, chance, waits):
    """A move in every frame, unless too many are under way. The rule is that of runtime/channel.js."""

    def may_send():
        return len(client.sent_at) < min(
            (LOOPBACK_SECONDS + client.queued) / SECONDS_PER_MOVE, MOST_UNDER_WAY
        )

    section, text = DRAGGED[name]
    await client.ask(open=[section], look=[section])
    client.round_trips.clear()
    until = time.perf_counter() + DRAG_SECONDS
    while (began := time.perf_counter()) < until:
        if not may_send():
            await client.wait_for(may_send)
            began = time.perf_counter()
        client.tell(set={name: text(round(chance.uniform(-1, 1), 3))})
        await asyncio.sleep(began + FRAME_SECONDS - time.perf_counter())
    await client.settled()
    waits["move"] += client.round_trips
    if name == "start":
        with waits.timing("run"):
            await client.until(LAST_CHUNK)


async def slide_capacity(client, chance, waits):
    """With a sample that nobody has had, so the server must train every capacity."""
    with waits.timing("capacities"):
        await client.ask(look=["capacity"], set={"seed": str(chance.randrange(10**6))})
        await client.until(b'"rungs"')
    rungs = range(FIELDS["capacity"].bounds[1] + 1)
    for capacity in rungs:
        await client.ask(set={"capacity": str(capacity)})
        await asyncio.sleep(DRAG_SECONDS / len(rungs))


async def attend(url, seed, waits, leave):
    """Play and drag by turns until `leave` is set.

    One reader in five also uses the capacity slider, one in ten drags in the section on calibration, and
    another one in ten opens all the further sections.
    """
    client, chance = await arrive(url, seed), random.Random(seed)
    choices = ["gaps", "arrows", "start", *{0: ["capacity"], 5: ["capacity"], 3: ["mix"]}.get(seed % 10, [])]
    if seed % 10 == 7:
        for section in [id for id in SECTIONS if id not in MAIN_STORY]:
            await client.ask(open=[section], look=[section])
            await asyncio.sleep(0.5)
        await client.ask(call=[RESUME], look=["real-data"])
    while not leave.is_set():
        await asyncio.sleep(PLAY_SECONDS * chance.uniform(0.5, 1.5))
        await client.ask(set={"step": "800"})
        if (name := chance.choice(choices)) == "capacity":
            await slide_capacity(client, chance, waits)
        else:
            await drag(client, name, chance, waits)
    return client


async def sweep(client, seed):
    size = str(20 + seed % 50 * 10)
    await client.ask(set={"luck_seed": str(seed), "luck_size": size}, open=["luck"], look=["luck"])
    await client.until(b'"luck-data-progress":"Trained')


async def upload(client, seed):
    table = synthetic(2000 + seed, 8 + seed % 3, 6)
    assert len(table) <= PIECE_BYTES
    await client.ask(open=["real-data"], look=["real-data"], call=[RESUME])
    await client.ask(call=[["real-data", "receive", len(table), 0, b64encode(table).decode(), None]])
    await client.until(b'"csv"')


async def visit(url, seed):
    """One visit in ten runs the sweeps, and another uploads a table."""
    client = await arrive(url, seed)
    for name in ("gaps", "arrows", "start"):
        section, text = DRAGGED[name]
        await client.ask(set={name: text(seed / 1000)}, look=[section])
    await client.until(LAST_CHUNK)
    if extra := {3: sweep, 8: upload}.get(seed % 10):
        await extra(client, seed)
    client.close()
