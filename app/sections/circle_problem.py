"""The method, in the reader's current settings."""

from app.runtime.messages import Update
from app.sections.section import Section
from losses.experiments import Settings

section = Section("circle-problem")


@section.view()
def method(settings: Settings) -> Update:
    names = ("sample_size", "seed", "regularization", "step_size", "steps")
    return Update(text={f"method-{name}": f"{getattr(settings, name):.6g}" for name in names})
