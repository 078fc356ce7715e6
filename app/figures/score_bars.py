"""Ten scores as bars, and under them the push on each."""

import numpy as np

from app.figures import shapes
from app.figures.numbers import number
from app.figures.plot import Axes, Drawing, ticks
from app.figures.shapes import Shape

WIDTH = 0.56  # of a bar, in classes
MARGINS = (2, 2, 2, 44)  # the same for every chart, so that a class's bars line up
SMALLEST_SHOWN = 0.005  # the push that rounds to 0.01


def _ground(axes: Axes, description: str, **layout: float) -> Drawing:
    band = shapes.box(-0.5, 0.5, *axes.y, "orange", alpha=0.1)
    return Drawing(axes, [band, shapes.line(axes.x, 0, "faint")], description, layout)


def score_chart(classes: int, limit: int) -> Drawing:
    names = ((0.0, "true"), *ticks(range(1, classes)))
    axes = Axes(
        (-0.5, classes - 0.5),
        (-1.15 * limit, 1.15 * limit),
        names,
        ticks(range(-limit, limit + 1, 2)),
        y_label="score",
        margins=MARGINS,
    )
    return _ground(
        axes, f"The scores of the true class and its {classes - 1} rivals.", width=WIDTH, limit=limit
    )


def push_chart(classes: int, side: str) -> Drawing:
    axes = Axes((-0.5, classes - 0.5), (-1.05, 1.05), (), ticks((-1, 0, 1)), y_label="push", margins=MARGINS)
    return _ground(axes, f"The push of loss {side.upper()} on each score.")


def cut(scores: np.ndarray, k: int) -> list[Shape]:
    """The line between places k and k + 1."""
    height, right = np.sort(scores)[::-1][k - 1 : k + 1].mean(), len(scores) - 0.5
    return [
        shapes.line([-0.5, right], height, "ink", dash=[5, 4]),
        shapes.label(right, height, f"top {k} ↑", color="ink", align="right", dx=-2, dy=-9),
    ]


def push_bars(lifts: np.ndarray, side: str) -> list[Shape]:
    """Each bar's number stands across the axis from it. A bar past 1 is cut short."""
    heights = lifts.clip(-1.05, 1.05)
    drawn = []
    for place, (lift, height) in enumerate(zip(lifts, heights, strict=True)):
        is_pushed = abs(lift) >= SMALLEST_SHOWN
        drawn.append(shapes.box(place - WIDTH / 2, place + WIDTH / 2, 0, height, f"side-{side}"))
        style = {
            "color": "ink" if is_pushed else "muted",
            "font_size": "11px",
            "dy": 9 if lift > 0 and is_pushed else -9,
        }
        drawn.append(shapes.label(place, 0, number(abs(lift)) if lift else "0", **style))
    return drawn
