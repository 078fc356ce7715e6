"""The bar of pickers. It is always open, whichever section is embedded."""

from app.runtime.messages import Update
from app.sections.prose import loss_title
from app.sections.section import Section
from losses.catalog import CATALOG, Loss

section = Section("compare")


@section.view(keep=64)
def names(pair: tuple[Loss, Loss], k: int) -> Update:
    """The losses' names, for the whole page."""
    text = {f"option-{key}": loss.label(k) for key, loss in CATALOG.items()}
    text |= {f"name-{side}": loss_title(loss, k) for side, loss in zip("ab", pair, strict=True)}
    return Update(text=text)
