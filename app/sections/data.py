"""The ring and its table."""

from typing import Any

import numpy as np

from app.figures import circle, shapes
from app.figures.classes import CLASS_MARKERS, CLASS_NAMES
from app.figures.plot import Axes, Drawing
from app.runtime.messages import Update
from app.sections.section import Section
from losses.experiments import PAPER_PROBLEM, CircleProblem, Settings


def segment_rows(problem: CircleProblem) -> list[dict[str, Any]]:
    rows = []
    for index, mix in enumerate(problem.mixes):
        commonest = [(CLASS_NAMES[label], mix[label]) for label in np.argsort(-mix) if mix[label]]
        arc = np.degrees(problem.angles[index : index + 2])
        rows.append({"arc": arc, "mix": commonest, "coverage": sum(share for _, share in commonest[:2])})
    return rows


section = Section("data", facts=lambda: {"problem": PAPER_PROBLEM, "rows": segment_rows(PAPER_PROBLEM)})


@section.view(keep=1)
def ring(problem: CircleProblem, settings: Settings) -> Update:
    sample = problem.sample(settings.sample_size, settings.seed)
    drawn = circle.ring(problem, band=(0.86, 1.2))
    for label, (name, marker) in enumerate(zip(CLASS_NAMES, CLASS_MARKERS, strict=True)):
        x, y = circle.polar(0.64 + 0.07 * label, sample.angles[sample.labels == label])
        drawn.append(shapes.marks(x, y, name, marker=marker, size=5, alpha=0.7))
    drawn.append(shapes.label(0, 0, f"{settings.sample_size} training points"))
    return Update(
        figures={"ring": Drawing(Axes(circle.EXTENT, circle.EXTENT), drawn, circle.describe(problem))}
    )
