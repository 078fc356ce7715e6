"""The server dies, the line is cut, a replica is lost: the reader comes back to the same state."""

import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect

from tests.benchmarks.delay import delayed
from tests.browser.essay import Essay
from tests.browser.nginx import proxying
from tests.browser.servers import COLD_SERVE, PANEL_SERVE, SERVE, copy_project, free_port, serving
from tests.browser.story import assert_drags


@pytest.fixture
def open_tab(browser):
    """The browser itself logs each failed connection. Nothing else may go wrong."""
    essays = []

    def open_tab(url):
        essays.append(Essay(browser.new_context(), url))
        return essays[-1]

    yield open_tab
    for essay in essays:
        essay.page.context.close()
    expected = ("Failed to load resource", "WebSocket connection to")
    assert [line for essay in essays for line in essay.problems if not line.startswith(expected)] == []


def notes(essay):
    return essay.page.locator("#notes")


def count_reconnections(essay):
    """The count is lost if the page reloads."""
    essay.page.evaluate("window.reconnections = 0; addEventListener('reconnected', () => reconnections++)")


def assert_reconnects(essay):
    essay.page.wait_for_function("window.reconnections === 1", timeout=60_000)
    expect(notes(essay)).to_be_empty()


@contextmanager
def relay(port):
    """Yields a port that leads to `port`, and a function that makes the open lines silently drop all."""
    live = set()

    def pump(source, target):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if source in live:
                    target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def connect(near, *_):
        with socket.create_connection(("127.0.0.1", port)) as far:
            # Only websockets, so that the browser's spare connections do not each have to time out.
            first = near.recv(1 << 16)
            live.update((near, far))
            websockets.update((near, far) if b"websocket" in first else ())
            far.sendall(first)
            threading.Thread(target=pump, args=(far, near), daemon=True).start()
            pump(near, far)

    websockets = set()
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), connect) as listener:
        listener.daemon_threads = True
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield listener.server_address[1], lambda: live.difference_update(websockets)
        listener.shutdown()


@pytest.mark.parametrize(
    ("command", "path"), [(COLD_SERVE, "/"), (PANEL_SERVE, "/app")], ids=["own", "panel"]
)
def test_a_run_plays_on_while_the_server_is_killed_and_restarted(open_tab, command, path):
    with serving(*command, path=path) as first:
        essay = open_tab(f"{first.url}?seed=7&speed=0.25")
        assert_drags(essay)
        training = essay.visit("training")
        training.locator('[data-player="scrubber"]').press("End")
        expect(training).to_have_attribute("data-state", "finished")  # so the whole run is loaded
        training.locator('[data-player="reset"]').click()
        link, loss = essay.link, essay.text("a-loss")
        count_reconnections(essay)
    expect(notes(essay)).to_contain_text("Reconnecting")
    training.get_by_label("1st guess").check()
    essay.page.wait_for_function("location.search.includes('first=1')")  # so a reload would keep it too
    training.get_by_role("button", name="Play", exact=True).click()
    step = training.locator('[data-text="step"]')
    expect(step).not_to_contain_text("step 0 ")

    with serving(*command, port=first.port, path=path) as second:
        assert_reconnects(essay)
        assert essay.link | {"step": "playing"} == link | {"first": "1", "step": "playing"}
        assert essay.text("a-loss") == loss
        expect(training).not_to_have_attribute("data-state", "ready")
        training.get_by_label("Speed").select_option("4")
        expect(training).to_have_attribute("data-state", "finished")
        assert_drags(essay, to=(-2, 4))
        assert second.complaints == []


def test_a_change_sent_down_a_silently_cut_line_is_not_lost(open_tab, server):
    with relay(server.port) as (port, cut):
        essay = open_tab(f"http://localhost:{port}/")
        essay.visit("one-example")
        count_reconnections(essay)
        cut()
        essay.page.get_by_label("Loss B", exact=True).select_option("softmax_cross_entropy")
        assert_reconnects(essay)
        expect(essay.page.get_by_test_id("b-loss")).to_have_text(essay.text("a-loss"))
        assert essay.link == {"b": "softmax_cross_entropy"}


def test_a_drag_on_a_long_line_sends_moves_early_and_ends_where_it_was_let_go(open_tab, server):
    with delayed(server.url, free_port(), round_trip=0.2) as url:
        essay = open_tab(url)
        essay.visit("one-example")
        in_a_row = essay.script(
            "runtime/channel",
            """{
                const { send } = WebSocket.prototype;
                let unanswered = 0, most = 0;
                WebSocket.prototype.send = function (data) {
                    if (typeof data !== "string") most = Math.max(most, ++unanswered);
                    send.call(this, data);
                };
                m.listen((message) => message.reply && (unanswered = 0));
                await m.settled();
                for (let move = 1; move <= 100; move++) m.set({ gaps: [move / 100, 0] });
                await m.settled();
                return most;
            }""",
        )
        assert 1 < in_a_row <= 12
        assert essay.link == {"gaps": "1,0"}
        assert_drags(essay)


def test_losing_one_of_two_replicas_behind_nginx(open_tab):
    replica = (*COLD_SERVE, "--prefix", "/topk")
    with (
        serving(*replica, path="/topk/") as one,
        serving(*replica, path="/topk/") as other,
        proxying([one.port, other.port]) as proxy,
    ):
        essay = open_tab(f"http://localhost:{proxy.port}/topk?seed=7")
        assert_drags(essay)
        own, spare = (one, other) if one.visitors else (other, one)
        for _ in range(8):
            assert essay.page.request.get(f"{proxy.url}healthz").json() == {"visitors": 1}, "not sticky"
        link = essay.link
        count_reconnections(essay)
        own.process.kill()
        assert_reconnects(essay)
        assert (essay.link, spare.visitors) == (link, 1)
        assert_drags(essay, to=(-2, 4))
        assert spare.complaints == []


def test_a_full_server_asks_to_wait_and_a_new_release_reloads(open_tab, tmp_path):
    with serving(*COLD_SERVE, "--max-visitors", "1") as old:
        early = open_tab(old.url)
        early.visit("one-example")
        essay = open_tab(f"{old.url}?seed=7")
        expect(notes(essay)).to_contain_text("The server is full")
        early.page.close()
        assert_drags(essay)
        expect(notes(essay)).to_be_empty()
        link = essay.link
    expect(notes(essay)).to_contain_text("Reconnecting")
    essay.page.get_by_label("k", exact=True).select_option("1")

    copy_project(tmp_path)
    with (tmp_path / "assets/essay.html").open("a") as prose:
        prose.write("<p>Second edition</p>")
    with serving(*SERVE, port=old.port, cwd=tmp_path):
        expect(essay.page.get_by_text("Second edition")).to_be_visible()
        essay.visit("one-example")
        assert essay.link == link | {"k": "1"}


def test_a_deployer_who_forgot_their_host_is_told_on_the_page(open_tab, server):
    site = f"http://essay.localhost:{server.port}"  # the browser itself takes this to mean loopback
    expect(notes(open_tab(site))).to_contain_text(f"--origin {site}")


def test_a_sandboxed_frame_says_what_its_host_must_allow_and_that_is_enough(browser, server):
    def frame(sandbox):
        page.set_content(f'<iframe sandbox="{sandbox}" src="{server.url}?embed=one-example" height="600">')
        return page.frame_locator("iframe")

    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{server.port}/healthz")  # to a browser, another site than localhost
        note = frame("allow-scripts").locator("#notes")
        expect(note).to_contain_text("sandbox=")
        advised = frame(re.search(r'sandbox="(.*?)"', note.text_content())[1])
        expect(advised.locator('[data-figure="plane-a"]')).to_have_attribute("data-drawn", "")
        expect(advised.locator("#notes")).to_be_empty()
