"""One module for each section of the essay, named after its id."""

from importlib import import_module

from app.sections.section import Section
from app.state.order import SECTION_IDS

SECTIONS: dict[str, Section] = {
    id: import_module(f"app.sections.{id.replace('-', '_')}").section for id in ("compare", *SECTION_IDS)
}
MAIN_VIEWS = [view for section in SECTIONS.values() if not section.further for view in section.views]
