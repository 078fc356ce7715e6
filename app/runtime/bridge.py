"""The transport of `panel serve app`: a Panel component whose events carry a reader's messages."""

import threading
from collections import deque
from typing import Any

import panel as pn
import param
from bokeh.document import Document
from bokeh.events import ConnectionLost, Event
from panel.custom import JSComponent
from tornado.ioloop import IOLoop
from tornado.websocket import WebSocketHandler

import assets
from app.runtime import open_files
from app.runtime.messages import parse_request
from app.runtime.page import Page
from app.runtime.reader import Reader
from app.runtime.start import get_ready

VISITORS = 1000  # to make room for; `panel serve` itself sets no limit

_building = threading.Lock()  # Bokeh may build documents on several threads
_loops: list[IOLoop] = []  # readers share queues, so all live on the first, even with --num-loops


def prepare(page: Page) -> None:
    """Once in each process, after any fork."""
    # A reused page would keep its first visitor's `embed`, and Panel would add scripts from outside hosts.
    pn.config.reuse_sessions = False
    open_files.make_room(VISITORS)
    with _building:
        get_ready(page)


def build(page: Page, document: Document) -> None:
    """Fill one visit's document. Panel then renders the template."""
    context: Any = document.session_context
    if context.server_context is None:
        # The trial run of --warm or --dev. Panel may fork next, and JAX would hang if it had run by then.
        Bridge().server_doc(document, location=False)  # --dev takes an empty document for a fault
        return
    with _building:
        document.template_variables.update(page.variables(pn.state.session_args))
        if not _loops:
            _loops.append(context.server_context.application_context.io_loop)
    document.template_variables.update(preview=None, server="panel")
    document.template = page.template()
    document.title = page.title
    pn.config.browser_info = False
    Bridge().join(page, document)


class Bridge(JSComponent):
    outdated = param.Boolean(default=False, doc="Under --dev, the code has changed: the page should reload")

    _esm = assets.read("scripts/runtime/bridge.js")

    def __init__(self) -> None:
        super().__init__(margin=0)
        self._reader: Reader | None = None  # until the first request
        self._newest_serial = 0
        self._outbox: deque[str] = deque()

    def join(self, page: Page, document: Document) -> None:
        self._page, self._document = page, document
        self._context: Any = document.session_context
        document.on_event(ConnectionLost, self._connection_lost)
        # Panel's own way to reload would go back to the address that the tab was opened with.
        if pn.config.autoreload and (location := pn.state.location):
            location.param.watch(lambda _: self.param.update(outdated=True), "reload")
        self.server_doc(document, location=False)
        for root in document.roots:
            root.update(stylesheets=[])  # nothing shows, and Panel would fetch them from its own site

    # Panel and Bokeh may call these two on worker threads, and a reader lives on the event loop.
    def _handle_msg(self, data: Any) -> None:
        _loops[0].add_callback(self._receive, data)

    def _connection_lost(self, event: Event) -> None:
        _loops[0].add_callback(self._leave)

    def _is_connected(self) -> bool:
        return self._context.session.connection_count > 0

    def _receive(self, data: Any) -> None:
        if request := parse_request(data):
            if request.serial < self._newest_serial:
                return  # with --num-threads, a drag's next move can overtake this one
            self._newest_serial = request.serial
        if not self._is_connected():
            return
        if not self._reader:
            self._reader = Reader(self._page, self._send)
            self._send_without_delay()
        self._reader.receive(data)

    def _send_without_delay(self) -> None:
        """Bokeh writes a message in three small parts, and TCP would hold the later ones back for 40 ms."""
        for connection in self._context.session._subscribed_connections:
            if isinstance(socket := connection._socket, WebSocketHandler) and socket.ws_connection:
                socket.set_nodelay(True)

    def _send(self, text: str) -> None:
        if not self._is_connected():
            return
        # Always through the document's lock: Panel sends at once if it can, which would reorder messages.
        self._outbox.append(text)
        if len(self._outbox) == 1:
            self._document.add_next_tick_callback(self._flush)

    async def _flush(self) -> None:
        while self._outbox:
            self._send_msg(self._outbox.popleft())

    def _leave(self) -> None:
        """A browser that comes back starts a new session, so this one can end now."""
        if self._reader:
            self._reader.leave()
        self._reader = None
        self._context.session.request_expiration()
