"""A section: views of a reader's state, and actions that the reader can ask for."""

import inspect
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from app.runtime.jobs import QUICK, Lane
from app.runtime.messages import Update

Arguments = tuple[Any, ...]


@dataclass(eq=False)
class View:
    """A function whose parameters name attributes of the state. It runs again when one of them changes.

    A plain function returns one update, on the event loop, so it must take a few milliseconds at most.
    A generator is a job: it yields updates from its lane's thread, and a newer run stops it between two.
    A job whose only argument is None has nothing to do, and does not queue.
    """

    section: "Section"
    function: Callable[..., Any]
    keep: int  # how many finished results all readers share
    lane: Lane
    status: str | None  # the text slot that says "waiting" or "too busy"
    _results: OrderedDict[Arguments, list[str]] = field(default_factory=OrderedDict)
    compiled: set[Arguments] = field(default_factory=set)  # see `Section.compiles_for`

    def __post_init__(self) -> None:
        self.names = tuple(inspect.signature(self.function).parameters)
        self.is_job = inspect.isgeneratorfunction(self.function)

    def arguments(self, state: Any) -> Arguments:
        return tuple(getattr(state, name) for name in self.names)

    def updates(self, arguments: Arguments) -> Iterator[Update]:
        result = self.function(*arguments)
        yield from result if self.is_job else [result]

    def compute(self, arguments: Arguments) -> Iterator[str]:
        """The updates, ready to send."""
        return (update.encode(self.section.id) for update in self.updates(arguments))

    def recall(self, arguments: Arguments) -> list[str] | None:
        if self.is_job and arguments == (None,):
            return []
        if self.keep:
            with suppress(KeyError):
                self._results.move_to_end(arguments)
                return self._results[arguments]
        return None

    def remember(self, arguments: Arguments, updates: list[str]) -> None:
        if self.keep:
            self._results[arguments] = updates
            if len(self._results) > self.keep:
                self._results.popitem(last=False)


class Section:
    """`state` is the class of a reader's state, and `script` an ES module that gets the views' data.

    `compiles_for` names the attributes, each with few values, whose change can make JAX compile. The first
    time that a plain view meets new values of them, it runs off the event loop and holds up no other reader.
    """

    def __init__(
        self, id: str, state: type, *, script: str | None = None, compiles_for: tuple[str, ...] = ()
    ) -> None:
        self.id = id
        self.script = script
        self.compiles_for = compiles_for
        self.views: list[View] = []
        self.actions: dict[str, Callable[..., Update | None]] = {}
        self._state = state
        self._check_names(compiles_for, "`compiles_for`")

    def view(self, *, keep: int = 0, lane: Lane = QUICK, status: str | None = None) -> Callable[..., Any]:
        def register(function: Callable[..., Any]) -> Callable[..., Any]:
            view = View(self, function, keep, lane, status)
            self._check_names(view.names, f"The view {function.__name__}")
            self.views.append(view)
            return function

        return register

    def action(self, function: Callable[..., Update | None]) -> Callable[..., Update | None]:
        """Run `function(state, *arguments from the browser)` off the event loop. It may change the state."""
        self.actions[function.__name__] = function
        return function

    def accepts(self, action: str, arguments: list[Any]) -> bool:
        """Whether there is such an action, and the arguments have the plain types that it declares."""
        if action not in self.actions:
            return False
        _, *parameters = inspect.signature(self.actions[action], eval_str=True).parameters.values()
        kinds = [int | float if each.annotation is float else each.annotation for each in parameters]
        return len(arguments) == len(kinds) and all(map(isinstance, arguments, kinds))

    def _check_names(self, names: Iterable[str], owner: str) -> None:
        for name in names:
            if not hasattr(self._state, name):
                raise TypeError(
                    f"{owner} of #{self.id} names {name!r}, which is no attribute of {self._state.__name__}."
                )
