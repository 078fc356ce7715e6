"""The files that every visit fetches, compressed once and served from memory."""

import asyncio
import gzip
import mimetypes
from functools import cache
from pathlib import Path

from tornado.web import RequestHandler

YEAR = 365 * 24 * 3600  # each address holds a version


def accepts_gzip(handler: RequestHandler) -> bool:
    return "gzip" in handler.request.headers.get("Accept-Encoding", "")


@cache
def _compressed(file: Path) -> asyncio.Future[bytes]:
    """A future, so that a class that arrives together waits for one compression."""
    return asyncio.ensure_future(asyncio.to_thread(lambda: gzip.compress(file.read_bytes(), 6)))


class FileHandler(RequestHandler):
    def initialize(self, file: Path) -> None:
        self._file = file

    async def get(self) -> None:
        self.set_header("Content-Type", mimetypes.guess_type(self._file.name)[0] or "")
        self.set_header("Cache-Control", f"public, max-age={YEAR}, immutable")
        if self._file.name.endswith(".js") and accepts_gzip(self):
            self.set_header("Content-Encoding", "gzip")
            self.write(await _compressed(self._file))
        else:
            self.write(self._file.read_bytes())

    head = get

    def compute_etag(self) -> None:
        """None: it would hash the file for every request."""
