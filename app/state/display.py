"""How much of the page is shown."""

import param

from app.state.order import SECTION_IDS


class DisplayState(param.Parameterized):
    embed: param.Selector[str] = param.Selector(
        default="", objects=["", *SECTION_IDS], doc="Show this section alone"
    )
