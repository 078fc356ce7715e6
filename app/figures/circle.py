"""The ring of labels around the unit circle, and the strip that unrolls it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from app.figures import shapes
from app.figures.classes import CLASS_MARKERS, CLASS_NAMES
from app.figures.numbers import percent
from app.figures.plot import Axes, Drawing, ticks
from app.figures.shapes import Shape
from losses.experiments import CircleProblem

RING = (1.04, 1.21)
EXTENT = (-1.42, 1.42)
ROWS = {
    "labels": (88, 100),
    "lost": (73, 87),
    "scores": (38, 71),
    "1st": (28, 36),
    "2nd": (19, 27),
    "points": (1, 17),
}
QUIET = 0.6  # the opacity of labels beside a model, whose misses should stand out

CIRCLE = Axes(EXTENT, EXTENT)


def polar(radius: Any, angle: Any) -> tuple[np.ndarray, np.ndarray]:
    return radius * np.cos(angle), radius * np.sin(angle)


def outline(radius: float = 1, color: str = "faint") -> Shape:
    return shapes.line(*polar(radius, np.linspace(0, 2 * np.pi, 121)), color)


def _stacks(problem: CircleProblem, band: tuple[float, float]) -> np.ndarray:
    """For each segment, where each label's share of the band begins and ends."""
    return band[0] + (band[1] - band[0]) * np.pad(problem.mixes.cumsum(axis=1), ((0, 0), (1, 0)))


def _shares(
    problem: CircleProblem, band: tuple[float, float]
) -> Iterator[tuple[int, float, float, float, float]]:
    for segment, stack in enumerate(_stacks(problem, band)):
        for label in np.flatnonzero(problem.mixes[segment]).tolist():
            yield label, problem.angles[segment], problem.angles[segment + 1], stack[label], stack[label + 1]


def _badge(x: Any, y: Any, label: int, size: float) -> Shape:
    """The class's marker, so that its colour is not the only cue."""
    return shapes.marks(x, y, "paper", marker=CLASS_MARKERS[label], size=size)


def _layout(problem: CircleProblem, band: tuple[float, float]) -> dict[str, Any]:
    return {"stacks": _stacks(problem, band).tolist(), "names": CLASS_NAMES, "markers": CLASS_MARKERS}


def describe(problem: CircleProblem) -> str:
    segments = [
        f"S{number} is "
        + ", ".join(f"{percent(p, 0)} {name}" for name, p in zip(CLASS_NAMES, mix, strict=True) if p)
        for number, mix in enumerate(problem.mixes, start=1)
    ]
    return f"A ring of labels, anticlockwise from the right: {'; '.join(segments)}."


def ring(problem: CircleProblem, band: tuple[float, float] = RING, alpha: float = 1) -> list[Shape]:
    """A colour's thickness is its label's share."""
    drawn = []
    for label, start, end, inner, outer in _shares(problem, band):
        sweep = np.linspace(start, end, 48)
        radii = np.repeat([inner, outer], len(sweep))
        drawn.append(shapes.area(*polar(radii, np.r_[sweep, sweep[::-1]]), CLASS_NAMES[label], alpha=alpha))
        size = min(8, 36 * (band[1] - band[0]), 60 * (outer - inner))
        if size > 4:
            drawn.append(_badge(*polar((inner + outer) / 2, (start + end) / 2), label, size))
    for number, (start, end) in enumerate(zip(problem.angles, problem.angles[1:], strict=False), start=1):
        drawn.append(shapes.line(*polar(np.array(band) + np.array([-0.01, 0.01]), start), "paper", width=2))
        # Part of the gap is in pixels, since the letters do not shrink with the ring.
        x, y, dx, dy = np.ravel([polar(radius, (start + end) / 2) for radius in (band[1] + 0.05, 7)]).tolist()
        drawn.append(shapes.label(x, y, f"S{number}", dx=dx, dy=-dy))
    return drawn


def circle(problem: CircleProblem) -> Drawing:
    """The ring around an empty disc, on which scripts/figures/circle.js draws a model."""
    return Drawing(
        CIRCLE, [*ring(problem, alpha=QUIET), outline()], describe(problem), _layout(problem, RING)
    )


def strip(problem: CircleProblem, points: bool = True) -> Drawing:
    """The label shares from 0° to 360°, under which scripts/figures/strip.js draws a model."""
    drawn = [shapes.line([0, 360], sum(ROWS["scores"]) / 2, "rule")]
    for label, start, end, bottom, top in _shares(problem, ROWS["labels"]):
        drawn.append(
            shapes.box(np.degrees(start), np.degrees(end), bottom, top, CLASS_NAMES[label], alpha=QUIET)
        )
        if top - bottom > 3:
            drawn.append(_badge(np.degrees(start + end) / 2, (bottom + top) / 2, label, min(6, top - bottom)))
    drawn += [
        shapes.line(edge, ROWS["labels"], "paper", width=2) for edge in np.degrees(problem.angles[1:-1])
    ]
    rows = {name: row for name, row in ROWS.items() if points or name != "points"}
    axes = Axes(
        x=(0, 360),
        y=(min(rows.values())[0] - 1, 100),
        x_ticks=ticks(range(0, 361, 90 if points else 180), "{}°"),
        y_ticks=tuple((sum(row) / 2, name) for name, row in rows.items()),
        margins=(2, 14, 20, 44),
    )
    layout = {**_layout(problem, ROWS["labels"]), "rows": rows}
    return Drawing(axes, drawn, "The circle, unrolled from 0° to 360°.", layout)
