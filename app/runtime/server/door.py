"""Accepts connections only while the process has files to spare for them."""

from collections.abc import Callable, Sequence
from socket import socket
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.iostream import IOStream
from tornado.netutil import add_accept_handler


class Door:
    """Past `room` open connections, new ones wait in the system's queue.

    Tornado on its own would try to accept them without pause, and log a traceback each time.
    """

    def __init__(self, http: HTTPServer, sockets: Sequence[socket], room: int) -> None:
        self._http, self._sockets, self._room = http, sockets, room
        self._open()

    def _open(self) -> None:
        self._stops = [add_accept_handler(each, self._admit) for each in self._sockets]

    def _admit(self, connection: socket, address: Any) -> None:
        self._room -= 1
        if self._room == 0:
            for stop in self._stops:
                stop()
        self._http.handle_stream(_Stream(connection, self._free), address)

    def _free(self) -> None:
        self._room += 1
        if self._room == 1:
            self._open()


class _Stream(IOStream):
    """It reports its end. A stream has only one close callback, and Tornado's handlers use that."""

    def __init__(self, connection: socket, on_close: Callable[[], None]) -> None:
        super().__init__(connection)
        self._on_close = on_close

    def close_fd(self) -> None:
        super().close_fd()
        self._on_close()
