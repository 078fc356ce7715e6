"""Under macOS's default limit of 256 open files."""

import asyncio
import re
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from tests.browser.servers import COLD_SERVE, ROOT, eventually, serving
from tests.browser.wire import Closed, Wire, fetch_page


def limited(option, *command):
    return ("sh", "-c", f'ulimit {option} 256 && exec "$@"', "sh", *command)


def test_a_low_soft_limit_is_raised():
    code = """
import os
from app.runtime.open_files import make_room
print(len([open(os.devnull) for _ in range(make_room(100))]))
"""
    assert int(subprocess.check_output(limited("-Sn", sys.executable, "-c", code), cwd=ROOT)) >= 700


def test_a_low_hard_limit_is_announced_and_too_many_are_asked_to_wait():
    with serving(*limited("-n", *COLD_SERVE)) as server:
        places = int(
            re.search(r"256 open files, so each worker takes (\d+) visitors, not 300", server.log)[1]
        )
        assert places > 100
        process = psutil.Process(server.process.pid)

        async def fill():
            page = await fetch_page(server.url)
            wires = [await Wire.connect(server.url, page) for _ in range(places)]
            with pytest.raises(Closed, match="1013"):
                await Wire.connect(server.url, page)
            with ExitStack() as idle:
                for _ in range(100):  # as browsers open them, ahead of need
                    idle.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                eventually(lambda: process.num_fds() > 210)
                assert (await wires[0].ask(link="k=1"))["query"] == "k=1"
                assert server.visitors == places  # answered once the server has closed the idle ones
            for wire in wires:
                wire.close()

        asyncio.run(fill())
        eventually(lambda: server.visitors == 0)
        assert server.complaints == [], server.log
