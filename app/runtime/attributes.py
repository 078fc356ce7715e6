"""A state's attributes, remembered, so that a move derives only those that it changes."""

from collections import defaultdict
from types import FunctionType
from typing import Any


class Attributes(dict[str, Any]):
    """`attributes[name]` is `state.name`, kept until a parameter that went into it is set.

    So the state's properties must depend on nothing but its parameters.
    """

    def __init__(self, state: Any) -> None:
        self.state = state
        self.derived_from: defaultdict[str, set[str]] = defaultdict(set)
        state.param.watch(self._on_set, list(type(state).param), onlychanged=False)

    def __missing__(self, name: str) -> Any:
        declared = getattr(type(self.state), name)
        is_derived = isinstance(declared, property)
        self[name] = declared.__get__(_StandIn(self, name)) if is_derived else getattr(self.state, name)
        return self[name]

    def _on_set(self, *events: Any) -> None:
        for event in events:
            self._forget(event.name)

    def _forget(self, name: str) -> None:
        self.pop(name, None)
        for derived in self.derived_from.pop(name, ()):
            self._forget(derived)


class _StandIn:
    """Takes the place of `self` while a property is worked out, to learn what that reads."""

    def __init__(self, attributes: Attributes, deriving: str) -> None:
        self._attributes, self._deriving = attributes, deriving

    def __getattr__(self, name: str) -> Any:
        declared = getattr(type(self._attributes.state), name)
        if isinstance(declared, FunctionType):
            return declared.__get__(self)
        self._attributes.derived_from[name].add(self._deriving)
        return self._attributes[name]
