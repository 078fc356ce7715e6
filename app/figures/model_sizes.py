"""Two losses on one table, against the size of the model. Sizes that are not trained yet are left blank."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from app.figures import shapes
from app.figures.numbers import less, number, percent
from app.figures.plot import Axes, Drawing, Ticks, ticks
from app.figures.shapes import Shape

if TYPE_CHECKING:
    from losses.tables import Comparison

GAIN_REACH = 10  # points; a larger gain is drawn at the edge, with its number
ACCURACY_TICKS = ticks(range(0, 101, 25), "{}%")
GAIN_TICKS = tuple((at, words if at else "0") for at, words in ticks(range(-10, 11, 5), "{:+}"))


class Model(NamedTuple):
    components: int  # the principal components that it sees
    hidden: int = 0  # units; a model with none is linear

    @property
    def size(self) -> int:
        return self.hidden or self.components

    def __str__(self) -> str:
        return (
            f"a network of {self.hidden} units" if self.hidden else f"linear on {self.components} components"
        )


Results = Sequence[tuple[Model, "Comparison | None"]]


def _ground(results: Results, heights: tuple[float, float], y_ticks: Ticks) -> tuple[Axes, list[Shape]]:
    x_ticks = tuple((float(place), str(model.size)) for place, (model, _) in enumerate(results))
    axes = Axes((-0.5, len(results) - 0.5), heights, x_ticks, y_ticks, "model size", margins=(2, 2, 38, 40))
    border = sum(not model.hidden for model, _ in results) - 0.5
    style = {"font_size": "11px", "dy": 8}
    return axes, [
        shapes.box(border, axes.x[1], *heights, "ink", alpha=0.06),
        *(shapes.line(axes.x, at, "rule", alpha=0.6) for at, _ in y_ticks),
        shapes.label((axes.x[0] + border) / 2, heights[1], "linear: components", **style),
        shapes.label((border + axes.x[1]) / 2, heights[1], "network: units", **style),
    ]


def accuracy_by_size(results: Results, k: int) -> Drawing:
    axes, drawn = _ground(results, (0, 118), ACCURACY_TICKS)
    blank = [np.nan, np.nan]
    a, b = np.transpose([[100 * r.accuracy[k].mean for r in c.results] if c else blank for _, c in results])
    places, known = np.arange(len(results)), np.flatnonzero(~np.isnan(a))
    drawn += [
        shapes.line(places, a, "side-a", width=1.5),
        shapes.line(places, b, "side-b", width=1.5, dash="dashed"),
        # B is a ring that fits round A, since the two may coincide.
        shapes.marks(known, a[known], "side-a", size=6),
        shapes.marks(known, b[known], "none", edge="side-b", alpha=0, size=10),
    ]
    if known.size:
        apart = int(np.nanargmax(np.abs(a - b)))
        up = 13 if a[apart] >= b[apart] else -13
        drawn.append(shapes.label(apart, a[apart], "A", color="side-a", font_style="bold", dy=-up))
        drawn.append(shapes.label(apart, b[apart], "B", color="side-b", font_style="bold", dy=up))
    readings = [
        f"For {model}, A has {percent(a[place] / 100)} and B {percent(b[place] / 100)}."
        for place, (model, comparison) in enumerate(results)
        if comparison
    ]
    return Drawing(axes, drawn, " ".join([f"Top-{k} accuracy against model size.", *readings]))


def gain_by_size(results: Results, k: int) -> Drawing:
    axes, drawn = _ground(results, (-1.1 * GAIN_REACH, 1.3 * GAIN_REACH), GAIN_TICKS)
    drawn.append(shapes.line(axes.x, 0, "muted"))
    readings = []
    for place, (model, comparison) in enumerate(results):
        if comparison:
            gain = 100 * np.array(comparison.results[1].gain[k])
            mean, low, high = gain.clip(-GAIN_REACH, GAIN_REACH)
            marker = "diamond" if mean == gain[0] else "triangle" if mean > 0 else "inverted_triangle"
            a, b = (result.accuracy[k].mean for result in comparison.results)
            words = ("+" if less(b, a) > 0 else "") + number(100 * less(b, a), 1)
            height, dy = (low, 11) if high > 0.6 * GAIN_REACH else (high, -10)
            drawn += [
                shapes.line(place, [low, high], "ink", width=1.5),
                shapes.marks(place, mean, "ink", marker=marker, size=9),
                shapes.label(place, height, words, color="ink", font_size="11px", dy=dy),
            ]
            readings.append(f"For {model}, {words}.")
    return Drawing(axes, drawn, " ".join([f"B’s top-{k} accuracy minus A’s, in points.", *readings]))
