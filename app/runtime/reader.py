"""One reader: takes the browser's requests, keeps the state, and answers with what changed."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

from app.runtime.agenda import Agenda
from app.runtime.attributes import Attributes
from app.runtime.messages import FAULT, MAX_TEXT, Request, parse_request, to_json
from app.runtime.page import Page
from app.runtime.section import Arguments, View

log = logging.getLogger(__name__)

MALFORMED = "The server could not read a request from this page. Reloading keeps your settings."

# Threads of their own, or compiling would hold up exports, uploads and new sessions.
_compilers = ThreadPoolExecutor(2, thread_name_prefix="compile")


@lru_cache(maxsize=1)
def _queue_of(loop: asyncio.AbstractEventLoop) -> asyncio.Lock:
    return asyncio.Lock()


async def _wait_for_a_turn() -> None:
    """Readers are answered one by one, and in between the event loop reads its sockets and serves the jobs.

    So in a crowd each reader's newest move is answered, and the older ones cost next to nothing.
    """
    async with _queue_of(asyncio.get_running_loop()):
        await asyncio.sleep(0)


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
        self._read_link("")
        self._values = self._links.values_of(self.state)  # as the browser knows them
        self._opened: set[str] = set()
        self._shown: dict[View, Arguments | None] = {}
        self._agenda = Agenda(self._send)
        self._inbox: list[Any] = []
        self._answering: asyncio.Task[None] | None = None

    def receive(self, message: Any) -> None:
        # The browser sends a request before the last is answered only if it makes that one obsolete.
        self._inbox = [message]
        if not self._answering or self._answering.done():
            self._answering = asyncio.create_task(self._answer_inbox())

    def leave(self) -> None:
        if self._answering:
            self._answering.cancel()
        self._agenda.clear()
        self._shown.clear()
        self.state.close()

    async def _answer_inbox(self) -> None:
        while self._inbox:
            began = time.monotonic()
            await _wait_for_a_turn()
            await self.answer(self._inbox.pop(), waited=time.monotonic() - began)

    async def answer(self, message: Any, waited: float = 0) -> None:
        """Always sends one reply, for the browser holds its next request back until then."""
        reply: dict[str, Any] = {"notes": []}
        if milliseconds := int(1000 * waited):
            reply["waited"] = milliseconds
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
        self._shown.update(due)
        self._agenda.add(due)

    def _send(self, *messages: str) -> None:
        self._send_text(f"[{','.join(messages)}]")

    def _knows(self, request: Request) -> bool:
        sections = self._page.sections

        def is_action(call: Any) -> bool:
            match call:
                case [str(id), str(name), *arguments]:
                    return id in sections and sections[id].accepts(name, arguments)
            return False

        ids = (*request.open, *(request.look or ()))
        return all(id in sections for id in ids) and all(map(is_action, request.call))

    def _read_link(self, query: str) -> list[str]:
        self.state, notes = self._links.read(query)
        self._attributes = Attributes(self.state)
        return notes

    async def _apply(self, request: Request, reply: dict[str, Any], updates: list[str]) -> None:
        known = self._values
        if request.link is not None:
            self.state.close()
            reply["notes"] = self._read_link(request.link[:MAX_TEXT])
            known = {}
        values, complaints = self._links.parse(request.set)
        reply["notes"] += (complaint[:1].upper() + complaint[1:] for complaint in complaints)
        self.state.param.update(**values)
        # An accepted value is not echoed: by then the pointer has moved on, and its handle would jump back.
        known = {name: value for name, value in known.items() if name not in request.set} | values

        if request.look is not None:
            self._agenda.look(request.look)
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
        now = self._values = {name: self._attributes[name] for name in self._values}
        reply["values"] = {name: now[name] for name in now if name not in known or known[name] != now[name]}

    async def _refresh(self, updates: list[str]) -> list[tuple[View, Arguments]]:
        """Add the updates of the plain views whose arguments changed, and return the jobs whose did."""
        due = []
        value = self._attributes.__getitem__
        for view, shown in self._shown.items():
            arguments = tuple(map(value, view.names))
            if arguments == shown:
                continue
            if view.is_job:
                self._agenda.cancel(view)
                self._shown[view] = None  # until it is on the agenda, in case a later view fails
                due.append((view, arguments))
                continue
            self._shown[view] = arguments
            if (result := view.recall(arguments)) is None:
                result = await _compute(view, arguments, tuple(map(value, view.section.compiles_for)))
                view.remember(arguments, result)
            updates += result
        return due
