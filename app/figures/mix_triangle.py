"""Every mix of three labels as a point in a triangle, whose corners are the pure ones."""

import numpy as np
from contourpy import contour_generator

from app.figures import shapes
from app.figures.classes import CLASS_MARKERS, CLASS_NAMES
from app.figures.plot import Axes, Drawing
from app.figures.shapes import Shape

CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])
AXES = Axes((-0.14, 1.14), (-0.22, 1.06))
NAME_PLACES: tuple[dict[str, object], ...] = (
    {"align": "left", "dx": -8, "dy": 15},
    {"align": "right", "dx": 8, "dy": 15},
    {"dy": -15},
)


def triangle(unsettled: np.ndarray | None, description: str) -> Drawing:
    """Shaded where `unsettled_mixes` says, once that is known."""
    middles = (CORNERS.sum(axis=0) - CORNERS) / 2
    drawn = [
        *([] if unsettled is None else _shading(unsettled)),
        # Across these lines, two classes swap places in the mix.
        *(shapes.line([x, to_x], [y, to_y], "rule") for x, y, to_x, to_y in np.hstack([CORNERS, middles])),
        shapes.line(CORNERS[[0, 1, 2, 0], 0], CORNERS[[0, 1, 2, 0], 1], "muted"),
    ]
    for (x, y), name, marker, place in zip(CORNERS, CLASS_NAMES, CLASS_MARKERS, NAME_PLACES, strict=True):
        drawn.append(shapes.marks(x, y, name, marker=marker, size=9))
        drawn.append(shapes.label(x, y, f"all {name}", color=f"{name}-text", **place))
    return Drawing(AXES, drawn, description, {"corners": CORNERS.tolist()})


def _shading(unsettled: np.ndarray) -> list[Shape]:
    blue, orange = np.indices(unsettled.shape)
    steps = len(unsettled) - 1
    shares = np.stack([blue, orange, steps - blue - orange], axis=-1) / steps
    heights = np.ma.array(unsettled, float, mask=shares[..., 2] < 0)
    x, y = np.moveaxis(shares @ CORNERS, -1, 0)
    patches = outlines(contour_generator(x, y, heights, fill_type="OuterOffset").filled(0.5, 2))
    return [shapes.area(patch[:, 0], patch[:, 1], "red", alpha=0.25) for patch in patches]


def outlines(filled: tuple) -> list[np.ndarray]:
    """One path for each patch of contourpy's "OuterOffset". It goes out to each hole, round it and back."""
    return [
        np.insert(points, ends[2:].astype(int), points[0], axis=0)
        for points, ends in zip(*filled, strict=True)
    ]
