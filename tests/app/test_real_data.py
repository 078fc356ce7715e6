import asyncio
import gc
import html
import json
import logging
import subprocess
import sys
import weakref
from base64 import b64encode

import numpy as np
import pytest

from app.page import PAGE
from app.runtime.reader import Reader
from app.sections.real_data import TABLES, section
from app.state import FIELDS, uploads
from losses import tables
from losses.catalog import CATALOG

KEYS = ["softmax_cross_entropy", "truncated_top_k_entropy"]


def table(rows=240):
    """Four overlapping classes in `kind`, and two unrelated ones in `site`."""
    random = np.random.default_rng(0)
    kinds = np.arange(rows) % 4
    points = random.normal(size=(rows, 2)) + np.column_stack([kinds % 2, kinds // 2])
    lines = [
        f"{x:.3f},{y:.3f},{random.choice(['north', 'south'])},secret{kind}"
        for (x, y), kind in zip(points, kinds, strict=True)
    ]
    return "\n".join(["p,q,site,kind", *lines]).encode()


class Tab:
    """What a browser would hold of the section."""

    def __init__(self):
        self.text, self.data, self.query = {}, {}, ""
        self.reader = Reader(PAGE, self.take)

    def take(self, text):
        for message in json.loads(text):
            self.text |= {name: html.unescape(words) for name, words in message.get("text", {}).items()}
            self.data |= message.get("data", {})
            self.query = message.get("reply", {}).get("query", self.query)

    async def ask(self, **request):
        await self.reader.answer(json.dumps(request))

    async def call(self, action, *arguments):
        await self.ask(open=["real-data"], call=[["real-data", action, *arguments]])

    async def piece(self, size, offset, piece):
        await self.call("receive", size, offset, b64encode(piece).decode(), None)
        return self.data["receipt"]

    async def upload(self, data, piece=2000):
        for offset in range(0, len(data) or 1, piece):
            receipt = await self.piece(len(data), offset, data[offset : offset + piece])
            if "refusal" in receipt:
                break
        return receipt

    async def ended(self):
        await until(lambda: self.data["phase"] != "running")
        return self.data["phase"]


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.01)


@pytest.fixture(scope="module")
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def open_tab(run):
    tabs = []

    def opened():
        tabs.append(Tab())
        return tabs[-1]

    yield opened
    for tab in tabs:
        tab.reader.leave()
    run(until(lambda: TABLES.jobs == 0))


def expected_csv(dataset, k):
    *_, comparison = tables.compare(dataset, KEYS, k)
    return tables.to_csv(dataset, comparison)


def test_the_digits_start_by_themselves_and_take_no_place_among_uploads(run, open_tab):
    tab = open_tab()
    run(tab.ask(link="real_k=3&real_components=6", open=["real-data"]))
    run(until(lambda: TABLES.jobs or tab.data["phase"] != "running"))
    assert TABLES.jobs == 0
    assert tab.data["csv"] == expected_csv(tables.digits(6), 3)
    assert FIELDS["real_components"].bounds == (1, tables.DIGIT_PIXELS)


def test_an_upload_lowers_too_large_a_k_and_follows_the_label(run, open_tab):
    tab, data = open_tab(), table()
    assert run(tab.upload(data)) == {"received": len(data)}
    assert run(tab.ended()) == "finished"
    assert "With 4 classes, 5 guesses cannot miss, so this uses k = 3." in tab.text["real-k-note"]
    assert tab.data["csv"] == expected_csv(tables.select(tables.parse_table(data), "kind"), 3)

    run(tab.call("choose_label", 0))
    assert run(tab.ended()) == "failed"
    assert "“p” cannot be the label" in tab.text["real-status"]
    assert tab.text["real-verdict"] == ""

    run(tab.call("choose_label", 2))
    assert run(tab.ended()) == "finished"
    assert "2 classes, with “site” as the label" in tab.text["real-account"]
    assert tab.query == ""
    kept = [view._results for view in section.views]
    assert any(kept)
    assert "secret" not in repr(kept)
    assert "Upload" not in repr(kept)


def test_cancel_frees_the_lane_and_the_job_can_run_again(run, open_tab):
    tab = open_tab()
    run(tab.upload(table()))
    run(until(lambda: TABLES.jobs))
    run(tab.call("cancel"))
    run(until(lambda: not TABLES.jobs))
    assert (tab.data["phase"], tab.text["real-verdict"]) == ("cancelled", "")
    run(tab.call("run_again"))
    assert run(tab.ended()) == "finished"


@pytest.mark.parametrize("moment", ["running", "cancelled", "failed", "finished"])
@pytest.mark.parametrize("way", ["leave", "digits", "another file"])
def test_an_upload_is_freed_without_waiting_for_the_collector(run, open_tab, moment, way):
    tab = open_tab()
    gc.disable()
    try:
        run(tab.upload(b"one column" if moment == "failed" else table()))
        held = weakref.ref(tab.reader.state.upload)
        run(until(lambda: tab.text["real-status"] != "Starting…"))
        if moment == "cancelled":
            run(tab.call("cancel"))
        run(until(lambda: tab.data["phase"] == moment))
        if way == "leave":
            tab.reader.leave()
        else:
            run(tab.call("use_digits") if way == "digits" else tab.upload(b"x"))
        run(asyncio.wait_for(until(lambda: held() is None), 20))
    finally:
        gc.enable()


def test_refusals_name_the_cause_and_keep_the_last_table(run, open_tab, monkeypatch):
    tab = open_tab()
    run(tab.upload(table()))
    kept = tab.reader.state.upload
    assert "more than 50 MB" in run(tab.piece(50 * 2**20 + 1, 0, b"a"))["refusal"]
    assert "as it was announced" in run(tab.piece(1, 0, b"ab"))["refusal"]
    assert "as it was announced" in run(tab.piece(10**6, 0, bytes(uploads.PIECE_BYTES + 1)))["refusal"]
    assert run(tab.piece(9, 0, b"ab")) == {"received": 2}
    assert "did not arrive whole" in run(tab.piece(9, 4, b"ab"))["refusal"]
    monkeypatch.setenv("TOPK_UPLOADS", "off")
    assert "switched off" in run(tab.piece(1, 0, b"a"))["refusal"]
    assert (tab.reader.state.upload, tab.reader.state.arriving) == (kept, None)


def test_the_process_holds_a_bounded_amount(run, open_tab, monkeypatch):
    first, second, data = open_tab(), open_tab(), table()
    monkeypatch.setattr(uploads, "PROCESS_BYTES", 1.5 * len(data))
    assert "received" in run(first.upload(data))
    assert "as many readers’ files as it can" in run(second.upload(data))["refusal"]
    run(first.call("use_digits"))
    run(until(lambda: not TABLES.jobs))
    assert "received" in run(second.upload(data))


def test_a_fault_is_logged_without_the_file(run, open_tab, monkeypatch, caplog):
    def quote_the_file(data, limits):
        raise KeyError(data.decode())

    monkeypatch.setattr(tables, "parse_table", quote_the_file)
    tab = open_tab()
    with caplog.at_level(logging.DEBUG, logger="app"):
        run(tab.upload(table()))
        assert run(tab.ended()) == "failed"
        run(until(lambda: not TABLES.jobs))
    assert "KeyError" in caplog.text
    assert "quote_the_file" in caplog.text
    assert "secret" not in caplog.text


@pytest.mark.parametrize("setting", ["on", "off"])
def test_the_control_is_there_only_if_uploads_are(monkeypatch, setting):
    monkeypatch.setenv("TOPK_UPLOADS", setting)
    page = section.prose.body(**section.facts())
    assert ('type="file"' in page) == ("your own." in page) == (setting == "on")


def test_nothing_heavy_is_imported_until_the_section_opens():
    check = "import sys, app.sections; assert not {'losses.tables', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("key", CATALOG)
def test_the_snippet_trains_with_the_loss_it_names(key):
    names = {}
    exec(html.unescape(section.prose.snippet(CATALOG[key], 3)), names)
    random = np.random.default_rng(0)
    inputs, labels = random.normal(size=(32, 4)).astype("float32"), random.integers(6, size=32)
    params = {"weights": random.normal(size=(4, 6)).astype("float32"), "bias": np.zeros(6, "float32")}
    before = float(CATALOG[key].bind(3)(inputs @ params["weights"], labels).mean())
    state, values = names["optimizer"].init(params), []
    for _ in range(20):
        params, state, value = names["train_step"](params, state, inputs, labels)
        values.append(float(value))
    assert values[0] == pytest.approx(before, rel=1e-5)
    assert values[-1] < values[0]
