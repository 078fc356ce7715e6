"""The essay as the runtime serves it. Run as a script, this fills the compile cache on disk."""

import json
import re
from collections.abc import Mapping
from functools import cache, partial
from hashlib import blake2s
from typing import Any
from urllib.parse import quote

import bokeh
import panel as pn
from markupsafe import Markup, escape

import assets
from app.runtime import compiling
from app.runtime.page import Page
from app.sections import MAIN_VIEWS, SECTIONS, warm_up
from app.sections.prose import TEMPLATES
from app.state import State, link

TITLE = "Second Place Will Do"


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type}," + re.sub(r"[%#\n<>\"]|[^\x00-\x7f]", lambda match: quote(match[0]), text)


def _essay() -> Markup:
    """With each text slot filled for the default state, so that it is whole before any script runs."""
    state = State()
    updates = [update for view in MAIN_VIEWS for update in view.updates(view.arguments(state))]
    text = {name: escape(words) for update in updates for name, words in update.text.items()}
    essay = TEMPLATES.get_template("essay.html").render(title=TITLE, sections=SECTIONS.values())
    return Markup(
        re.sub(r'data-text="([^"]+)"[^>]*>', lambda slot: f"{slot[0]}{text.get(slot[1], '')}", essay)
    )


@cache
def _shared_variables() -> dict[str, Any]:
    """The template's variables that are the same for every reader."""
    compiling.configure(TEMPLATES)
    # `panel serve app` has no route for our files, so the modules travel in the page's import map.
    imports = {
        f"essay/{name}": _data_url("text/javascript", f"{source}//# sourceURL=essay/{name}")
        for name, source in assets.read_all("scripts", ".js").items()
    }
    styles = assets.read_all("styles", ".css") | assets.read_all("sections", ".css")
    shared = {
        "title": TITLE,
        "essay": _essay(),
        "styles": Markup("".join(styles.values())),
        "import_map": Markup(json.dumps({"imports": imports})),
        "icon": _data_url("image/svg+xml", assets.read("icon.svg")),
        "defaults": link.values_of(State()),
    }
    # A tab that reconnects to a server with another release sees this change, and reloads.
    release = (shared, [section.script for section in SECTIONS.values()], bokeh.__version__, pn.__version__)
    return shared | {"release": blake2s(repr(release).encode(), digest_size=8).hexdigest()}


def _variables(arguments: Mapping[str, list[bytes]]) -> dict[str, Any]:
    embed = arguments.get("embed", [b""])[-1].decode(errors="replace")
    return _shared_variables() | {"embed": link.parse({"embed": embed})[0].get("embed")}


PAGE = Page(
    title=TITLE,
    sections=SECTIONS,
    links=link,
    template=partial(TEMPLATES.get_template, "page.html"),
    variables=_variables,
    warm_up=warm_up.in_the_background,
)

if __name__ == "__main__":
    _shared_variables()
    warm_up.compile_everything()
