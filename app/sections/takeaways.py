"""What the reader's own A and B did and why, and the four points of the essay."""

from collections.abc import Iterator
from typing import Any

from app.runtime.messages import Update
from app.sections.defaults import default_values, is_default
from app.sections.section import Section
from app.state import State
from losses.experiments import Run
from losses.experiments.review import cause, ending


def _facts() -> dict[str, Any]:
    run = State().run
    return {"default": [ending(run, loss) for loss in run.pair], "defaults": default_values()}


section = Section("takeaways", facts=_facts)


@section.view(keep=16)
def own_result(run: Run) -> Iterator[Update]:
    ends = [ending(run, loss) for loss in run.pair]
    reason = cause(run, *sorted(ends, key=lambda end: end.top_2))
    yield Update(text={"takeaway": section.prose.own_result(run, ends, reason, is_default(run))})
