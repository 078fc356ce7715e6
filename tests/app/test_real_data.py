import asyncio
import gc
import html
import json
import logging
import subprocess
import sys
import threading
import weakref
from base64 import b64encode

import jax
import numpy as np
import pytest

from app.page import PAGE
from app.runtime.reader import Reader
from app.sections import table_uploads
from app.sections.real_data import LARGE_TABLES, SMALL_TABLES, section
from app.state import FIELDS, uploads
from losses import tables
from losses.catalog import CATALOG

KEYS = ["softmax_cross_entropy", "truncated_top_k_entropy"]


def table(rows=240):
    """Four overlapping classes in `class`, and two unrelated ones in `site`."""
    random = np.random.default_rng(0)
    kinds = np.arange(rows) % 4
    points = random.normal(size=(rows, 2)) + np.column_stack([kinds % 2, kinds // 2])
    lines = [
        f"{x:.3f},{y:.3f},{random.choice(['north', 'south'])},secret{kind}"
        for (x, y), kind in zip(points, kinds, strict=True)
    ]
    return "\n".join(["p,q,site,class", *lines]).encode()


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


def upload_jobs():
    return SMALL_TABLES.jobs + LARGE_TABLES.jobs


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
    run(until(lambda: upload_jobs() == 0))


def expected_csv(dataset, k):
    *_, comparison = tables.compare(dataset, KEYS, k)
    return tables.to_csv(dataset, comparison)


def test_the_digits_take_no_place_among_uploads(run, open_tab):
    tab = open_tab()
    run(tab.ask(link="real_k=3&real_components=6", open=["real-data"]))
    assert tab.data["greeting"] and "phase" not in tab.data
    run(tab.call("resume", None, 0, ""))
    run(until(lambda: upload_jobs() or tab.data["phase"] != "running"))
    assert upload_jobs() == 0
    assert tab.data["csv"] == expected_csv(tables.digits(6), 3)
    assert FIELDS["real_components"].bounds == (1, tables.DIGIT_PIXELS)


def test_an_upload_lowers_too_large_a_k_and_follows_the_label(run, open_tab):
    tab, data = open_tab(), table()
    assert run(tab.upload(data)) == {"received": len(data)}
    assert run(tab.ended()) == "finished"
    assert "With 4 classes, 5 guesses cannot miss, so this uses k = 3." in tab.text["real-k-note"]
    assert tab.data["csv"] == expected_csv(tables.select(tables.parse_table(data)), 3)

    run(tab.call("choose_columns", "l"))
    assert run(tab.ended()) == "failed"
    assert "“p” cannot be the label" in tab.text["real-status"]
    assert tab.text["real-verdict"] == ""

    run(tab.call("choose_columns", "-dl"))
    assert run(tab.ended()) == "finished"
    assert "2 classes, with “site” as the label" in tab.text["real-account"]
    assert "Left out column “q”: as asked" in tab.text["real-account"]
    assert tab.query == ""
    kept = [view._results for view in section.views]
    assert any(kept)
    assert "secret" not in repr(kept)
    assert "Upload" not in repr(kept)


def test_cancel_frees_the_lane_and_the_job_can_run_again(run, open_tab):
    tab = open_tab()
    run(tab.upload(table()))
    run(until(upload_jobs))
    run(tab.call("cancel"))
    run(until(lambda: not upload_jobs()))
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


def test_refusals_name_the_cause_and_keep_the_last_table(run, open_tab, monkeypatch, caplog):
    tab = open_tab()
    run(tab.upload(table()))
    kept = tab.reader.state.upload
    assert "more than 50 MB" in run(tab.piece(50 * 2**20 + 1, 0, b"a"))["refusal"]
    assert "as it was announced" in run(tab.piece(1, 0, b"ab"))["refusal"]
    assert "as it was announced" in run(tab.piece(10**6, 0, bytes(uploads.PIECE_BYTES + 1)))["refusal"]
    assert run(tab.piece(9, 0, b"ab")) == {"received": 2}
    assert "did not arrive whole" in run(tab.piece(9, 4, b"ab"))["refusal"]
    for piece in ("a", "!!!!", "é"):
        run(tab.call("receive", 3, 0, piece, None))
        assert "damaged on its way" in tab.data["receipt"]["refusal"]
    assert not caplog.records
    monkeypatch.setenv("TOPK_UPLOADS", "off")
    assert "switched off" in run(tab.piece(1, 0, b"a"))["refusal"]
    assert (tab.reader.state.upload, tab.reader.state.arriving) == (kept, None)


def test_a_cancel_does_not_return_with_its_setting(run, open_tab):
    tab = open_tab()
    run(tab.upload(table()))
    run(tab.call("cancel"))
    for k in ("3", "5"):
        run(tab.ask(set={"real_k": k}))
        assert tab.data["phase"] == "running"
    assert run(tab.ended()) == "finished"


def test_the_page_asks_for_a_label_that_is_not_plain(run, open_tab):
    tab = open_tab()
    run(tab.upload(table().replace(b"class", b"kind")))
    assert run(tab.ended()) == "asking"
    assert "“kind” or “site”" in tab.text["real-status"] and tab.data["columns"]["label"] is None
    run(tab.call("choose_columns", "---l"))
    assert run(tab.ended()) == "finished"


def test_a_new_session_repeats_only_a_comparison_whose_settings_have_changed(run, open_tab):
    first, same, changed = open_tab(), open_tab(), open_tab()
    run(first.upload(table()))
    run(first.ended())
    run(changed.ask(set={"real_k": "2"}))
    for tab in (same, changed):
        run(tab.call("resume", "", first.data["classes"], first.data["job"]))
    run(until(lambda: changed.data["missing"]))
    assert "phase" not in same.data and "real-verdict" not in same.text
    assert "k=3" in same.text["real-code"]


@pytest.fixture
def scarce_memory(monkeypatch):
    monkeypatch.setattr(uploads, "PROCESS_BYTES", 1.5 * len(table()))
    monkeypatch.setattr(uploads, "SMALL_BYTES", 100)


@pytest.mark.parametrize("end", ["finished", "cancelled"])
def test_an_idle_upload_gives_way_and_is_asked_for_again(run, open_tab, scarce_memory, end):
    first, second = open_tab(), open_tab()
    run(first.upload(table()))
    run(first.ended() if end == "finished" else first.call("cancel"))
    assert "received" in run(second.upload(table()))
    assert first.reader.state.upload.data is None
    run(first.ask(set={"real_k": "3"}))
    run(until(lambda: first.data["missing"]))


def test_an_awaited_or_arriving_upload_keeps_its_room_and_a_small_file_still_fits(scarce_memory, monkeypatch):
    data = table()
    for part in (data, data[:-1]):
        first = uploads.Upload(len(data))
        first.append(0, part)
        with pytest.raises(uploads.Refused, match="as many readers’ files as it can"):
            uploads.Upload(len(data)).append(0, data)
    monkeypatch.setattr(uploads, "PROCESS_BYTES", len(data))
    uploads.Upload(100).append(0, bytes(100))
    assert first.received
    monkeypatch.setattr(uploads, "STALLED_SECONDS", 0)
    uploads.Upload(len(data)).append(0, data)
    assert not first.received


def test_neither_a_small_table_nor_a_refusal_waits_for_large_ones(run, open_tab, monkeypatch):
    compare, release = tables.compare, threading.Event()

    def endless_if_large(dataset, *arguments):
        if len(dataset.labels) > 240:
            release.wait(60)
        return compare(dataset, *arguments)

    monkeypatch.setattr(tables, "compare", endless_if_large)
    monkeypatch.setattr(table_uploads, "SMALL_WORK", 6e7)
    small, *large = open_tab(), open_tab(), open_tab()
    try:
        for tab in large:  # small files, but much work
            run(tab.upload(table() + b"".join(b"\n%d,0,north,c%d" % (i, i % 50) for i in range(100))))
        run(until(lambda: LARGE_TABLES.jobs == 2))
        assert not LARGE_TABLES.has_queue  # or each would read its file twice
        run(small.upload(table()))
        assert run(small.ended()) == "finished"
        run(small.upload(table() + b"".join(b"\n%d,0,north,c%d" % (i, i % 1001) for i in range(2002)), 10**5))
        assert run(small.ended()) == "failed" and "more than 1,000 classes" in small.text["real-status"]
        run(small.call("leave_queue"))
        run(until(lambda: LARGE_TABLES.jobs == 2))
        run(large[0].call("leave_queue"))  # its job has not failed
        assert large[0].reader.state.real_job
        assert [tab.data["phase"] for tab in large] == ["running"] * 2
    finally:
        for tab in large:
            tab.reader.leave()
        release.set()


def test_a_fault_is_logged_without_the_file(run, open_tab, monkeypatch, caplog):
    def quote_the_file(data, limits):
        raise KeyError(data.decode())

    monkeypatch.setattr(tables, "parse_table", quote_the_file)
    tab = open_tab()
    with caplog.at_level(logging.DEBUG, logger="app"):
        run(tab.upload(table()))
        assert run(tab.ended()) == "failed"
        run(until(lambda: not upload_jobs()))
    assert "KeyError" in caplog.text
    assert "quote_the_file" in caplog.text
    assert "secret" not in caplog.text


@pytest.mark.parametrize("setting", ["on", "off"])
def test_the_control_is_there_only_if_uploads_are(monkeypatch, setting):
    monkeypatch.setenv("TOPK_UPLOADS", setting)
    page = section.prose.body(**section.facts())
    assert ('type="file"' in page) == ("your own table" in page) == (setting == "on")


def test_nothing_heavy_is_imported_until_the_section_opens():
    check = "import sys, app.sections; assert not {'losses.tables', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def snippet(key, k):
    names = {}
    exec(html.unescape(section.prose.snippet(CATALOG[key], k)), names)
    random = np.random.default_rng(0)
    inputs, labels = random.normal(size=(32, 4)).astype("float32"), random.integers(6, size=32)
    params = {"weights": random.normal(size=(4, 6)).astype("float32"), "bias": np.zeros(6, "float32")}
    return names, params, inputs, labels


@pytest.mark.parametrize("key", CATALOG)
def test_the_snippet_uses_the_loss_it_names(key):
    names, params, inputs, labels = snippet(key, 3)
    expected = CATALOG[key].bind(3)(inputs @ params["weights"], labels).mean()
    assert float(names["objective"](params, inputs, labels)) == pytest.approx(float(expected), rel=1e-5)


def test_the_snippet_starts_from_softmax_and_reorders_by_it():
    names, params, inputs, labels = snippet(KEYS[1], 3)
    warm, trained = names["train"](params, [(inputs, labels)] * 30)
    values = [names["objective"](each, inputs, labels) for each in (params, warm, trained)]
    assert values[0] > values[1] > values[2]
    picks = np.asarray(names["predict"](warm, trained, inputs))
    best = jax.lax.top_k(names["model"](trained, inputs), 3)[1]
    np.testing.assert_array_equal(np.sort(picks), np.sort(best))
    assert (np.diff(np.take_along_axis(np.asarray(names["model"](warm, inputs)), picks, 1)) < 0).all()
