"""The default run's result, and its cause."""

from typing import Any

from app.figures.classes import ORANGE
from app.sections.arrows import S4, orange_share
from app.sections.section import Section
from app.state import State
from losses.experiments.circle_problem import PAPER_PROBLEM


def default_result() -> dict[str, Any]:
    run = State().run
    softmax, truncated = (
        {
            "top_1": PAPER_PROBLEM.accuracy(arrows, k=1),
            "top_2": PAPER_PROBLEM.accuracy(arrows, k=2),
            "third_in_s4": 1 - orange_share(PAPER_PROBLEM.arcs(arrows), S4, within=2),
        }
        for arrows in (run.train(loss)[-1] for loss in run.pair)
    )
    return {"softmax": softmax, "truncated": truncated, "orange_in_s4": PAPER_PROBLEM.mixes[S4, ORANGE]}


section = Section("takeaways", facts=default_result)
