"""`topk-explainer serve`, over HTTP and the websocket."""

import asyncio
import gzip
import json
import math
import os
import re
import subprocess

import psutil
import pytest
from bokeh.util.token import generate_jwt_token
from tornado.httpclient import HTTPClientError
from tornado.websocket import WebSocketClosedError

import assets
from app.runtime.messages import MAX_BYTES
from app.runtime.reader import MALFORMED
from tests.browser.servers import COLD_SERVE, ROOT, SERVE, eventually, own_loss, serving
from tests.browser.wire import Closed, Wire, fetch, fetch_page, unpack

PLACES = 3


@pytest.fixture(scope="module")
def deployed():
    settings = {"TOPK_PREFIX": "/a/b/", "TOPK_ORIGIN": "https://essay.test", "TOPK_UPLOADS": "on"}
    flags = ("--max-visitors", str(PLACES), "--uploads", "off")
    with serving(*COLD_SERVE, *flags, path="/a/b/", env=os.environ | settings) as running:
        yield running


@pytest.fixture
def server(deployed):
    complaints = len(deployed.complaints)
    yield deployed
    eventually(lambda: deployed.visitors == 0)
    assert [line for line in deployed.complaints[complaints:] if "Refused a" not in line] == [], deployed.log


def get(url, **options):
    return asyncio.run(fetch(url, raise_error=False, **options))


def talk(server, conversation, **headers):
    async def run():
        wire = await Wire.connect(server.url, **headers)
        try:
            return await conversation(wire)
        finally:
            wire.close()

    return asyncio.run(run())


def test_only_the_page_and_its_files_are_served(server):
    root = f"http://localhost:{server.port}"
    assert get(f"{root}/a/b?seed=3").effective_url == f"{server.url}?seed=3"
    assert get(f"{root}/healthz").code == get(server.url, method="HEAD").code == 200
    for path in ("/a/b/autoload.js", "/a/b/metadata", "/a/b/static/none.js", "/a/b/other", "/other"):
        response = get(root + path)
        assert response.code == 404
        assert b"Traceback" not in response.body
    assert psutil.Process(server.process.pid).net_connections()[0].laddr.ip == "127.0.0.1"


def test_scripts_are_compressed_and_cached(server):
    paths = re.findall(r'<script [^>]*src="([^"]+)"', asyncio.run(fetch_page(server.url)))
    assert any("bokeh.min.js" in path for path in paths)
    for path in paths:
        packed = get(server.url + path, decompress_response=False, headers={"Accept-Encoding": "gzip"})
        assert gzip.decompress(packed.body) == get(server.url + path, decompress_response=False).body
        assert "immutable" in packed.headers["Cache-Control"]
        assert "javascript" in packed.headers["Content-Type"]


def test_each_page_has_its_own_token_and_is_the_same_whether_compressed_or_not(server):
    def pages(url):
        plain = get(url, decompress_response=False).body.decode()
        return [plain, asyncio.run(fetch_page(url)), asyncio.run(fetch_page(url))]

    for url in (server.url, f"{server.url}?seed=3"):
        heads, tokens, tails = zip(
            *(re.split(r'data-token="(.+?)"', page) for page in pages(url)), strict=True
        )
        assert [len(set(parts)) for parts in (heads, tokens, tails)] == [1, 3, 1]


def test_the_link_preview_has_the_public_address(server):
    url = re.search(r'og:image" content="([^"]+)"', asyncio.run(fetch_page(server.url)))[1]
    assert url.startswith("https://essay.test/a/b/preview.png")
    image = get(url.replace("https://essay.test", f"http://localhost:{server.port}"))
    assert image.body == (assets.ROOT / "preview.png").read_bytes()


def test_a_foreign_origin_is_refused_and_the_log_says_what_to_set(server):
    assert (
        talk(server, lambda wire: wire.ask(link="seed=3"), Origin="https://essay.test")["query"] == "seed=3"
    )
    for _ in range(2):
        with pytest.raises(HTTPClientError, match="403"):
            talk(server, None, Origin="https://other.test")
    assert len(re.findall(r"other\.test.*--origin", server.log)) == 1


def test_a_visitor_too_many_is_refused_until_another_leaves(server):
    async def run():
        for _ in range(2 * PLACES):
            await fetch_page(server.url)  # a crawler takes no place
        wires = [await Wire.connect(server.url) for _ in range(PLACES)]
        with pytest.raises(Closed, match="1013"):
            await Wire.connect(server.url)
        wires.pop().close()
        await asyncio.to_thread(eventually, lambda: server.visitors < PLACES)
        for wire in [*wires, await Wire.connect(server.url)]:
            assert (await wire.ask(link="k=1"))["query"] == "k=1"
            wire.close()

    asyncio.run(run())


def test_malformed_requests_change_nothing_and_are_not_logged(server):
    requests = [
        [],
        {"other": 1},
        {"link": 3},
        {"set": ["seed"]},
        {"set": {"seed": 4}},
        {"set": {"seed": "4" * 5000}},
        {"open": "training"},
        {"open": [["training"]]},
        {"open": ["nowhere"]},
        {"look": ["nowhere"]},
        {"look": 0},
        {"call": ["training"]},
        {"call": [["training", "nothing"]]},
        {"call": [["training", "resample", 1]]},
        {"call": [["training", "resample"]] * 2},
        {"call": [["real-data", "receive", "10", 0, "", None]]},
    ]

    async def conversation(wire):
        await wire.ask(link="seed=3")
        for message in [*map(json.dumps, requests), "{", "[" * 100_000, "7", b"\xff"]:
            assert await wire.send(message) == {"notes": [MALFORMED], "query": "seed=3"}
        reply = await wire.ask(set={"steps": "1000000", "upload": "1", "k": "1"})
        assert reply["query"] == "k=1&seed=3"
        assert reply["values"] == {"steps": 400}

    talk(server, conversation)


def test_an_oversized_message_or_an_expired_token_closes_only_that_socket(server):
    with pytest.raises((Closed, WebSocketClosedError)):
        talk(server, lambda wire: wire.ask(link="x" * MAX_BYTES))
    with pytest.raises(Closed):
        talk(server, None, page=f'data-token="{generate_jwt_token("old", expiration=-1)}"')
    assert talk(server, lambda wire: wire.ask(link="k=1"))["query"] == "k=1"


def test_the_flag_switches_uploads_off_whatever_the_variable_says(server):
    async def conversation(wire):
        await wire.ask(call=[["real-data", "receive", 3, 0, "YSxi", None]])
        return await wire.data("receipt")

    assert "switched off" in talk(server, conversation)["refusal"]
    assert 'type="file"' not in asyncio.run(fetch_page(server.url))


@pytest.mark.parametrize(
    ("flags", "settings", "cause"),
    [
        (["--origin", "https://essay.test/topk"], {}, "--prefix"),
        (["--workers", "0"], {}, "whole number"),
        (["--prefix", "/a b"], {}, "not a path"),
        ([], {"TOPK_UPLOADS": "maybe"}, "neither on nor off"),
        ([], {}, "Cannot listen"),
    ],
)
def test_a_bad_setting_is_named(server, flags, settings, cause):
    env = os.environ | settings | {"PORT": str(server.port)}
    result = subprocess.run([*SERVE, *flags], env=env, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert result.returncode != 0
    assert cause in result.stderr
    assert "Traceback" not in result.stderr


def test_workers_share_a_port_and_a_users_loss_are_replaced_and_end_with_their_parent(tmp_path):
    async def loss_of_b(wire):
        await wire.ask(link="b=own&gaps=0,0", open=["one-example"])
        return unpack((await wire.data("descent"))["b"]["loss"])[0]

    with serving(*SERVE, "--workers", "2", "--add-loss", own_loss(tmp_path, 7)) as server:
        eventually(lambda: server.log.count("The essay is at") == 2, seconds=120)
        children = psutil.Process(server.process.pid).children
        workers = [child for child in children() if child.net_connections()]
        assert len(workers) == 2
        workers[0].kill()
        assert talk(server, loss_of_b) == pytest.approx(7 * math.log(3))
        eventually(lambda: server.log.count("The essay is at") == 3, seconds=120)
        workers = [child for child in children() if child.net_connections()]
        server.process.kill()
        eventually(lambda: all(map(has_ended, workers)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_sigterm_stops_the_workers_at_once_even_as_they_start():
    process = psutil.Popen([*SERVE, "--workers", "2", "--port", "0"], cwd=ROOT)
    try:
        eventually(lambda: sum("spawn_main" in str(child.cmdline()) for child in process.children()) == 2)
        workers = [child for child in process.children() if "spawn_main" in str(child.cmdline())]
    finally:
        process.terminate()
    assert process.wait(5) == 0
    eventually(lambda: all(map(has_ended, workers)))
