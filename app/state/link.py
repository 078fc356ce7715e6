"""The state as the query of an address."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any
from urllib.parse import parse_qsl, urlencode

from app.state import FIELDS, State
from app.state.fields import allowed, from_text, to_text

# Every note says "value of NAME", by which assets/scripts/runtime/notes.js removes it once that value is set.
_QUOTED_CHARACTERS = 40
_MOST_ESCAPES = 3
_MOST_UNKNOWN_NAMES = 20


def _quoted(text: str) -> str:
    return f"“{text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + '…'}”"


def parse(texts: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The allowed values, and a complaint for each of the others. Unknown names, such as trackers, pass."""
    values, complaints = {}, []
    for name, text in texts.items():
        if name in FIELDS:
            try:
                values[name] = from_text(FIELDS[name], text)
            except ValueError:
                complaints.append(
                    f"the value of {name} cannot be {_quoted(text)}: it must be {allowed(FIELDS[name])}."
                )
    return values, complaints


def _pairs(query: str, escapes: int = _MOST_ESCAPES) -> Iterator[tuple[str, str]]:
    """Names and texts, also where a mail program or a course site wrote & as &amp;, or = as %3D."""
    for name, text in parse_qsl(query, keep_blank_values=True):
        name = re.sub(r"^(amp;|\?)+", "", name)
        # The value of a name that is not ours may rightly hold a whole address.
        if escapes and (re.search("[=%]", name) or (name in FIELDS and re.search("[&%]", text))):
            yield from _pairs(f"{name}={text}" if text else name, escapes - 1)
        else:
            yield name, text


def _near_misses(texts: Mapping[str, str]) -> Iterator[str]:
    for name in [name for name in texts if name not in FIELDS][:_MOST_UNKNOWN_NAMES]:
        for meant in get_close_matches(name.strip().lower(), FIELDS, n=1, cutoff=0.75):
            yield f"In this link, {_quoted(name)} is no setting. Was it meant to give the value of {meant}?"


def read(query: str) -> tuple[State, list[str]]:
    """The state that a link holds, and a note for each part of it that could not be used."""
    texts = dict(_pairs(query))
    values, complaints = parse(texts)
    state = State(**values)
    if state.step > (last := state.run.last_step):
        complaints.append(f"the value of step cannot be “{state.step}”: this run ends at step {last}.")
        state.step = 0
    notes = [f"In this link, {complaint} The default is used." for complaint in complaints]
    return state, [*notes, *_near_misses(texts)]


def values_of(state: State) -> dict[str, Any]:
    return {name: getattr(state, name) for name in FIELDS}


def changed(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != FIELDS[name].default}


def write(values: Mapping[str, Any]) -> str:
    """Only what differs from the defaults."""
    return urlencode({name: to_text(value) for name, value in changed(values).items()}, safe=",")


def manual() -> str:
    """The table of names in docs/links.md."""
    rows = [
        f"| `{name}` | {field.doc} | {allowed(field)} | {to_text(field.default) or 'none'} |"
        for name, field in FIELDS.items()
    ]
    return "\n".join(["| Name | Meaning | Values | Default |", "|---|---|---|---|", *rows])


if __name__ == "__main__":
    print(manual())
