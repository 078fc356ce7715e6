"""A loss over two coordinates: contours, shaded regions and a field of descent arrows."""

from collections.abc import Sequence

import numpy as np
from contourpy import contour_generator

from app.figures import shapes
from app.figures.plot import Axes
from app.figures.shapes import Shape

MARGINS = (6, 6, 42, 42)  # as wide as high, so that a square figure has a square plane
GRID_SIZE = 97
FIELD_SIZE = 12


def grid(axes: Axes) -> np.ndarray:
    """The points at which `contours` and `region` want their values, (n, 2)."""
    return _points(np.linspace(*axes.x, GRID_SIZE), np.linspace(*axes.y, GRID_SIZE))


def field_points(axes: Axes) -> np.ndarray:
    """The tails of the field's arrows, (n, 2)."""
    x, y = (np.linspace(*side, 2 * FIELD_SIZE + 1)[1::2] for side in (axes.x, axes.y))
    return _points(x, y)


def _points(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def _surface(axes: Axes, values: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(column.reshape(GRID_SIZE, GRID_SIZE) for column in (*grid(axes).T, values))


def region(axes: Axes, values: np.ndarray, below: float, color: str, alpha: float) -> list[Shape]:
    """Shade where the values are under a level."""
    outlines = contour_generator(*_surface(axes, values), fill_type="OuterOffset").filled(-np.inf, below)[0]
    return [shapes.area(path[:, 0], path[:, 1], color, alpha=alpha) for path in map(np.asarray, outlines)]


def contours(axes: Axes, values: np.ndarray, levels: Sequence[float], ruler: np.ndarray) -> list[Shape]:
    """Contour lines, labelled where they pass the line through the two points of `ruler`."""
    generator = contour_generator(*_surface(axes, values), line_type="Separate")
    dx, dy = ruler[1] - ruler[0]
    drawn = []
    for level in levels:
        for path in map(np.asarray, generator.lines(level)):
            x, y = path[np.abs((path - ruler[0]) @ (dy, -dx)).argmin()]
            drawn.append(shapes.line(path[:, 0], path[:, 1], "muted", alpha=0.75))
            if axes.x[0] < x < axes.x[1] and axes.y[0] < y < axes.y[1]:
                drawn.append(shapes.label(x, y, f"{level:g}", font_size="11px", halo="paper"))
    return drawn


def field(axes: Axes, moves: np.ndarray, longest: float) -> list[Shape]:
    """Arrows from `field_points` along `moves`. One of length `longest` nearly spans its cell."""
    scaled = moves * (0.7 * (axes.x[1] - axes.x[0]) / FIELD_SIZE / longest)
    visible = np.linalg.norm(moves, axis=1) > 0.04 * longest
    tails = (field_points(axes) - scaled / 2)[visible]
    return shapes.arrows(tails, tails + scaled[visible], "faint", head=4.5)
