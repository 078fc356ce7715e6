"""The essay's HTML, whole before any script runs: its text and figures are those of the default state."""

import re
from typing import Any

from markupsafe import Markup, escape

from app.runtime.jobs import QUICK
from app.sections import MAIN_VIEWS, SECTIONS
from app.sections.prose import TEMPLATES
from app.sections.section import Section
from app.state import FIELDS, State

TITLE = "Second Place Will Do"


class _Watched(State):
    """A state that notes which of its attributes are read."""

    read: set[str] | None = None

    def __getattribute__(self, name: str) -> Any:
        if (read := super().__getattribute__("read")) is not None:
            read.add(name)
        return super().__getattribute__(name)


def fields_read(section: Section) -> list[str]:
    """The fields that a section's views depend on: the server must answer a change in any of them."""
    state = _Watched()
    state.read = read = set[str]()
    for view in section.views:
        view.arguments(state)
    return [name for name in FIELDS if name in read]


def _fill_slots(html: str, text: dict[str, Markup]) -> str:
    """data-default marks the words as the default state's, until a script writes the slot."""

    def filled(slot: re.Match[str]) -> str:
        opening, name = slot.groups()
        return f"{opening} data-default>{text[name]}</" if name in text else slot[0]

    return re.sub(r'(data-text="([^"]+)"[^>]*)>[^<]*</', filled, html)


def render() -> Markup:
    state = State()
    views = [view for view in MAIN_VIEWS if view.lane is QUICK]  # the others would slow the start by seconds
    updates = [update for view in views for update in view.updates(view.arguments(state))]
    text = {name: escape(words) for update in updates for name, words in update.text.items()}
    sections = [section for section in SECTIONS.values() if section.id != "compare"]
    html = TEMPLATES.get_template("essay.html").render(
        title=TITLE, sections=sections, fields_read=fields_read
    )
    return Markup(_fill_slots(html, text))


def embedding(essay: Markup, place: str) -> Markup:
    """The essay with one section or figure marked to be shown alone, and unfolded."""
    html = str(essay).replace(f' id="{place}"', f' id="{place}" data-embedded')
    return Markup(html.replace('<details class="fold"', '<details class="fold" open'))
