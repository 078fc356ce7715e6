"""A relay on loopback that makes a server seem far away, or the line to it narrow."""

import asyncio
import math
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

PACKETS_BYTES = 4 * 1460


@contextmanager
def delayed(url, port, round_trip, bits_per_second=math.inf):
    """Serve `url` on `port` too, holding bytes for half of `round_trip` seconds in each direction.

    All connections share the bandwidth, each way. With a limit on that, a new one also waits a round trip,
    as for TCP's handshake.
    """
    loop = asyncio.new_event_loop()
    is_narrow = bits_per_second < math.inf
    free_at = {"up": 0, "down": 0}

    def deliver(writer, data):
        if not writer.is_closing():
            writer.write(data)

    async def pipe(reader, writer, way):
        with suppress(OSError):
            while data := await reader.read(PACKETS_BYTES if is_narrow else 1 << 20):
                sent = free_at[way] = max(free_at[way], loop.time()) + 8 * len(data) / bits_per_second
                loop.call_at(sent + round_trip / 2, deliver, writer, data)
                await asyncio.sleep(sent - loop.time() - 0.01)  # so that connections take turns
        loop.call_at(max(free_at[way], loop.time()) + round_trip, writer.close)

    async def connect(reader, writer):
        await asyncio.sleep(round_trip if is_narrow else 0)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        await asyncio.gather(pipe(reader, far_writer, "up"), pipe(far_reader, writer, "down"))

    threading.Thread(target=loop.run_forever, daemon=True).start()
    relay = asyncio.run_coroutine_threadsafe(asyncio.start_server(connect, "127.0.0.1", port), loop).result()
    try:
        yield f"http://localhost:{port}{urlsplit(url).path}"
    finally:
        loop.call_soon_threadsafe(relay.close)
