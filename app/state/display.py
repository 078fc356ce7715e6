"""How the page is shown. Nothing here changes a figure or a number."""

import re

import param

import assets
from app.state.fields import Place
from app.state.order import SECTION_IDS

FIGURE_IDS = tuple(
    re.findall(r'<figure id="([\w-]+)"', "".join(assets.read_all("sections", ".html").values()))
)
DISPLAY_FIELDS = ("embed", "theme")


class DisplayState(param.Parameterized):
    embed = Place(
        default="", objects=["", *SECTION_IDS, *FIGURE_IDS], doc="Show this alone, with the pickers"
    )
    theme: param.Selector[str] = param.Selector(
        default="", objects=["", "light", "dark"], doc="The theme, in place of the reader's own"
    )
