"""One reader's jobs: when each starts, and how its updates are sent."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection

from app.runtime.messages import FAULT, Update, to_json
from app.runtime.section import Arguments, View

log = logging.getLogger(__name__)

# A job waits this long before it starts, since the next request may replace it.
QUIET_SECONDS = 0.04
QUIET_IN_A_DRAG_SECONDS = 0.25
RETRY_SECONDS = 1
BUSY = "The server is busy with other readers. This will start by itself when there is room."


class Agenda:
    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._due: dict[View, Arguments] = {}  # until the reader pauses
        self._timer: asyncio.TimerHandle | None = None
        self._added_at = 0.0
        self._tasks: dict[View, asyncio.Task[None]] = {}
        self._in_sight: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)  # by section
        self._knows_sight = False

    def add(self, jobs: Collection[tuple[View, Arguments]]) -> None:
        fresh = {view: arguments for view, arguments in jobs if not self._send_kept(view, arguments)}
        if not fresh:
            return
        self._due |= fresh
        before, self._added_at = self._added_at, time.monotonic()
        is_dragged = self._added_at - before < QUIET_IN_A_DRAG_SECONDS
        if self._timer:
            self._timer.cancel()
        quiet = QUIET_IN_A_DRAG_SECONDS if is_dragged else QUIET_SECONDS
        self._timer = asyncio.get_running_loop().call_later(quiet, self._start)

    def cancel(self, view: View) -> None:
        self._due.pop(view, None)
        if task := self._tasks.pop(view, None):
            task.cancel()

    def clear(self) -> None:
        for view in [*self._due, *self._tasks]:
            self.cancel(view)

    def look(self, sections: Collection[str]) -> None:
        """The jobs of other sections will start only when the server has time to spare."""
        self._knows_sight = True
        for event in self._in_sight.values():
            event.clear()
        for id in sections:
            self._in_sight[id].set()

    def _start(self) -> None:
        # A section's jobs in one lane run in the order of its views, so that its first figure comes first.
        last: dict[object, asyncio.Task[None]] = {}
        for view in sorted(self._due, key=lambda view: view.section.views.index(view)):
            queue = view.section, view.lane
            job = self._run(view, self._due.pop(view), after=last.get(queue))
            self._tasks[view] = last[queue] = asyncio.create_task(job)

    async def _run(self, view: View, arguments: Arguments, after: asyncio.Task[None] | None) -> None:
        if after:
            await asyncio.wait([after])
        await self._seen_or_idle(view)
        try:
            # A class asks for the same thing at once, so whoever waits may find the result kept.
            while view.lane.is_full and view.recall(arguments) is None:
                self._say(view, BUSY)
                await asyncio.sleep(RETRY_SECONDS)
            if self._send_kept(view, arguments):
                return
            if ahead := view.lane.ahead:
                self._say(view, f"Waiting for the server: number {ahead} in the queue.")
            async with view.lane.turn():
                if not self._send_kept(view, arguments):
                    await self._send_steps(view, arguments)
        except Exception:
            log.exception("Could not finish %s", view.function.__name__)
            self._send(to_json({"notes": [FAULT]}))

    async def _seen_or_idle(self, view: View) -> None:
        in_sight = self._in_sight[view.section.id]
        if in_sight.is_set() or not self._knows_sight:
            return
        waits = [asyncio.create_task(in_sight.wait()), asyncio.create_task(view.lane.idle_moment())]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for each in waits:
                each.cancel()

    def _send_kept(self, view: View, arguments: Arguments) -> bool:
        """Send a job's result if some reader has had it already."""
        kept = view.recall(arguments)
        for update in kept or ():
            self._send(update)  # one by one: on a slow line, one long message looks like a lost connection
        return kept is not None

    async def _send_steps(self, view: View, arguments: Arguments) -> None:
        steps = view.compute(arguments)
        updates: list[str] = []
        while (update := await view.lane.advance(steps)) is not None:
            self._send(update)
            if view.keep:
                updates.append(update)
        view.remember(arguments, updates)

    def _say(self, view: View, words: str) -> None:
        if view.status:
            self._send(Update(text={view.status: words}).encode(view.section.id))
