"""A section of this essay: the runtime's section, with its prose and its script."""

from collections.abc import Callable
from typing import Any

import assets
from app.runtime import section
from app.sections.prose import TEMPLATES
from app.state import State
from app.state.order import FURTHER


class Section(section.Section):
    """Its prose is assets/sections/ID.html, and its script, if it has one, is ID.js beside that."""

    def __init__(
        self,
        id: str,
        *,
        facts: Callable[[], dict[str, Any]] = dict,
        compiles_for: tuple[str, ...] = (),
    ) -> None:
        path = f"sections/{id}.js"
        script = assets.read(path) if (assets.ROOT / path).is_file() else None
        super().__init__(id, State, script=script, compiles_for=compiles_for)
        self.further = id in FURTHER
        self.facts = facts  # arguments of the prose's `body` macro

    @property
    def prose(self) -> Any:
        """The macros of the section's template."""
        return TEMPLATES.get_template(f"sections/{self.id}.html").module
