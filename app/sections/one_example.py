"""One example as a point in the plane of its two gaps."""

from functools import cache
from typing import NamedTuple

import numpy as np

from app.figures import plane, shapes
from app.figures.numbers import number
from app.figures.plot import Axes, Drawing, ticks
from app.runtime.messages import Update
from app.sections.section import Section
from app.state.essay import GAP_LIMIT
from losses.catalog import Loss
from losses.experiments import descend, slopes_at

LET_GO = 0.05  # total push
STEP_SIZE = 0.07
LEVELS = (0.5, 1, 2, 3, 4, 5)
LONGEST_MOVE = np.sqrt(5)  # the whole push on one rival
SPAN = (-GAP_LIMIT, GAP_LIMIT)
TICKS = ticks(range(-GAP_LIMIT, GAP_LIMIT + 1, 2))
AXES = Axes(SPAN, SPAN, TICKS, TICKS, "blue − orange", "green − orange", plane.MARGINS)

section = Section("one-example", facts=lambda: {"let_go": LET_GO}, compiles_for=("pair", "k"))


class Landscape(NamedTuple):
    drawing: Drawing
    # The shares of two parts of the plane on which the loss has not let go.
    pushes_second: float
    pushes_last: float


@cache
def landscape(loss: Loss, k: int) -> Landscape:
    gaps = plane.grid(AXES)
    grid, field = slopes_at(loss, k, gaps), slopes_at(loss, k, plane.field_points(AXES))
    push = abs(grid.push).sum(axis=1)
    low, high = SPAN
    longest = max(LONGEST_MOVE, np.linalg.norm(np.nan_to_num(field.moves), axis=1).max())
    words = {"align": "left", "font_style": "bold"}
    drawn = [
        shapes.box(0, high, 0, high, "red", alpha=0.09),
        *plane.region(AXES, push, LET_GO, "ink", alpha=0.09),
        shapes.line([low, high, np.nan, 0, 0], [0, 0, np.nan, low, high], "rule"),
        *plane.field(AXES, field.moves, longest),
        *plane.contours(AXES, grid.values, LEVELS, ruler=np.array([[0, 0.5], [1, 1.5]])),
        shapes.label(0.2, high - 0.45, "top-2 error", color="red", halo="paper", **words),
    ]
    if (push[(gaps < low + 1).all(axis=1)] < LET_GO).all():
        drawn.append(shapes.label(low + 0.2, low + 0.45, "let go", color="ink", **words))
    description = f"Contours of {loss.label(k)}. It has let go on {np.mean(push < LET_GO):.0%} of the plane."
    ahead = np.sign(gaps).sum(axis=1)  # 0 where one rival is ahead and one behind, 2 where both are ahead
    second, last = (np.mean(push[(ahead == count) & gaps.all(axis=1)] >= LET_GO) for count in (0, 2))
    return Landscape(Drawing(AXES, drawn, description), float(second), float(last))


@section.view(keep=8)
def planes(pair: tuple[Loss, Loss], k: int) -> Update:
    landscapes = [landscape(loss, k) for loss in pair]
    return Update(
        figures={f"plane-{side}": each.drawing for side, each in zip("ab", landscapes, strict=True)},
        text={"planes-finding": section.prose.finding(pair, k, landscapes)},
    )


@section.view()
def paths(pair: tuple[Loss, Loss], k: int, gaps: tuple[float, float]) -> Update:
    traces, text = {}, {}
    for side, loss in zip("ab", pair, strict=True):
        path = descend(loss, k, gaps, STEP_SIZE)
        # A path waits at the plane's edge, so that the dot stays in sight.
        inside = (abs(path.gaps) <= GAP_LIMIT).all(axis=1)
        last = len(inside) - 1 if inside.all() else int(inside.argmin()) - 1
        steps = slice(None) if last == len(inside) - 1 else np.minimum(np.arange(len(inside)), last)
        columns = {
            "path": path.gaps,
            "moves": path.moves,
            "push": path.push,
            "loss": path.values,
            "rank": path.rank,
        }
        traces[side] = {name: column[steps] for name, column in columns.items()} | {"strongest": 1}
        text[f"ending-{side}"] = section.prose.ending(
            last,
            ", ".join(map(number, path.gaps[last])),
            path.rank[last],
            still_pushing=abs(path.push[last]).sum() >= LET_GO,
            at_the_edge=not inside.all(),
        )
    return Update(text=text, data={"descent": traces})
