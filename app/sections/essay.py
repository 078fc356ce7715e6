"""The essay's HTML, whole before any script runs: its text and its stills are those of the default state."""

import json
import re
from collections.abc import Iterable, Mapping

from markupsafe import Markup, escape

import assets
from app.runtime.attributes import Attributes
from app.runtime.jobs import QUICK
from app.sections import MAIN_VIEWS, SECTIONS
from app.sections.prose import TEMPLATES
from app.sections.section import Section
from app.state import FIELDS, State
from losses.experiments.review import ending

TITLE = "Second Place Will Do"


def fields_read(section: Section) -> list[str]:
    """The fields that a section's views depend on: the server must answer a change in any of them."""
    read = Attributes(State())
    for view in section.views:
        for name in view.names:
            read[name]  # which also looks up whatever that is derived from
    return [name for name in FIELDS if name in read]


def computed_text() -> dict[str, str]:
    """The slots that are quick to fill. The others would delay the start, so come with the stills."""
    state = State()
    views = [view for view in MAIN_VIEWS if view.lane is QUICK and not view.section.compiles_for]
    updates = [update for view in views for update in view.updates(view.arguments(state))]
    return {name: escape(words) for update in updates for name, words in update.text.items()}


def _fill(html: str, text: Mapping[str, str], bars: Iterable[str]) -> str:
    """data-default marks words as the default state's, until a script writes the slot."""

    def filled(slot: re.Match[str]) -> str:
        opening, name = slot.groups()
        return f"{opening} data-default>{text[name]}</" if name in text else slot[0]

    html = re.sub(r'(data-text="([^"]+)"[^>]*)>[^<]*</', filled, html)
    styles = (f' style="{style}"' for style in bars)  # the main story's bars come first
    return re.sub(r' data-bar(="[^"]*")?(?=[ >])', lambda bar: bar[0] + next(styles, ""), html)


def render() -> Markup:
    run = State().run
    html = TEMPLATES.get_template("essay.html").render(
        title=TITLE,
        sections=[section for section in SECTIONS.values() if section.id != "compare"],
        styles=Markup("".join(assets.read_all("sections", ".css").values())),
        fields_read=fields_read,
        default_ends=[ending(run, loss) for loss in run.pair],
    )
    recorded = json.loads(assets.read("stills/readouts.json"))
    return Markup(_fill(html, computed_text() | recorded["text"], recorded["bars"]))


def embedding(essay: Markup, place: str) -> Markup:
    """The essay with one section or figure marked to be shown alone, and unfolded."""
    html = str(essay).replace(f' id="{place}"', f' id="{place}" data-embedded')
    return Markup(html.replace('<details class="fold"', '<details class="fold" open'))
