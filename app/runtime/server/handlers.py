"""The page, its websocket and the health check."""

import asyncio
import logging
import zlib
from contextlib import suppress
from functools import lru_cache
from typing import Any, ClassVar

from bokeh.protocol.exceptions import ProtocolError
from bokeh.util.token import generate_jwt_token, generate_session_id
from panel.io.server import WSHandler
from tornado.web import HTTPError, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from app.runtime.page import Page
from app.runtime.reader import Reader
from app.runtime.server.files import accepts_gzip
from app.runtime.server.options import Options

log = logging.getLogger(__name__)

GZIP_FORMAT = 31  # zlib's `wbits` for a gzip header
PREVIEW = "preview.png"
TRY_AGAIN_LATER = 1013  # a websocket's closing code, known to assets/scripts/runtime/connection.js


@lru_cache(maxsize=8)
def _compressed_start(start: str) -> asyncio.Future[tuple[bytes, Any]]:
    def compress() -> tuple[bytes, Any]:
        compressor = zlib.compressobj(wbits=GZIP_FORMAT)
        return compressor.compress(start.encode()), compressor

    return asyncio.ensure_future(asyncio.to_thread(compress))


async def _compressed_page(html: str, token: str) -> bytes:
    """A class opens one link, so its pages differ only from the token on. What comes before is done once."""
    place = html.rindex(token)
    start, compressor = await _compressed_start(html[:place])
    compressor = compressor.copy()
    return start + compressor.compress(html[place:].encode()) + compressor.flush()


class PageHandler(RequestHandler):
    """Unlike Panel's, it makes no session. The websocket does, so a crawler leaves nothing behind."""

    def initialize(self, page: Page, options: Options, bokeh_js: str) -> None:
        self._page = page
        self._options = options
        self._bokeh_js = bokeh_js

    async def get(self) -> None:
        root = self._options.public_root(self.request.protocol, self.request.host)
        variables = self._page.variables(self.request.query_arguments)
        token = generate_jwt_token(generate_session_id())
        variables = variables | {
            "bokeh_js": f'<script src="{self._bokeh_js}"></script>',
            "doc": {"token": token},
            "preview": f"{root}{PREVIEW}?v={variables['release']}",
            "server": "own",
        }
        self.set_header("Cache-Control", "no-store")
        html = self._page.template().render(variables)
        if accepts_gzip(self):
            self.set_header("Content-Encoding", "gzip")
            self.write(await _compressed_page(html, token))
        else:
            self.write(html)

    head = get

    def compute_etag(self) -> None:
        """None: no two pages are the same."""


class HealthHandler(RequestHandler):
    """The server takes requests only once it has rendered the essay, so any answer is a good one."""

    def get(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.write({"visitors": len(SocketHandler.visitors)})

    head = get


class SocketHandler(WSHandler):
    """The transport of `topk-explainer serve`: a reader's messages travel as binary websocket messages.

    Bokeh's own are text, on the same socket. As Panel events, each of ours would take nine websocket
    messages, the document's lock and several worker threads, which costs more than working out the answer.
    """

    visitors: ClassVar[set["SocketHandler"]] = set()

    def __init__(self, *args: Any, page: Page, options: Options, **context: Any) -> None:
        super().__init__(*args, bokeh_websocket_path=f"{options.prefix}/ws", **context)
        self._options = options
        self._page = page
        self._reader: Reader | None = None  # until the first request
        self._written: asyncio.Future[None] | None = None  # the latest message that was sent

    async def get(self, *args: Any, **kwargs: Any) -> None:
        # Here, since Tornado 6.6 skips `check_origin` for a page on whatever host the request names.
        origin = self.request.headers.get("Origin")
        if origin and not self._options.allows(origin, self.request.host):
            if origin != "null":  # a sandboxed frame, which no setting here can help: the page explains
                _explain_refusal(origin[:200])
            raise HTTPError(403)
        await super().get(*args, **kwargs)

    def check_origin(self, origin: str) -> bool:
        return True

    async def send_message(self, message: Any) -> None:
        with suppress(WebSocketClosedError):  # a tab may close at any time, which Bokeh would log
            await message.send(self)

    def open(self, *args: Any, **kwargs: Any) -> None:
        if len(self.visitors) >= self._options.max_visitors:
            self.close(TRY_AGAIN_LATER)
            return
        self.visitors.add(self)
        self.set_nodelay(True)  # a message is three small writes, and each would wait for the last
        try:
            super().open(*args, **kwargs)
        except (ProtocolError, ValueError):
            self.close()  # a token that has expired, or none: the page's script fetches another

    async def _async_open(self, token: str) -> None:
        await super()._async_open(token)
        if self not in self.visitors:
            super().on_close()  # the tab left while its session was being made, which Bokeh does not notice

    async def on_message(self, message: str | bytes) -> None:
        if self.connection is None:
            return
        if isinstance(message, str):
            await super().on_message(message)
            return
        if self._written and not self._written.done():
            await asyncio.wait([self._written])  # a browser that reads no answers gets no more
        if self in self.visitors:
            self._reader = self._reader or Reader(self._page, self._send)
            self._reader.receive(message)

    def _send(self, text: str) -> None:
        with suppress(WebSocketClosedError):
            self._written = WebSocketHandler.write_message(self, text, binary=True)
            self._written.add_done_callback(_ignore_failure)

    def on_close(self) -> None:
        self.visitors.discard(self)
        if self._reader:
            self._reader.leave()
        self._reader = None
        if self.connection:
            self.connection.session.request_expiration()  # a browser that comes back starts a new session
        super().on_close()


def _ignore_failure(written: asyncio.Future[None]) -> None:
    """A tab may close at any time, and asyncio logs an exception that nobody has looked at."""
    if not written.cancelled():
        written.exception()


@lru_cache(maxsize=100)  # once each, for a refused page keeps trying
def _explain_refusal(origin: str) -> None:
    log.warning(
        "Refused a websocket from a page at %r. If that is your address, give it as --origin or TOPK_ORIGIN.",
        origin,
    )
