"""Top-1 against top-2 accuracy: every loss, the frontier and the ceilings."""

import numpy as np

from app.figures import shapes
from app.figures.numbers import percent
from app.figures.plot import Axes, ticks
from app.figures.shapes import Shape
from losses.experiments import CircleProblem, Frontier

MARGINS = (6, 18, 42, 52)
USUAL_LOW = 60  # percent of top-2; the axis reaches lower only when a loss does
HEIGHT = (0, 92)
CROWDED = 0.04  # of the chart's size


def axes(lowest_top_2: float = 1) -> Axes:
    low = min(USUAL_LOW, 10 * int(10 * lowest_top_2))
    x_ticks = ticks(range(100, low - 1, -20 if low > 20 else -40), "{}%")
    y_ticks = ticks(range(0, 81, 20), "{}%")
    return Axes((low, 100), HEIGHT, x_ticks, y_ticks, "top-2 accuracy", "top-1 accuracy", MARGINS)


def ceilings(axes: Axes, problem: CircleProblem) -> list[Shape]:
    top_1, top_2 = (100 * problem.ceiling(k) for k in (1, 2))
    words = {"font_size": "11px", "align": "left", "dx": 4}
    return [
        shapes.line([axes.x[0], 100], top_1, "muted", dash="dotted"),
        shapes.line(top_2, HEIGHT, "muted", dash="dotted"),
        shapes.label(axes.x[0], top_1, f"top-1 ceiling {percent(top_1 / 100, 0)}", dy=-8, **words),
        shapes.label(
            top_2,
            0,
            f"top-2 ceiling {percent(top_2 / 100, 0)}",
            dy=-9,
            **words | {"align": "right", "dx": -4},
        ),
    ]


def reachable(axes: Axes, frontier: Frontier) -> list[Shape]:
    """The frontier, and the region that is no better than it on either accuracy."""
    x, y = 100 * frontier.top_2, 100 * frontier.top_1
    left = min(axes.x[0], x[-1])
    words = {"font_size": "11px", "color": "ink"}
    return [
        shapes.area(np.r_[x[0], x, left, left], np.r_[0, y, y[-1], 0], "ink", alpha=0.05),
        shapes.line(x, y, "ink", width=1.5),
        shapes.label(x[-1], y[-1], "frontier, found", dy=-22, **words),
        shapes.label(x[-1], y[-1], "by search", dy=-9, **words),
    ]


def loss_mark(top_1: float, top_2: float, sides: str) -> list[Shape]:
    """B is a ring that fits round A, since the two may coincide."""
    x, y = 100 * top_2, 100 * top_1
    drawn = [
        shapes.marks(
            x, y, f"side-{sides[0]}" if sides else "muted", edge="paper", size=11 if "a" in sides else 8
        )
    ]
    if "b" in sides:
        drawn.append(shapes.marks(x, y, "none", edge="side-b", alpha=0, size=15))
    return drawn


def numbers(axes: Axes, points: np.ndarray) -> list[Shape]:
    """The numbers 1, 2, … beside points (top-2, top-1) in percent. Close points share a label."""
    scaled = points / [np.ptp(axes.x), np.ptp(axes.y)]
    near = np.linalg.norm(scaled[:, None] - scaled, axis=-1) < CROWDED
    groups = np.linalg.matrix_power(near, len(near)).argmax(
        axis=1
    )  # the first point that a chain of near ones reaches
    drawn = []
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        words = ", ".join(map(str, members + 1))
        x, y = points[members, 0].mean(), points[members, 1].min()
        drawn.append(shapes.label(x, y, words, color="ink", font_size="11px", dy=16))
    return drawn
