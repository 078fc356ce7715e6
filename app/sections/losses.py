"""The table of the catalogue."""

from markupsafe import Markup

from app.runtime.messages import Update
from app.sections.section import Section
from losses.catalog import CATALOG

section = Section("losses", facts=lambda: {"catalog": CATALOG})


@section.view()
def picked(a: str, b: str) -> Update:
    sides = {"a": a, "b": b}
    return Update(
        text={
            f"picked-{key}": Markup("").join(
                section.prose.badge(side) for side in sides if sides[side] == key
            )
            for key in CATALOG
        }
    )
