"""One reader: takes the browser's requests, keeps the state, and answers with what changed."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

from app.runtime.messages import MAX_TEXT, Request, Update, parse_request, to_json
from app.runtime.page import Page
from app.runtime.section import Arguments, View

log = logging.getLogger(__name__)

# A job waits this long before it starts, since the next request may replace it.
QUIET_SECONDS = 0.04
QUIET_IN_A_DRAG_SECONDS = 0.25
RETRY_SECONDS = 1
FAULT = "Something went wrong on the server, so a figure may be out of date. Reloading keeps your settings."
MALFORMED = "The server could not read a request from this page. Reloading keeps your settings."
BUSY = "The server is busy with other readers. This will start by itself when there is room."

# Threads of their own, or compiling would hold up exports, uploads and new sessions.
_compilers = ThreadPoolExecutor(2, thread_name_prefix="compile")


async def _compute(view: View, arguments: Arguments, variant: Arguments) -> list[str]:
    """Run a plain view: on the event loop, unless JAX may have to compile for this variant of it."""

    def run() -> list[str]:
        return list(view.compute(arguments))

    if not variant or variant in view.compiled:
        return run()
    result = await asyncio.wrap_future(_compilers.submit(run))
    view.compiled.add(variant)
    return result


class Reader:
    """This is all that a transport knows: it calls `receive` and `leave`, and supplies `send`.

    All three are for the event loop. `send` takes the JSON text of a list of messages.
    """

    def __init__(self, page: Page, send: Callable[[str], None]) -> None:
        self._page, self._links, self._send_text = page, page.links, send
        self.state, _ = self._links.read("")
        self._values = self._links.values_of(self.state)  # as the browser knows them
        self._opened: set[str] = set()
        self._shown: dict[View, Arguments | None] = {}
        self._jobs: dict[View, asyncio.Task[None]] = {}
        self._job_asked_at: dict[View, float] = {}
        self._inbox: list[Any] = []
        self._answering: asyncio.Task[None] | None = None

    def receive(self, message: Any) -> None:
        # The browser sends a request before the last is answered only if it makes that one obsolete.
        self._inbox = [message]
        if not self._answering or self._answering.done():
            self._answering = asyncio.create_task(self._answer_inbox())

    def leave(self) -> None:
        for task in filter(None, [self._answering, *self._jobs.values()]):
            task.cancel()
        self._jobs.clear()
        self._shown.clear()
        self.state.close()

    async def _answer_inbox(self) -> None:
        while self._inbox:
            await self.answer(self._inbox.pop())

    async def answer(self, message: Any) -> None:
        """Always sends one reply, for the browser holds its next request back until then."""
        reply: dict[str, Any] = {"notes": []}
        updates: list[str] = []
        due: list[tuple[View, Arguments]] = []
        try:
            if (request := parse_request(message)) and self._knows(request):
                reply["serial"] = request.serial
                await self._apply(request, reply, updates)
                due = await self._refresh(updates)
            else:
                reply["notes"].append(MALFORMED)
        except Exception:
            log.exception("Could not answer a reader")
            reply["notes"].append(FAULT)
            self._values = self._links.values_of(self.state)
        self._send(to_json({"reply": {**reply, "query": self._links.write(self._values)}}), *updates)
        self._start_jobs(due)

    def _send(self, *messages: str) -> None:
        self._send_text(f"[{','.join(messages)}]")

    def _knows(self, request: Request) -> bool:
        sections = self._page.sections

        def is_action(call: Any) -> bool:
            match call:
                case [str(id), str(name), *arguments]:
                    return id in sections and sections[id].accepts(name, arguments)
            return False

        return all(id in sections for id in request.open) and all(map(is_action, request.call))

    async def _apply(self, request: Request, reply: dict[str, Any], updates: list[str]) -> None:
        known = self._values
        if request.link is not None:
            self.state, reply["notes"] = self._links.read(request.link[:MAX_TEXT])
            known = {}
        values, complaints = self._links.parse(request.set)
        reply["notes"] += (complaint[:1].upper() + complaint[1:] for complaint in complaints)
        self.state.param.update(**values)
        # An accepted value is not echoed: by then the pointer has moved on, and its handle would jump back.
        known = {name: value for name, value in known.items() if name not in request.set} | values

        for id in request.open:
            if id not in self._opened:
                section = self._page.sections[id]
                self._shown |= dict.fromkeys(section.views)
                self._opened.add(id)
                updates.append(to_json({"section": id, "opened": True, "script": section.script}))
        for id, name, *arguments in request.call:
            if update := await asyncio.to_thread(
                self._page.sections[id].actions[name], self.state, *arguments
            ):
                updates.append(update.encode(id))
        now = self._values = self._links.values_of(self.state)
        reply["values"] = {name: now[name] for name in now if name not in known or known[name] != now[name]}

    async def _refresh(self, updates: list[str]) -> list[tuple[View, Arguments]]:
        """Add the updates of the plain views whose arguments changed, and return the jobs whose did."""
        due = []
        value = cache(partial(getattr, self.state))  # many views share arguments that are slow to derive
        for view, shown in self._shown.items():
            arguments = tuple(map(value, view.names))
            if arguments == shown:
                continue
            if view.is_job:
                if older := self._jobs.pop(view, None):
                    older.cancel()
                self._shown[view] = None  # until it starts, in case a later view fails
                due.append((view, arguments))
                continue
            self._shown[view] = arguments
            if (result := view.recall(arguments)) is None:
                result = await _compute(view, arguments, tuple(map(value, view.section.compiles_for)))
                view.remember(arguments, result)
            updates += result
        return due

    def _start_jobs(self, due: list[tuple[View, Arguments]]) -> None:
        # A section's jobs in one lane run in the order of its views, so that its first figure comes first.
        last: dict[object, asyncio.Task[None]] = {}
        for view, arguments in due:
            self._shown[view] = arguments
            if not self._send_kept(view, arguments):
                queue = view.section, view.lane
                job = self._run_job(view, arguments, self._quiet_seconds(view), after=last.get(queue))
                self._jobs[view] = last[queue] = asyncio.create_task(job)

    def _send_kept(self, view: View, arguments: Arguments) -> bool:
        """Send a job's result if some reader has had it already."""
        kept = view.recall(arguments)
        for update in kept or ():
            self._send(update)  # one by one: on a slow line, one long message looks like a lost connection
        return kept is not None

    def _quiet_seconds(self, view: View) -> float:
        before, self._job_asked_at[view] = self._job_asked_at.get(view, 0), time.monotonic()
        is_dragged = self._job_asked_at[view] - before < QUIET_IN_A_DRAG_SECONDS
        return QUIET_IN_A_DRAG_SECONDS if is_dragged else QUIET_SECONDS

    async def _run_job(
        self, view: View, arguments: Arguments, quiet: float, after: asyncio.Task[None] | None
    ) -> None:
        await asyncio.sleep(quiet)
        if after:
            await asyncio.wait([after])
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
