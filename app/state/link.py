"""The state as the query of an address."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from app.state import FIELDS, State
from app.state.fields import allowed, from_text, to_text

_QUOTED_CHARACTERS = 40


def parse(texts: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The allowed values, and a complaint for each of the others. Unknown names, such as trackers, pass."""
    values, complaints = {}, []
    for name, text in texts.items():
        if name in FIELDS:
            try:
                values[name] = from_text(FIELDS[name], text)
            except ValueError:
                shown = text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…"
                complaints.append(
                    f"the value of {name} cannot be “{shown}”: it must be {allowed(FIELDS[name])}."
                )
    return values, complaints


def read(query: str) -> tuple[State, list[str]]:
    """The state that a link holds, and a note for each value that fell back to its default."""
    values, complaints = parse(dict(parse_qsl(query, keep_blank_values=True)))
    state = State(**values)
    if state.step > (last := state.run.last_step):
        complaints.append(f"the value of step cannot be “{state.step}”: this run ends at step {last}.")
        state.step = 0
    return state, [f"In this link, {complaint} The default is used." for complaint in complaints]


def values_of(state: State) -> dict[str, Any]:
    return {name: getattr(state, name) for name in FIELDS}


def write(values: Mapping[str, Any]) -> str:
    """Only what differs from the defaults."""
    changed = {name: value for name, value in values.items() if value != FIELDS[name].default}
    return urlencode({name: to_text(value) for name, value in changed.items()}, safe=",")


def manual() -> str:
    """The table of names in docs/links.md."""
    rows = [
        f"| `{name}` | {field.doc} | {allowed(field)} | {to_text(field.default) or 'none'} |"
        for name, field in FIELDS.items()
    ]
    return "\n".join(["| Name | Meaning | Values | Default |", "|---|---|---|---|", *rows])


if __name__ == "__main__":
    print(manual())
