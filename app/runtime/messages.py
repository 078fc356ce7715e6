"""What the browser and the server say to each other. assets/scripts/runtime/messages.d.ts mirrors it."""

import json
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import escape

MAX_BYTES = 1_000_000  # of a websocket message; the largest is a piece of an upload
MAX_TEXT = 4000  # characters in a link or a value
MAX_ITEMS = 100
FAULT = "Something went wrong on the server, so a figure may be out of date. Reloading keeps your settings."


@dataclass(frozen=True)
class Request:
    """From the browser."""

    serial: int = 0  # comes back in the reply
    link: str | None = None  # replaces the whole state
    set: dict[str, str] = field(default_factory=dict)  # values, written as links write them
    open: list[str] = field(default_factory=list)  # sections
    look: list[str] | None = None  # the sections that are now in sight
    call: list[list[Any]] = field(default_factory=list)  # at most one: a section, an action, its arguments


def parse_request(message: Any) -> Request | None:
    """None unless it has the shape that the page's own script sends."""
    try:
        request = Request(**json.loads(message))
    except (TypeError, ValueError, RecursionError):
        return None
    look = [] if request.look is None else request.look
    parts = ((request.set, dict), (request.open, list), (request.call, list), (look, list))
    well_formed = (
        all(isinstance(part, kind) and len(part) <= MAX_ITEMS for part, kind in parts)
        and isinstance(request.serial, int)
        and isinstance(request.link, str | None)
        and all(isinstance(text, str) and len(text) <= MAX_TEXT for text in request.set.values())
        and all(isinstance(id, str) for id in (*request.open, *look))
        and len(request.call) <= 1
    )
    return request if well_formed else None


@dataclass(frozen=True)
class Update:
    """To the browser: new content for one section."""

    figures: Mapping[str, Any] = field(default_factory=dict)  # drawings, by `data-figure`
    text: Mapping[str, str] = field(default_factory=dict)  # by `data-text`; escaped unless it is Markup
    data: Mapping[str, Any] = field(default_factory=dict)  # by the name of a handler in the section's script
    download: tuple[str, str] | None = None  # a file's name and its text

    def encode(self, section: str) -> str:
        text = {name: escape(words) for name, words in self.text.items()}
        return to_json({**vars(self), "text": text, "section": section})


def to_json(value: Any) -> str:
    """NumPy arrays arrive flat, as typed arrays. Other objects may offer `to_dict`."""
    return _encoder.encode(value)


def _plain(value: Any) -> Any:
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if value.ndim == 0:
        return value.item()
    kind = "Uint8" if value.dtype.itemsize == 1 else "Float32"
    return {"$array": kind, "bytes": b64encode(value.astype(kind.lower(), copy=False).tobytes()).decode()}


_encoder = json.JSONEncoder(default=_plain, separators=(",", ":"), allow_nan=False, check_circular=False)
