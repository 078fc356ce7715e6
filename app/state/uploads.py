"""Files that readers send, held in memory and counted against one bound for the process.

The browser keeps each file and can send it again, so the server's copy is only a cache: when room is
needed, idle copies go.
"""

import io
import threading
import time
from weakref import WeakSet

PIECE_BYTES = 256_000
PROCESS_BYTES = 200 * 2**20
SMALL_BYTES = 2**20
RESERVE_BYTES = 20 * 2**20  # more, for small files alone, so that large ones cannot shut them out
STALLED_SECONDS = 10  # since the last piece of a file that is not whole

_held: "WeakSet[Upload]" = WeakSet()  # weak, so a file is let go with the state that holds it
_lock = threading.Lock()


class Refused(Exception):
    """The message is for the reader."""


class Upload:
    """It arrives in pieces. Only what has arrived takes up room, so an abandoned one reserves nothing."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.received = 0
        self.is_awaited = True  # a comparison has yet to read it
        self.failed_job = ""  # the name of the last job that could not use it
        self._buffer = io.BytesIO()
        self._used_at = time.monotonic()

    @property
    def data(self) -> bytes | None:
        """None unless the whole file is here."""
        with _lock:
            self._used_at = time.monotonic()
            return self._buffer.getvalue() if self in _held and self.received == self.size else None

    def append(self, offset: int, piece: bytes) -> None:
        with _lock:
            if offset != self.received:
                raise Refused("The file did not arrive whole. Choose it again.")
            if len(piece) > min(PIECE_BYTES, self.size - self.received):
                raise Refused("The file did not arrive as it was announced. Choose it again.")
            self._make_room()
            _held.add(self)
            self.received += self._buffer.write(piece)
            self._used_at = time.monotonic()

    def _make_room(self) -> None:
        others = [other for other in _held if other is not self]
        room = PROCESS_BYTES + RESERVE_BYTES * (self.size <= SMALL_BYTES) - self.size
        if sum(other.received for other in others if not other._is_idle()) > room:
            raise Refused(
                "The server is holding as many readers’ files as it can. Try again in a few minutes, "
                "or use the command line: topk-explainer compare FILE"
            )
        excess = sum(other.received for other in others) - room
        for other in sorted(filter(Upload._is_idle, others), key=lambda other: other._used_at):
            if excess <= 0:
                break
            excess -= other.received
            other._buffer, other.received = io.BytesIO(), 0
            _held.remove(other)

    def _is_idle(self) -> bool:
        if self.received < self.size:
            return time.monotonic() - self._used_at > STALLED_SECONDS
        return not self.is_awaited
