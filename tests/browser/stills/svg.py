"""Shapes as inline SVG, which stands in a plot's place until Bokeh draws it.

As in the plot, positions stretch with the slot while widths, markers and letters keep their size, and
colours are the theme's. So one still serves every window and both themes.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from markupsafe import escape

from app.figures.plot import LAYERS, Axes
from app.figures.shapes import Shape

GRID = 1500  # paths are rounded to this many steps across the plot
DIGIT_WIDTH = 6.3  # pixels, in a tick's label
DASHES = {"solid": "", "dotted": "2 1", "dashed": "6"}
ANCHORS = {"left": "start", "center": "middle", "right": "end"}
# At a radius of 1, in the sizes of Bokeh's own. A corner is x + iy, with y downwards.
POLYGONS = {
    "square": np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]),
    "triangle": -2j / np.sqrt(3) * np.exp(2j * np.pi * np.arange(3) / 3),
    "diamond": np.array([-1j, 2 / 3, 1j, -2 / 3]),
    "star": -1j * np.resize([1, 0.4], 10) * np.exp(2j * np.pi * np.arange(10) / 10),
}


def _paint(name: str) -> str:
    return "none" if name == "none" else f"var(--{name})"


def _short(number: float, decimals: int = 1) -> str:
    return f"{round(number, decimals) + 0.0:g}"


def _path(x: np.ndarray, y: np.ndarray) -> str:
    """In whole relative steps, which compress well. NaN lifts the pen."""
    points = np.rint(GRID * np.column_stack([x, y]))
    pieces = []
    for piece in np.split(points, np.flatnonzero(np.isnan(points).any(axis=1))):
        whole = piece[~np.isnan(piece).any(axis=1)].astype(int)
        if len(whole) > 1:
            steps = np.diff(whole, axis=0).ravel().tolist()
            pieces.append(f"M{whole[0, 0]} {whole[0, 1]}l{' '.join(map(str, steps))}".replace(" -", "-"))
    return "".join(pieces)


def _area(shape: Shape) -> str:
    style = f"fill:{_paint(shape['color'])};opacity:{shape['alpha']:.2g}"
    return f'<path style="{style}" d="{_path(shape["x"], shape["y"])}"/>'


def _line(shape: Shape) -> str:
    dash = shape["dash"]
    lengths = DASHES.get(dash, dash) if isinstance(dash, str) else " ".join(map(str, dash))
    style = (
        f"stroke:{_paint(shape['color'])};stroke-width:{_short(shape['width'])};opacity:{shape['alpha']:.2g}"
    )
    style += f";stroke-dasharray:{lengths}" if lengths else ""
    return f'<path style="{style}" d="{_path(shape["x"], shape["y"])}"/>'


def _marker(name: str, x: float, y: float, radius: float, angle: float) -> str:
    if name == "circle":
        return f'<circle cx="{100 * x:.1f}%" cy="{100 * y:.1f}%" r="{_short(radius)}"/>'
    corners = radius * POLYGONS[name] * np.exp(-1j * angle)
    outline = " ".join(f"{_short(corner.real)} {_short(corner.imag)}" for corner in corners.tolist())
    return f'<path style="translate:{100 * x:.1f}% {100 * y:.1f}%" d="M{outline}z"/>'


def _marks(shape: Shape) -> str:
    columns = np.broadcast_arrays(shape["x"], shape["y"], np.divide(shape["size"], 2), shape["angle"])
    markers = "".join(_marker(shape["marker"], *point) for point in np.column_stack(columns).tolist())
    style = f"fill:{_paint(shape['color'])};fill-opacity:{shape['alpha']:.2g};stroke:{_paint(shape['edge'])}"
    return f'<g style="{style}">{markers}</g>'


def _label(shape: Shape) -> str:
    style = (
        f"fill:{_paint(shape['color'])};stroke:{_paint(shape['halo'])};text-anchor:{ANCHORS[shape['align']]}"
    )
    style += f";font:{shape['font_style']} {shape['font_size']} var(--sans)"
    place = f'x="{shape["x"][0]:.2%}" y="{shape["y"][0]:.2%}"'
    place += f' dx="{_short(shape["dx"])}" dy="{_short(shape["dy"])}"'
    return f'<text {place} style="{style}">{escape(shape["text"])}</text>'


ELEMENTS = {"area": _area, "line": _line, "mark": _marks, "label": _label}


def _shares(axes: Axes, x: Any, y: Any) -> tuple[np.ndarray, ...]:
    """From the left and from the top, as shares of the plot's size."""
    across, down = (np.asarray(x, float) - axes.x[0]) / np.diff(axes.x), axes.y[1] - np.asarray(y, float)
    return np.broadcast_arrays(across, down / np.diff(axes.y))


def _layer(axes: Axes, shapes: Iterable[Shape]) -> str:
    drawn: dict[str, list[str]] = {kind: [] for kind in LAYERS}
    for shape in shapes:
        defaults = {style: default for style, (_, default) in LAYERS[shape["kind"]][2].items()}
        x, y = _shares(axes, shape["x"], shape["y"])
        drawn[shape["kind"]].append(ELEMENTS[shape["kind"]](defaults | shape | {"x": x, "y": y}))
    paths, rest = "".join(drawn["area"] + drawn["line"]), "".join(drawn["mark"] + drawn["label"])
    return f'<svg class="paths" viewBox="0 0 {GRID} {GRID}" preserveAspectRatio="none">{paths}</svg>{rest}'


def _axes(axes: Axes) -> Iterator[str]:
    if axes.x_ticks:
        yield '<line x2="100%" y1="100%" y2="100%"/>'
        for position, words in axes.x_ticks:
            at = f"{_shares(axes, position, 0)[0].item():.2%}"
            yield f'<path style="translate:{at} 100%" d="M0 0v3"/>'
            yield f'<text x="{at}" y="100%" dy="12" text-anchor="middle">{escape(words)}</text>'
        yield f'<text class="label" x="50%" y="100%" dy="28">{escape(axes.x_label)}</text>'
    if axes.y_ticks:
        yield '<line y2="100%"/>'
        for position, words in axes.y_ticks:
            at = f"{_shares(axes, 0, position)[1].item():.2%}"
            yield f'<path style="translate:0 {at}" d="M0 0h-3"/>'
            yield f'<text x="-6" y="{at}" text-anchor="end">{escape(words)}</text>'
        beside = 16 + DIGIT_WIDTH * max(len(words) for _, words in axes.y_ticks)
        style = f"translate:-{beside:.0f}px 50%;rotate:-90deg"
        yield f'<text class="label" style="{style}">{escape(axes.y_label)}</text>'


def still(axes: Axes, standing: list[Shape], moving: list[Shape]) -> str:
    """The server's shapes, and a script's over them. Its styles are in assets/styles/4-figures.css."""
    shapes = "".join(_layer(axes, layer) for layer in (standing, moving) if layer)
    padding = " ".join(f"{pixels}px" for pixels in axes.margins)
    ticks = "".join(_axes(axes))
    return (
        f'<svg class="still" aria-hidden="true" {"data-moving " if moving else ""}style="padding:{padding}">'
        f'<svg>{shapes}</svg><g class="axes">{ticks}</g></svg>\n'
    )
