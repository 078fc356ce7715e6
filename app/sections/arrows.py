"""The reader's own three arrows, and the puzzle."""

import numpy as np

from app.figures import circle
from app.figures.classes import ORANGE
from app.figures.frames import frames, terms
from app.figures.numbers import percent
from app.runtime.messages import Update
from app.sections.section import Section
from losses.experiments import ARROWS, PAPER_PROBLEM, Arcs, Arrows, CircleProblem

S2, S4 = 1, 3
# Found by search. Their accuracies are computed wherever they are shown.
BEST_TOP_2 = ((-0.075, -1.0), (-0.96, -0.294), (1.029, 1.293))
BEST_TOP_1 = ((0.57, -0.182), (-1.14, 1.182), (0.57, -1.003))


def orange_share(arcs: Arcs, segment: int, within: int) -> float:
    """The share of a segment on which orange is among the first `within` guesses."""
    lengths = np.diff(arcs.cuts) * (arcs.segments == segment)
    return float(1 - lengths[arcs.ranks[..., ORANGE] >= within].sum() / lengths.sum())


section = Section(
    "arrows", facts=lambda: {"problem": PAPER_PROBLEM, "best_top_2": BEST_TOP_2, "best_top_1": BEST_TOP_1}
)


@section.view(keep=1)
def ring(problem: CircleProblem) -> Update:
    return Update(figures={"arrows": circle.circle(problem)})


@section.view(keep=1)
def points(problem: CircleProblem, sample_size: int, seed: int) -> Update:
    sample = problem.sample(sample_size, seed)
    return Update(data={"sample": {"angles": sample.angles, "labels": sample.labels.astype(np.uint8)}})


@section.view()
def guesses(problem: CircleProblem, arrows: Arrows) -> Update:
    frame = frames(problem, ARROWS, np.array([arrows]))
    arcs = Arcs(*(frame[name] for name in Arcs._fields))
    text = {
        "arrows-top-1": percent(frame["top"][0, 0] / 100),
        "arrows-top-2": percent(frame["top"][0, 1] / 100),
        "puzzle-s2": section.prose.check(orange_share(arcs, S2, within=1)),
        "puzzle-s4": section.prose.check(orange_share(arcs, S4, within=2)),
    }
    return Update(text=text, data={"frame": {"model": terms(ARROWS), "columns": frame}})
