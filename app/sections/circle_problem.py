"""The method, in the reader's current settings."""

from app.runtime.messages import Update
from app.sections.section import Section
from losses.experiments import Settings
from losses.experiments.batches import COINCIDING_DISTANCE, COINCIDING_SHARE


def _quoted(settings: Settings) -> dict[str, str]:
    names = ("sample_size", "seed", "regularization", "step_size", "steps")
    return {f"method-{name}": f"{getattr(settings, name):.6g}" for name in names}


def _facts() -> dict[str, object]:
    return {"share": COINCIDING_SHARE, "distance": COINCIDING_DISTANCE, "defaults": _quoted(Settings())}


section = Section("circle-problem", facts=_facts)


@section.view()
def method(settings: Settings) -> Update:
    return Update(text=_quoted(settings))
