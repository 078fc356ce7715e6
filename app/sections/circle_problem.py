"""The method, in the reader's current settings."""

from app.runtime.messages import Update
from app.sections.section import Section
from losses.experiments import Settings
from losses.experiments.batches import COINCIDING_DISTANCE, COINCIDING_SHARE

section = Section(
    "circle-problem", facts=lambda: {"share": COINCIDING_SHARE, "distance": COINCIDING_DISTANCE}
)


@section.view()
def method(settings: Settings) -> Update:
    names = ("sample_size", "seed", "regularization", "step_size", "steps")
    return Update(text={f"method-{name}": f"{getattr(settings, name):.6g}" for name in names})
