"""Every mix of three labels as a point in a triangle, whose corners are the pure ones."""

import numpy as np
from contourpy import contour_generator

from app.figures import shapes
from app.figures.classes import CLASS_MARKERS, CLASS_NAMES
from app.figures.plot import Axes, Drawing
from app.figures.shapes import Shape

CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])
AXES = Axes((-0.14, 1.14), (-0.22, 1.06))


def triangle(unsettled: np.ndarray | None, description: str) -> Drawing:
    """Shaded where `unsettled_mixes` says, once that is known."""
    middles = (CORNERS.sum(axis=0) - CORNERS) / 2
    drawn = [
        *([] if unsettled is None else _shading(unsettled)),
        # Across these lines, two classes swap places in the mix.
        *(shapes.line(*np.transpose(ends), "rule") for ends in zip(CORNERS, middles, strict=True)),
        shapes.line(*CORNERS[[0, 1, 2, 0]].T, "muted"),
    ]
    places = ({"align": "left", "dx": -8, "dy": 15}, {"align": "right", "dx": 8, "dy": 15}, {"dy": -15})
    for (x, y), name, marker, place in zip(CORNERS, CLASS_NAMES, CLASS_MARKERS, places, strict=True):
        drawn.append(shapes.marks(x, y, name, marker=marker, size=9))
        drawn.append(shapes.label(x, y, f"all {name}", color=f"{name}-text", **place))
    return Drawing(AXES, drawn, description, {"corners": CORNERS.tolist()})


def _shading(unsettled: np.ndarray) -> list[Shape]:
    blue, orange = np.indices(unsettled.shape)
    steps = len(unsettled) - 1
    shares = np.stack([blue, orange, steps - blue - orange], axis=-1) / steps
    heights = np.ma.array(unsettled, float, mask=shares[..., 2] < 0)
    generator = contour_generator(*np.moveaxis(shares @ CORNERS, -1, 0), heights, fill_type="OuterOffset")
    return [shapes.area(*outline.T, "red", alpha=0.22) for outline in outlines(generator.filled(0.5, 2))]


def outlines(filled: tuple) -> list[np.ndarray]:
    """One path for each patch of contourpy's "OuterOffset". It visits each hole and comes back the same way."""
    return [np.insert(points, ends[2:].astype(int), points[0], axis=0) for points, ends in zip(*filled, strict=True)]
