"""The essay as the runtime serves it. Run as a script, this fills the compile cache on disk."""

import inspect
import json
import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cache, partial
from hashlib import blake2s
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import bokeh
import panel as pn
from markupsafe import Markup

import assets
from app.runtime import compiling
from app.runtime.messages import MAX_TEXT
from app.runtime.page import Page
from app.sections import SECTIONS, essay, warm_up
from app.sections.essay import TITLE
from app.sections.prose import TEMPLATES
from app.state import FIELDS, State, link
from app.state.display import DISPLAY_FIELDS
from losses.catalog import CATALOG


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type}," + re.sub(r"[%#\n<>\"]|[^\x00-\x7f]", lambda match: quote(match[0]), text)


def _own_losses_source() -> list[bytes]:
    """Of the files given to --add-loss, which their author edits between one start and the next."""
    own = [getattr(loss.function, "original", None) for loss in CATALOG.values() if loss.is_own]
    files = [getattr(inspect.getmodule(function), "__file__", None) for function in own]
    return [Path(file).read_bytes() for file in files if file]


@cache
def _shared_variables() -> dict[str, Any]:
    """The template's variables that are the same for every reader."""
    compiling.configure()
    # `panel serve app` has no route for our files, so all travel in the page: the modules in its import map.
    scripts = assets.read_all("scripts", ".js")
    early = re.sub(r"(?m)^ *(//.*\n)?", "", scripts.pop("early.js"))  # it stands before the first picture
    imports = {
        f"essay/{name}": _data_url("text/javascript", f"{source}//# sourceURL=essay/{name}")
        for name, source in scripts.items()
    }
    styles = assets.read_all("styles", ".css")
    shared = {
        "title": TITLE,
        "essay": essay.render(),
        "early_script": Markup(early),
        "math_font": b64encode((assets.ROOT / "fonts/math.woff2").read_bytes()).decode(),
        "styles": Markup("".join(styles.values())),
        "dark_colors": Markup(styles["1-theme.css"].partition(':root[data-theme="dark"]')[2]),
        "import_map": Markup(json.dumps({"imports": imports})),
        "icon": _data_url("image/svg+xml", assets.read("icon.svg")),
        "defaults": link.values_of(State()),
        "labels": {name: field.label for name, field in FIELDS.items()},
        "linked": {},  # the values in which the request's link differs from the defaults
        "is_other_state": False,
    }
    # A tab that reconnects to a server with another release sees this change, and reloads.
    code = [section.script for section in SECTIONS.values()], _own_losses_source()
    release = (shared, code, bokeh.__version__, pn.__version__)
    return shared | {"release": blake2s(repr(release).encode(), digest_size=8).hexdigest()}


def _variables(arguments: Mapping[str, list[bytes]]) -> dict[str, Any]:
    shared = _shared_variables()
    if not arguments:
        return shared
    state, _ = link.read(urlencode(arguments, doseq=True)[:MAX_TEXT])
    linked = link.changed(link.values_of(state))
    return shared | {
        "linked": linked,
        "is_other_state": any(name not in DISPLAY_FIELDS for name in linked),
        "essay": essay.embedding(shared["essay"], state.embed) if state.embed else shared["essay"],
    }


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
