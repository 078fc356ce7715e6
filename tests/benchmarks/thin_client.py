"""A reader's websocket at the least cost, so that hundreds leave the cores to the server and the browser.

Unlike the tests' client, it parses none of the updates.
"""

import asyncio
import json
import re
import time
from collections import deque
from contextlib import suppress
from urllib.parse import urlsplit

from tests.browser.wire import PATIENCE

TEXT, BINARY, CLOSE, PING, PONG = 1, 2, 8, 9, 10
REPLY = re.compile(rb'\[{"reply":{"notes":\[\],("waited":(?P<waited>\d+),)?"serial":(?P<serial>\d+)')
HANDSHAKE = (
    "GET {path}/ws HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}\r\nConnection: Upgrade\r\n"
    "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
    "Sec-WebSocket-Protocol: bokeh, {token}\r\n\r\n"
)


async def connect(url, page):
    """To either server, with the token in `page`."""
    address, token = urlsplit(url), re.search(r'data-token="([^"]+)"', page)[1]
    kind = Client if 'data-server="own"' in page else PanelClient
    transport, client = await asyncio.get_running_loop().create_connection(kind, "127.0.0.1", address.port)
    transport.write(
        HANDSHAKE.format(path=address.path.rstrip("/"), host=address.netloc, token=token).encode()
    )
    await client.start()
    return client


class Client(asyncio.Protocol):
    def __init__(self):
        self._buffer = bytearray()
        self._is_upgraded = False
        self._serial = 0
        self.sent_at = {}  # by serial number, until that request or a later one is answered
        self.round_trips = []  # of those requests
        self.queued = 0  # seconds, as the last reply told
        self._heard = deque()
        self._news = asyncio.Event()
        self._fault = None

    async def start(self):
        await self.until(b'"ACK"')
        self._send_to_bokeh("PULL-DOC-REQ", {})
        return await self.until(b'"roots"')

    def tell(self, **request):
        self._serial += 1
        self.sent_at[self._serial] = time.perf_counter()
        self._send(json.dumps({**request, "serial": self._serial}))

    async def ask(self, **request):
        self.tell(**request)
        await self.settled()

    async def settled(self):
        await self.wait_for(lambda: not self.sent_at)

    async def until(self, words):
        """The next message that holds these bytes, from the last reply on."""

        def is_next():
            while self._heard and words not in self._heard[0]:
                self._heard.popleft()
            return self._heard

        await self.wait_for(is_next)
        return self._heard.popleft()

    async def wait_for(self, condition):
        async with asyncio.timeout(PATIENCE):
            while self._fault or not condition():
                if self._fault:
                    raise self._fault
                self._news.clear()
                await self._news.wait()

    def close(self):
        self._write(CLOSE, b"")
        self._transport.close()

    def _send(self, text):
        self._write(BINARY, text.encode())

    def _send_to_bokeh(self, kind, content):
        for part in ({"msgid": "0", "msgtype": kind}, {}, content):
            self._write(TEXT, json.dumps(part).encode())

    def _write(self, opcode, data):
        size = len(data)
        code, width = (size, 0) if size < 126 else (126, 2) if size < 1 << 16 else (127, 8)
        length = size.to_bytes(width) if width else b""
        self._transport.write(
            bytes([0x80 | opcode, 0x80 | code]) + length + bytes(4) + data
        )  # a mask of zeros

    def _hear(self, message):
        if reply := REPLY.match(message):
            self._heard.clear()
            self.queued = int(reply["waited"] or 0) / 1000
            for serial in [serial for serial in self.sent_at if serial <= int(reply["serial"])]:
                self.round_trips.append(time.perf_counter() - self.sent_at.pop(serial))
        elif message.startswith((b'[{"notes"', b'[{"reply"')):
            self._fault = RuntimeError(message[:300])
        self._heard.append(message)
        self._news.set()

    def connection_made(self, transport):
        self._transport = transport

    def connection_lost(self, error):
        self._fault = ConnectionError("The server closed the websocket.")
        self._news.set()

    def data_received(self, data):
        buffer = self._buffer
        buffer += data
        if not self._is_upgraded:
            with suppress(ValueError):
                del buffer[: buffer.index(b"\r\n\r\n") + 4]
                self._is_upgraded = True
        while self._is_upgraded and len(buffer) >= 2:
            start = {126: 4, 127: 10}.get(buffer[1], 2)
            end = start + (int.from_bytes(buffer[2:start]) if start > 2 else buffer[1])
            if len(buffer) < end:
                break
            opcode, payload = buffer[0] & 0x0F, buffer[start:end]
            del buffer[:end]
            if opcode == PING:
                self._write(PONG, payload)
            else:
                self._hear(payload)


class PanelClient(Client):
    """Under `panel serve app`, messages are events of the document's one component."""

    async def start(self):
        self._model = {"id": json.loads(await super().start())["doc"]["roots"][0]["id"]}

    def _send(self, text):
        values = {"type": "map", "entries": [["model", self._model], ["data", text]]}
        event = {"type": "event", "name": "data_event", "values": values}
        self._send_to_bokeh(
            "PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]}
        )

    def _hear(self, message):
        if not message.startswith(b'{"events"'):
            return super()._hear(message)
        for event in json.loads(message)["events"]:
            super()._hear(dict(event["msg_data"]["values"]["entries"])["data"].encode())
