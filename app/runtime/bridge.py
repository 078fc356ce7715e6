"""The transport of `panel serve app`: a Panel component whose events carry a reader's messages."""

import threading
from typing import Any

import panel as pn
from bokeh.document import Document
from bokeh.events import ConnectionLost, Event
from panel.custom import JSComponent

import assets
from app.runtime.page import Page
from app.runtime.reader import Reader

_first_visit = threading.Lock()


def build(page: Page, document: Document) -> None:
    """Fill one visit's document. Panel then renders the template."""
    with _first_visit:  # Bokeh may build documents on several threads
        document.template_variables.update(page.variables(pn.state.session_args))
        page.warm_up()
    document.template_variables.update(preview=None, server="panel")
    document.template = page.template()
    document.title = page.title
    pn.config.browser_info = False
    Bridge().join(page, document)


class Bridge(JSComponent):
    _esm = assets.read("scripts/runtime/bridge.js")

    def __init__(self) -> None:
        super().__init__(margin=0)
        self._reader: Reader | None = None  # until the first request
        self._outbox: list[str] = []

    def join(self, page: Page, document: Document) -> None:
        self._page, self._document = page, document
        context: Any = document.session_context
        self._context = context
        self._loop = context.server_context.application_context.io_loop
        document.on_event(ConnectionLost, self._connection_lost)
        self.server_doc(document, location=False)
        for root in document.roots:
            root.update(stylesheets=[])  # nothing shows, and Panel would fetch them from its own site

    # Bokeh 3.10 calls these two on worker threads, and a reader lives on the event loop.
    def _handle_msg(self, data: Any) -> None:
        self._loop.add_callback(self._receive, data)

    def _connection_lost(self, event: Event) -> None:
        self._loop.add_callback(self._leave)

    def _is_connected(self) -> bool:
        return self._context.session.connection_count > 0

    def _receive(self, data: Any) -> None:
        if self._is_connected():
            self._reader = self._reader or Reader(self._page, self._send)
            self._reader.receive(data)

    def _send(self, text: str) -> None:
        if not self._is_connected():
            return
        # Always through the document's lock: Panel sends at once if it can, which would reorder messages.
        if not self._outbox:
            self._document.add_next_tick_callback(self._flush)
        self._outbox.append(text)

    async def _flush(self) -> None:
        texts, self._outbox = self._outbox, []
        for text in texts:
            self._send_msg(text)

    def _leave(self) -> None:
        """A browser that comes back starts a new session, so this one can end now."""
        if self._reader:
            self._reader.leave()
        self._reader = None
        self._context.session.request_expiration()
