"""Drives the system's Firefox, which Playwright cannot, over WebDriver BiDi. As a script, installs one."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager, suppress

from tornado.websocket import websocket_connect

from tests.browser.servers import eventually, free_port


def on_path():
    return shutil.which("firefox-esr") or shutil.which("firefox")


class Tab:
    def __init__(self, loop, port):
        self._loop, self._socket, self._serial = loop, None, 0
        self.problems = []
        eventually(lambda: self._connect(port), seconds=60)
        self.command("session.new", capabilities={})
        self.command("session.subscribe", events=["log.entryAdded"])
        self.id = self.command("browsingContext.create", type="tab")["context"]

    def _connect(self, port):
        async def connect():
            return await websocket_connect(f"ws://127.0.0.1:{port}/session", max_message_size=1 << 26)

        with suppress(OSError):
            self._socket = self._loop.run_until_complete(connect())
        return self._socket

    def command(self, method, **params):
        async def exchange():
            self._serial += 1
            await self._socket.write_message(
                json.dumps({"id": self._serial, "method": method, "params": params})
            )
            while (message := json.loads(await self._socket.read_message())).get("id") != self._serial:
                if message["params"].get("level") in ("warn", "error"):
                    self.problems.append(message["params"]["text"])
            assert message["type"] == "success", message
            return message["result"]

        return self._loop.run_until_complete(asyncio.wait_for(exchange(), 60))

    def open(self, url, width, height):
        self.command(
            "browsingContext.setViewport", context=self.id, viewport={"width": width, "height": height}
        )
        self.command("browsingContext.navigate", context=self.id, url=url, wait="complete")

    def evaluate(self, expression):
        """`$` finds an element. The value comes back through JSON."""
        function = f"async ($) => JSON.stringify(await ({expression}) ?? null)"
        source = f"({function})((css) => document.querySelector(css))"
        outcome = self.command(
            "script.evaluate", expression=source, target={"context": self.id}, awaitPromise=True
        )
        assert outcome["type"] == "success", outcome
        return json.loads(outcome["result"]["value"])

    def wait_for(self, expression):
        eventually(lambda: self.evaluate(f"Boolean({expression})"))

    def press(self, selector, drag=(0, 0)):
        """With the mouse, at the middle of an element, and moved by some pixels before it is let go."""
        self.evaluate(f"$({selector!r}).scrollIntoView({{ block: 'center' }})")
        box = self.evaluate(f"$({selector!r}).getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        actions = [
            {"type": "pointerMove", "x": x, "y": y},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "x": x + round(drag[0]), "y": y + round(drag[1]), "duration": 100},
            {"type": "pointerUp", "button": 0},
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self.command("input.performActions", context=self.id, actions=[mouse])


@contextmanager
def tab():
    port = free_port()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        closing(asyncio.new_event_loop()) as loop,
    ):
        command = [
            on_path(),
            "--headless",
            "--no-remote",
            "--profile",
            profile,
            f"--remote-debugging-port={port}",
        ]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            yield Tab(loop, port)
        finally:
            process.terminate()
            process.wait()


def install():
    if not on_path() and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.call("apt-get update -qq && apt-get install -y -qq firefox-esr", shell=True)
    if not on_path():
        sys.exit("Found no Firefox. Install it so that `firefox` or `firefox-esr` is on the path.")


if __name__ == "__main__":
    install()
