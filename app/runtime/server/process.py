"""One serving process: warm up, then answer on sockets that are already bound."""

import asyncio
import logging
import multiprocessing
import os
import re
import signal
import threading
from collections.abc import Sequence
from socket import socket
from typing import Any

import bokeh
from bokeh.application.handlers import FunctionHandler
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from bokeh.settings import settings
from panel.io.application import Application
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.web import ErrorHandler, RedirectHandler

import assets
from app.runtime.messages import MAX_BYTES
from app.runtime.page import Page
from app.runtime.server.door import Door
from app.runtime.server.files import FileHandler
from app.runtime.server.handlers import PREVIEW, HealthHandler, PageHandler, SocketHandler
from app.runtime.server.options import Options
from app.runtime.start import get_ready

BOKEH_JS = "static/js/bokeh.min.js"
PING_SECONDS = 20  # under a proxy's usual timeout; a reader who does not answer in as long again has gone
IDLE_SECONDS = 5  # a page needs its HTTP connections only while it loads


def application(page: Page, options: Options) -> BokehTornado:
    """Panel's server, with every route that the page uses put in front of Panel's own."""
    server = BokehTornado(
        Application(FunctionHandler(lambda document: None)),  # SocketHandler needs no component
        prefix=options.prefix,
        compress_response=True,
        websocket_max_message_size_bytes=MAX_BYTES,
        websocket_ping_interval=PING_SECONDS,
        keep_alive_milliseconds=0,  # Bokeh's pings expect no answer
        check_unused_sessions_milliseconds=1000,
        log_function=lambda handler: None,  # requests are for the proxy to log
    )
    # Only BokehJS's core: the figures use no widget, table or WebGL, and no Panel model is shown.
    bokeh_js = f"{BOKEH_JS}?v={bokeh.__version__}"
    files = {BOKEH_JS: settings.bokehjs_path() / "js/bokeh.min.js", PREVIEW: assets.ROOT / PREVIEW}
    root = re.escape(f"{options.prefix}/")
    routes: list[Any] = [
        (root, PageHandler, {"page": page, "options": options, "bokeh_js": bokeh_js}),
        (
            f"{root}ws",
            SocketHandler,
            {"page": page, "options": options, "application_context": server.applications["/"]},
        ),
        (f"(?:/|{root})healthz", HealthHandler),
        *((root + re.escape(path), FileHandler, {"file": file}) for path, file in files.items()),
        (
            f"{re.escape(options.prefix)}/?",
            RedirectHandler,
            {"url": f"{options.prefix}/", "permanent": False},
        ),
        # Panel's other routes would make sessions that nothing counts.
        (f"(?!{root}static/).*", ErrorHandler, {"status_code": 404}),
    ]
    server.add_handlers(".*", routes)
    return server


async def _serve(page: Page, sockets: Sequence[socket], options: Options, greeting: str) -> None:
    routes = application(page, options)
    http = HTTPServer(routes, xheaders=True, max_body_size=0, idle_connection_timeout=IDLE_SECONDS)
    BaseServer(IOLoop.current(), routes, http).start()
    get_ready(page)
    Door(http, sockets, options.connections)
    print(greeting, flush=True)
    await asyncio.Event().wait()


def _stop(*_: object) -> None:
    """At once: there is nothing to save, readers reconnect, and a thread inside XLA cannot be interrupted."""
    os._exit(0)


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _stop()


def serve(page: Page, sockets: Sequence[socket], options: Options, greeting: str) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, _stop)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    threading.Thread(target=_stop_with_parent, name="parent", daemon=True).start()
    asyncio.run(_serve(page, sockets, options, greeting))
