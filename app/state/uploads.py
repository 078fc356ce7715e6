"""Files that readers send, held in memory and counted against one bound for the process."""

import io
import threading
from weakref import WeakSet

PIECE_BYTES = 256_000
PROCESS_BYTES = 200 * 2**20

_held: "WeakSet[Upload]" = WeakSet()  # weak, so a file is let go with the state that holds it
_lock = threading.Lock()


class Refused(Exception):
    """The message is for the reader."""


class Upload:
    """It arrives in pieces. Only what has arrived takes up room, so an abandoned one reserves nothing."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.received = 0
        self._buffer = io.BytesIO()

    @property
    def data(self) -> bytes:
        return self._buffer.getvalue()

    def append(self, piece: bytes) -> None:
        if len(piece) > min(PIECE_BYTES, self.size - self.received):
            raise Refused("The file did not arrive as it was announced. Choose it again.")
        with _lock:
            if sum(other.received for other in _held if other is not self) + self.size > PROCESS_BYTES:
                raise Refused(
                    "The server is holding as many readers’ files as it can. Try again in a few minutes, "
                    "or use the command line: topk-explainer compare FILE"
                )
            _held.add(self)
            self.received += self._buffer.write(piece)
