"""Final top-2 accuracy by where one arrow's tip starts."""

from itertools import groupby

import numpy as np

from app.figures import shapes
from app.figures.classes import CLASS_NAMES
from app.figures.plot import Axes, Drawing, ticks
from app.figures.shapes import Shape
from losses.experiments import MAP_AXIS, Arrows

_CELL = MAP_AXIS[1] - MAP_AXIS[0]
_EDGES = np.r_[MAP_AXIS - _CELL / 2, MAP_AXIS[-1] + _CELL / 2]
_SPAN = (float(_EDGES[0]), float(_EDGES[-1]))
_TICKS = ticks(range(-4, 5, 2))
AXES = Axes(_SPAN, _SPAN, _TICKS, _TICKS, margins=(6, 6, 24, 24))
DEEPEST = 70  # percent: this accuracy and any below it get the full shade


def _shade(points: int) -> float:
    """Even a perfect run has a tint, to tell it from one still to come."""
    return 0.03 + 0.72 * (100 - max(points, DEEPEST)) / (100 - DEEPEST)


def cells(top_2: np.ndarray) -> list[Shape]:
    """The cells so far, row by row from the bottom. Neighbours that round alike share one box."""
    outlines: dict[int, list[tuple[float, float]]] = {}
    first = 0
    levels = np.rint(100 * top_2).astype(int).tolist()
    for (row, level), same in groupby((index // MAP_AXIS.size, level) for index, level in enumerate(levels)):
        column, count = first % MAP_AXIS.size, len(list(same))
        left, right, bottom, top = _EDGES[[column, column + count, row, row + 1]]
        corners = [(left, bottom), (right, bottom), (right, top), (left, top), (np.nan, np.nan)]
        outlines.setdefault(level, []).extend(corners)
        first += count
    paths = {level: np.array(corners[:-1]) for level, corners in outlines.items()}
    return [shapes.area(path[:, 0], path[:, 1], "red", alpha=_shade(level)) for level, path in paths.items()]


def region_labels(top_2: np.ndarray) -> list[Shape]:
    """Each large region's accuracy, where it is farthest from other regions, the edges and the arrows."""
    places = (MAP_AXIS + 1j * MAP_AXIS[:, None]).ravel()
    room = np.minimum(_SPAN[1] - np.maximum(abs(places.real), abs(places.imag)), abs(places) - 1.5)
    levels, counts = np.unique(points := np.rint(100 * top_2), return_counts=True)
    drawn = []
    for level in levels[counts > len(points) / 8]:
        inside = points == level
        apart = abs(places[inside, None] - places[~inside]).min(axis=1, initial=np.inf)
        place = places[inside][np.minimum(apart, room[inside]).argmax()]
        drawn.append(shapes.label(place.real, place.imag, f"{level:.0f}%", color="ink", font_style="bold"))
    return drawn


def held_arrows(start: Arrows, moved: int) -> list[Shape]:
    drawn = []
    for label, name in enumerate(CLASS_NAMES):
        if label != moved:
            tip = np.array([start[label]])
            drawn.append(shapes.line([0, tip[0, 0]], [0, tip[0, 1]], "paper", width=5))
            shaft, head = shapes.arrows(np.zeros_like(tip), tip, name, head=10)
            x, y = start[label]
            words = shapes.label(x, y, name, color=f"{name}-text", halo="paper", dy=-16 * np.sign(y))
            drawn += [shaft | {"width": 2.5}, head | {"edge": "paper"}, words]
    return drawn


def scale() -> Drawing:
    marked = ((float(DEEPEST), f"≤{DEEPEST}%"), *ticks(range(DEEPEST + 10, 101, 10), "{}%"))
    axes = Axes((DEEPEST - 0.5, 100.5), (0, 1), marked, (), "final top-2 accuracy", "", (0, 18, 42, 18))
    steps = [shapes.box(at - 0.5, at + 0.5, 0, 1, "red", alpha=_shade(at)) for at in range(DEEPEST, 101)]
    return Drawing(axes, steps, f"The colour scale: deep red at {DEEPEST}% or less, fading out at 100%.")
