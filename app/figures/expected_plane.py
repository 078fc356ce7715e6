"""An expected loss over the plane of two gaps. It changes all through a drag, so it is drawn lightly."""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np
from contourpy import contour_generator

from app.figures import plane, shapes
from app.figures.classes import BLUE, CLASS_NAMES, GREEN, ORANGE
from app.figures.mix_triangle import outlines
from app.figures.numbers import number
from app.figures.plot import Axes, Drawing, ticks
from app.figures.shapes import Shape
from losses.experiments.best_scores import UNDEFINED, Best, ExpectedLoss

REACH = 4
SPAN = (-REACH, REACH)
TICKS = ticks(range(-REACH, REACH + 1, 2))
AXES = Axes(SPAN, SPAN, TICKS, TICKS, "blue − orange", "green − orange", plane.MARGINS)
STEPS = np.linspace(*SPAN, 16 * REACH + 1)  # eighths, so that the hinges' corners are on the grid
GRID = tuple(np.meshgrid(STEPS, STEPS))
# Heights above the lowest on the plane, for a loss of about softmax's size.
FLOOR, RISES = 0.02, np.array([0.15, 0.5, 1, 2, 3])
USUAL_RANGE = 8  # of softmax over the plane
LEAST_TURN = 0.12  # radians: a contour keeps a point each time that it has turned this far
AS_COMPLEX, PEN_UP = np.array([1, 1j]), np.array([complex(np.nan, np.nan)])
# Where each class is last, and where it says so.
LAST = REACH * np.array(
    [
        [[0, 0], [0, 1], [-1, 1], [-1, -1]],
        [[0, 0], [1, 0], [1, 1], [0, 1]],
        [[0, 0], [-1, -1], [1, -1], [1, 0]],
    ]
)
CORNERS = ((-1, 1, "left"), (1, 1, "right"), (1, -1, "right"))


def ground(description: str) -> Drawing:
    """What no mix changes: the lines along which two scores tie, and who is last between them."""
    ties = shapes.line([*SPAN, np.nan, 0, 0, np.nan, *SPAN], [0, 0, np.nan, *SPAN, np.nan, *SPAN], "rule")
    drawn = [ties]
    for name, (x, y, align) in zip(CLASS_NAMES, CORNERS, strict=True):
        style = {"color": f"{name}-text", "align": align, "dx": -4 * x, "dy": 10 * y, "font_size": "11px"}
        drawn.append(shapes.label(REACH * x, REACH * y, f"{name} last", **style))
    return Drawing(AXES, drawn, description)


def gaps_of(scores: np.ndarray) -> np.ndarray:
    return scores[..., [BLUE, GREEN]] - scores[..., [ORANGE]]


def is_on_plane(scores: np.ndarray) -> np.ndarray:
    return np.abs(gaps_of(scores)).max(axis=-1) <= REACH


def marked_scores(best: Best) -> np.ndarray | None:
    """The lowest point that is shown: one on the plane, if there is one."""
    return None if best.is_still_falling else best.scores[is_on_plane(best.scores).argmax()]


def held_score(expected: ExpectedLoss, scores: np.ndarray | None) -> tuple[int, float]:
    """Two gaps leave one score to choose: whose, and its value. The plane passes through `scores`."""
    if scores is None or not expected.depends_on_level:
        return ORANGE, 0.0
    return int(scores.argmax()), float(scores.max())


def surface(expected: ExpectedLoss, mix: np.ndarray, scores: np.ndarray | None) -> list[Shape]:
    """The wrong rankings, the contours, and the lowest point, which is at `scores`."""
    losses, unit = _class_losses(expected, *held_score(expected, scores))
    values = np.einsum("c,cyx->yx", mix, losses)
    wrong = [region for region, share in zip(_last_regions(), mix, strict=True) if share > mix.min()]
    if scores is None:
        return [*wrong, *_contours(values, unit, 0j)]
    marker = _lowest_point(scores)
    return [*wrong, *_contours(values, unit, complex(marker[0]["x"][0], marker[0]["y"][0])), *marker]


@cache
def _last_regions() -> list[Shape]:
    return [shapes.area(region[:, 0], region[:, 1], "red", alpha=0.07) for region in LAST]


@lru_cache(maxsize=64)
def _class_losses(expected: ExpectedLoss, held: int, level: float) -> tuple[np.ndarray, float]:
    """Over the grid, with one class's score held at a level; and their size, as a power of ten."""
    scores = np.insert(np.stack(GRID, axis=-1), ORANGE, 0, axis=-1)
    losses = expected.class_losses(scores - scores[..., [held]] + level)
    defined = losses[losses < UNDEFINED]
    spread = np.ptp(defined) if defined.size else 0
    return losses, float(10 ** np.trunc(np.log10(spread / USUAL_RANGE))) if spread else 1.0


def _contours(values: np.ndarray, unit: float, start: complex) -> list[Shape]:
    lowest = values.min()
    generator = contour_generator(
        GRID[0], GRID[1], values, line_type="ChunkCombinedNan", fill_type="OuterOffset"
    )
    floors = [
        _thinned(floor @ AS_COMPLEX) for floor in outlines(generator.filled(-np.inf, lowest + unit * FLOOR))
    ]
    drawn = [shapes.area(floor.real, floor.imag, "ink", alpha=0.16) for floor in floors]
    paths = [PEN_UP]
    # Labels stand along the line from `start` through the middle, where there is most room.
    last_label = start
    for level in lowest + unit * RISES:
        points: Any = generator.lines(level)[0][0]
        if points is None:
            continue
        paths += (path := points @ AS_COMPLEX), PEN_UP
        bearings = np.abs(np.angle((path - start) * (-start.conjugate() or 1 + 0.4j)))
        spot = path[np.fmin(bearings, np.pi).argmin()]
        is_clear = abs((spot - last_label).real) > 1.3 or abs((spot - last_label).imag) > 0.8
        if is_clear and max(abs(spot.real), abs(spot.imag)) < REACH - 0.6:
            words = number(level, max(0, 2 - round(math.log10(unit))))
            drawn.append(shapes.label(spot.real, spot.imag, words, font_size="11px", halo="paper"))
            last_label = spot
    lines = _thinned(np.concatenate(paths))
    return [*drawn, shapes.line(lines.real, lines.imag, "muted", alpha=0.75)]


def _thinned(path: np.ndarray) -> np.ndarray:
    """The few points, as complex numbers, that a path needs to look the same. NaN parts its pieces."""
    path = np.concatenate([path[:1], path[1:][~(np.abs(path[1:] - path[:-1]) < 1e-9)]])
    moves = path[1:] - path[:-1]
    turns = np.fmin(np.abs(np.angle(moves[1:] * moves[:-1].conj())), np.pi)  # a gap counts as a sharp turn
    is_kept = np.ones(len(path), bool)
    is_kept[1:-1] = np.diff(turns.cumsum() // LEAST_TURN, prepend=0) > 0
    return path[is_kept]


def _lowest_point(scores: np.ndarray) -> list[Shape]:
    if is_on_plane(scores):
        x, y = gaps_of(scores)
        return [shapes.marks(x, y, "ink", size=11, edge="paper")]
    # The same ranking with its wide leads cut short, until it fits on the plane.
    order = np.argsort(scores)
    leads = np.minimum(np.diff(scores[order]), np.linspace(2 * REACH, 0, 65)[:, None])
    way = gaps_of(np.cumsum(np.insert(leads, 0, 0, axis=1), axis=1)[:, order.argsort()])
    tip = way[(np.abs(way).max(axis=1) < REACH - 0.2).argmax()]
    onward = gaps_of(scores) - tip
    tail = tip - 1.2 * onward / np.linalg.norm(onward)
    shaft, head = shapes.arrows(tail[None], tip[None], "ink", head=12)
    return [shaft | {"width": 2.5}, head | {"angle": float(head["angle"][0])}]
