"""What the runtime needs to know of the page that it serves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from jinja2 import Template

from app.runtime.section import Section


class Links(Protocol):
    """How a reader's state is written as text. The state is a param class that also has `close()`."""

    def read(self, query: str) -> tuple[Any, list[str]]:
        """The state that an address's query holds, and notes on whatever was wrong with it."""

    def parse(self, texts: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
        """The allowed values among these, and a complaint for each of the others."""

    def values_of(self, state: Any) -> dict[str, Any]:
        """The values that the browser and links know of."""

    def write(self, values: Mapping[str, Any]) -> str:
        """Those values as a query."""


@dataclass(frozen=True)
class Page:
    title: str
    sections: Mapping[str, Section]
    links: Links
    template: Callable[[], Template]
    variables: Callable[[Mapping[str, list[bytes]]], dict[str, Any]]  # the template's, for a request's query
    warm_up: Callable[[], None]  # called once the first visit can be served; it must return at once
