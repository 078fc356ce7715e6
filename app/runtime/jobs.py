"""Slow work, done in turn on worker threads, one short step at a time."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

GLANCE_SECONDS = 0.1
IDLE_SHARE = 0.15  # of its time that the event loop may work and count as idle; one drag takes about 0.04


class Lane:
    """One thread. Up to `running` jobs take turns on it step by step, and up to `waiting` more queue."""

    def __init__(
        self,
        name: str,
        *,
        running: int,
        waiting: int,
        around_step: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self._around_step = around_step
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=name)
        self._running = running
        self._most_jobs = running + waiting
        self._slots = asyncio.Semaphore(running)
        self._awaiting_idle = asyncio.Lock()
        self.jobs = 0

    @property
    def ahead(self) -> int:
        """How many jobs must end before a new one would start."""
        return max(0, self.jobs - self._running + 1)

    @property
    def has_queue(self) -> bool:
        return self.jobs > self._running

    @property
    def is_full(self) -> bool:
        return self.jobs >= self._most_jobs

    async def idle_moment(self) -> None:
        """Wait until this lane has no job and few readers are dragging. Callers take turns."""
        async with self._awaiting_idle:
            while True:
                worked, began = time.thread_time(), time.monotonic()
                await asyncio.sleep(GLANCE_SECONDS)
                if not self.jobs and time.thread_time() - worked < IDLE_SHARE * (time.monotonic() - began):
                    return

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        self.jobs += 1
        try:
            async with self._slots:
                yield
        finally:
            self.jobs -= 1

    async def advance(self, steps: Iterator[str]) -> str | None:
        """The next step's result, or None after the last."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._step, steps)

    def _step(self, steps: Iterator[str]) -> str | None:
        with self._around_step():
            return next(steps, None)


QUICK = Lane("quick", running=4, waiting=1000)  # single runs: a reader has only one or two at a time
