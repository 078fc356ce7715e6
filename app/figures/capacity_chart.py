"""One accuracy against capacity, for A and B on fresh samples. A script marks the current rung."""

import numpy as np

from app.figures import shapes
from app.figures.numbers import percent
from app.figures.plot import Axes, Drawing, ticks
from losses.experiments import MODELS, Spread

CAPACITIES = np.arange(len(MODELS))
LAST = len(MODELS) - 1
USUAL_LOW = {1: 20, 2: 70}  # percent: the axis reaches lower only when a run does
LABEL_GAP = 0.11  # of the chart's height


def capacity_chart(k: int, ceiling: float, spreads: list[list[Spread]] | None = None) -> Drawing:
    """`spreads` has, for A and B, one for each capacity."""
    lowest = min((spread.low for side in spreads or () for spread in side), default=1)
    low = min(USUAL_LOW[k], 10 * int(10 * lowest))
    marked = ticks(range(100, low - 1, -10 if low >= 60 else -20), "{}%")
    span = 100 - low
    axes = Axes(
        (-0.4, LAST + 0.7),
        (low, 100 + 0.12 * span),
        ticks(CAPACITIES.tolist()),
        marked,
        "capacity",
        "",
        (2, 2, 38, 42),
    )
    best = 100 * ceiling
    drawn = [
        shapes.line([axes.x[0], LAST], best, "muted", dash="dotted"),
        shapes.label(
            axes.x[0], best, f"ceiling {percent(ceiling, 0)}", align="left", dx=4, dy=-9, font_size="11px"
        ),
    ]
    words = f"Top-{k} accuracy against capacity."
    if not spreads:
        return Drawing(axes, drawn, f"{words} Still training.", {"isPending": True})
    ends = np.array([100 * side[-1].median for side in spreads])
    heights = ends.mean() + max(np.ptp(ends), LABEL_GAP * span) * np.array([0.5, -0.5]) * (
        1 if ends[0] >= ends[1] else -1
    )
    for side, own, height in zip("ab", spreads, heights, strict=True):
        bottom, median, top = 100 * np.transpose(own)
        color = f"side-{side}"
        drawn += [
            shapes.area(np.r_[CAPACITIES, CAPACITIES[::-1]], np.r_[bottom, top[::-1]], color, alpha=0.12),
            shapes.line(CAPACITIES, median, color, width=2, dash="solid" if side == "a" else "6 3"),
            shapes.label(LAST, height, side.upper(), color=color, font_style="bold", dx=8),
        ]
        medians = ", ".join(percent(spread.median) for spread in own)
        words += f" The medians of {side.upper()}, from capacity 0 up: {medians}."
    return Drawing(axes, drawn, words)
