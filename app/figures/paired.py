"""A's top-2 accuracy against B's, one dot a sample."""

import numpy as np

from app.figures import shapes
from app.figures.plot import Axes, ticks
from app.figures.shapes import Shape
from losses.experiments import Summary, winners

USUAL_LOW = 0.65  # where the axes begin until the runs say otherwise


def axes(lowest: float) -> Axes:
    low = min(90, 5 * int(20 * lowest))
    span = (low - 2, 101)
    marked = ticks(range(100, low - 1, -5 if low > 75 else -10 if low > 40 else -20), "{}%")
    return Axes(span, span, marked, marked, "top-2 accuracy of A", "top-2 accuracy of B", (6, 12, 42, 56))


def backdrop(axes: Axes, ceiling: float) -> list[Shape]:
    low, high = axes.x
    best = 100 * ceiling
    return [
        shapes.area([low, high, low], [low, high, high], "side-b", alpha=0.06),
        shapes.line(axes.x, axes.y, "faint"),
        shapes.line([low, best, best], [best, best, low], "muted", dash="dotted"),
        shapes.label(low, low, "B wins", color="side-b", font_style="bold", align="left", dx=18, dy=-76),
        shapes.label(low, low, "A wins", color="side-a", font_style="bold", align="left", dx=56, dy=-28),
    ]


def dots(a: np.ndarray, b: np.ndarray) -> list[Shape]:
    a_wins, b_wins = winners(a, b)
    tied = ~(a_wins | b_wins)
    return [
        shapes.marks(100 * a[b_wins], 100 * b[b_wins], "none", edge="side-b", alpha=0, size=6),
        shapes.marks(100 * a[a_wins], 100 * b[a_wins], "side-a", alpha=0.7, size=6),
        shapes.marks(100 * a[tied], 100 * b[tied], "none", edge="muted", marker="cross", size=7),
    ]


def spreads(axes: Axes, summary: Summary) -> list[Shape]:
    """Along each loss's own axis, a bar over the middle 90% of its runs and a mark at their median."""
    edge = axes.x[0] + 0.02 * (axes.x[1] - axes.x[0])
    a, b = 100 * np.array([summary.a, summary.b])
    return [
        shapes.line(a, edge, "side-a", width=2),
        shapes.marks(a[1], edge, "side-a", marker="diamond", size=12),
        shapes.line(edge, b, "side-b", width=2, dash="6 3"),
        shapes.marks(edge, b[1], "paper", edge="side-b", marker="diamond", size=12),
    ]
