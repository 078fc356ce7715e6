"""A reader without a browser: it sends what the page's scripts send to `topk-explainer serve`."""

import asyncio
import gzip
import json
import re
from array import array
from base64 import b64decode
from itertools import count

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

PATIENCE = 120  # seconds


class Closed(Exception):
    """Its argument is the websocket's closing code."""


async def fetch(url, **options):
    return await AsyncHTTPClient().fetch(url, request_timeout=PATIENCE, **options)


async def fetch_page(url):
    response = await fetch(url, decompress_response=False, headers={"Accept-Encoding": "gzip"})
    return gzip.decompress(response.body).decode()


def unpack(packed):
    """The numbers of an array in a message."""
    return array({"Float32": "f", "Uint8": "B"}[packed["$array"]], b64decode(packed["bytes"]))


class Wire:
    """`messages` holds what the server has said and no call has returned yet."""

    def __init__(self, socket):
        self.socket = socket
        self.messages = []
        self._ids = count()

    @classmethod
    async def connect(cls, url, page=None, **headers):
        token = re.search(r'data-token="([^"]+)"', page or await fetch_page(url))[1]
        headers = {"Origin": "/".join(url.split("/")[:3]), **headers}
        request = HTTPRequest(f"ws{url[4:]}ws", headers=headers, request_timeout=PATIENCE)
        wire = cls(await websocket_connect(request, subprotocols=["bokeh", token]))
        wire.socket.protocol.set_nodelay(True)  # as browsers do
        await wire._read()
        await wire._write("PULL-DOC-REQ", {})
        await wire._read()
        return wire

    async def ask(self, **request):
        return await self.send(json.dumps(request))

    async def send(self, data):
        """Returns the reply."""
        await self.socket.write_message(data, binary=True)
        reply = (await self.until(lambda message: "reply" in message))["reply"]
        reply.pop("waited", None)  # it depends on the machine
        return reply

    async def until(self, wanted):
        """The next message that is wanted. Those before it are dropped."""
        while True:
            while self.messages:
                if wanted(message := self.messages.pop(0)):
                    return message
            if isinstance(frame := await self._frame(), bytes):
                self.messages += json.loads(frame)

    async def data(self, name):
        return (await self.until(lambda message: name in message.get("data", {})))["data"][name]

    def close(self):
        self.socket.close(1001)

    async def _write(self, kind, content):
        for part in ({"msgid": str(next(self._ids)), "msgtype": kind}, {}, content):
            await self.socket.write_message(json.dumps(part))

    async def _read(self):
        for _ in ("header", "metadata", "content"):
            await self._frame()

    async def _frame(self):
        async with asyncio.timeout(PATIENCE):
            if (frame := await self.socket.read_message()) is None:
                raise Closed(self.socket.close_code)
        return frame
