"""Two losses on a table: their test accuracy by k, and the paired difference."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from app.figures import shapes
from app.figures.numbers import number, percent
from app.figures.plot import Axes, Drawing, ticks

if TYPE_CHECKING:
    from losses.tables import Comparison, Estimate

MOST_TICKS = 6
SHIFT = 0.1  # A and B stand this far to either side of each k, so that neither hides the other
LABEL_GAP = 0.08  # of the plot's height


def accuracy_by_k(comparison: "Comparison") -> Drawing:
    series = [_points(result.accuracy) for result in comparison.results]
    axes = _axes(np.hstack(series), "{:g}%")
    drawn = _ground(axes, comparison.k)
    first = np.array([mean[0] for _, mean, _, _ in series])
    # The labels stand by top-1, where the two losses are furthest apart, and step aside if they are not.
    spread = max(np.ptp(first), LABEL_GAP * np.ptp(axes.y))
    heights = first.mean() + spread * np.array([0.5, -0.5]) * (1 if first[0] >= first[1] else -1)
    for side, points, shift, height in zip("ab", series, (-SHIFT, SHIFT), heights, strict=True):
        color, is_a = f"side-{side}", side == "a"
        ks, mean = points[0] + shift, points[1]
        drawn += [
            shapes.line(ks, mean, color, width=1.5, dash="solid" if is_a else "dashed"),
            _whiskers(ks, points, color),
            shapes.marks(ks, mean, color if is_a else "paper", edge=color),
            shapes.label(1 - SHIFT, height, side.upper(), color=color, font_style="bold", dx=-12),
        ]
    readings = [
        f"At top-{k}, "
        + " and ".join(f"{r.name} has {percent(r.accuracy[k].mean)}" for r in comparison.results)
        for k in sorted({1, comparison.k})
    ]
    return Drawing(axes, drawn, f"Test accuracy against k, with 95% intervals. {'. '.join(readings)}.")


def gain_by_k(comparison: "Comparison") -> Drawing:
    """From the chosen k on. Before it, the price is often fifty times the gain and would flatten it."""
    gains = {k: gain for k, gain in comparison.results[1].gain.items() if k >= comparison.k}
    points = _points(gains)
    ks, mean, low, high = points
    reach = max(float(np.abs([low, high]).max()), 0.1) * 1.1
    axes = _axes(np.array([[ks[0], ks[-1]], *[[-reach, reach]] * 3]), "{:+zg}")
    right, (bottom, top) = axes.x[1], axes.y
    drawn = [
        *_ground(axes, comparison.k),
        shapes.line(axes.x, 0, "muted"),
        _whiskers(ks, points, "ink"),
        shapes.marks(ks, mean, "ink", marker="diamond", size=11),
        shapes.label(right, top, "B is better ↑", color="side-b", align="right", dx=-2, dy=8),
        shapes.label(right, bottom, "A is better ↓", color="side-a", align="right", dx=-2, dy=-9),
    ]
    return Drawing(
        axes,
        drawn,
        f"B’s accuracy minus A’s, against k. At top-{comparison.k} it is {number(mean[0])} percentage "
        f"points, with a 95% interval from {number(low[0])} to {number(high[0])}.",
    )


def _points(estimates: Mapping[int, "Estimate"]) -> np.ndarray:
    """Four rows: k, then the mean and the interval's ends in percent."""
    return np.vstack([list(estimates), 100 * np.transpose(list(estimates.values()))])


def _axes(points: np.ndarray, template: str) -> Axes:
    ks, low, high = points[0], points[2].min(), points[3].max()
    steps = np.outer(10.0 ** np.arange(-2, 3), [1, 2, 5]).ravel()
    step = steps[steps * (MOST_TICKS - 1) >= high - low][0]
    marked = np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step
    room = 0.05 * np.ptp(marked)
    side = max(0.5, 2 - float(np.ptp(ks)) / 2)  # a lone k keeps its band narrow
    every = 1 if np.ptp(ks) < 12 else 2
    y_ticks = ticks(marked.round(2).tolist(), template)
    return Axes(
        x=(float(ks.min()) - side - 0.4, float(ks.max()) + side),
        y=(float(marked[0] - room), float(marked[-1] + room)),
        x_ticks=ticks(range(int(ks.min()), int(ks.max()) + 1, every)),
        y_ticks=tuple((at, "0" if words == "+0" else words) for at, words in y_ticks),
        x_label="guesses allowed",
        margins=(2, 2, 38, 46),
    )


def _ground(axes: Axes, k: int) -> list[shapes.Shape]:
    """Grid lines, and a band at the k that the losses were trained for."""
    grid = [shapes.line(axes.x, at, "rule", alpha=0.6) for at, _ in axes.y_ticks]
    return [shapes.box(k - 0.4, k + 0.4, *axes.y, "ink", alpha=0.07), *grid]


def _whiskers(ks: np.ndarray, points: np.ndarray, color: str) -> shapes.Shape:
    ends = np.column_stack([points[2], points[3], np.full(len(ks), np.nan)])
    return shapes.line(np.repeat(ks, 3), ends, color, width=1.5)
