"""One example as a point in the plane of its two gaps."""

from functools import cache

import numpy as np

from app.figures import plane, shapes
from app.figures.numbers import number
from app.figures.plot import Axes, Drawing, ticks
from app.runtime.messages import Update
from app.sections.section import Section
from app.state.essay import GAP_LIMIT
from losses.catalog import Loss
from losses.experiments import descend, descent_direction, push_at

DESCRIBED = ("softmax_cross_entropy", "truncated_top_k_entropy")  # by the prose itself
LET_GO = 0.05  # total push
STEP_SIZE = 0.07
LEVELS = (0.5, 1, 2, 3, 4, 5)
LONGEST_MOVE = np.sqrt(5)  # the whole push on one rival
SPAN = (-GAP_LIMIT, GAP_LIMIT)
TICKS = ticks(range(-GAP_LIMIT, GAP_LIMIT + 1, 2))
AXES = Axes(SPAN, SPAN, TICKS, TICKS, "blue − orange", "green − orange", plane.MARGINS)

section = Section("one-example", facts=lambda: {"let_go": LET_GO}, compiles_for=("pair", "k"))


@cache
def landscape(loss: Loss, k: int) -> Drawing:
    values, push = push_at(loss, k, plane.grid(AXES))
    _, field_push = push_at(loss, k, plane.field_points(AXES))
    low, high = SPAN
    drawn = [
        shapes.box(0, high, 0, high, "red", alpha=0.09),
        *plane.region(AXES, push.sum(axis=1), LET_GO, "ink", alpha=0.09),
        shapes.line([low, high, np.nan, 0, 0], [0, 0, np.nan, low, high], "rule"),
        *plane.field(AXES, descent_direction(field_push), LONGEST_MOVE),
        *plane.contours(AXES, values, LEVELS, ruler=np.array([[0, 0.5], [1, 1.5]])),
        shapes.label(
            0.2, high - 0.45, "top-2 error", color="red", halo="paper", align="left", font_style="bold"
        ),
        shapes.label(low + 0.2, low + 0.45, "let go", color="ink", align="left", font_style="bold"),
    ]
    share = np.mean(push.sum(axis=1) < LET_GO)
    return Drawing(AXES, drawn, f"Contours of {loss.label(k)}. It has let go on {share:.0%} of the plane.")


@section.view(keep=8)
def planes(pair: tuple[Loss, Loss], k: int) -> Update:
    others = [loss for loss in dict.fromkeys(pair) if loss.key not in DESCRIBED]
    return Update(
        figures={f"plane-{side}": landscape(loss, k) for side, loss in zip("ab", pair, strict=True)},
        text={"planes-aside": section.prose.aside(others, k)},
    )


@section.view()
def paths(pair: tuple[Loss, Loss], k: int, gaps: tuple[float, float]) -> Update:
    traces = {}
    text: dict[str, str] = {}
    for side, loss in zip("ab", pair, strict=True):
        path = descend(loss, k, gaps, STEP_SIZE)
        traces[side] = {
            "path": path.gaps,
            "moves": descent_direction(path.push),
            "push": path.push,
            "loss": path.values,
            "rank": path.rank,
            "strongest": 1,
        }
        ending = ", ".join(number(gap) for gap in path.gaps[-1])
        still_pushing = path.push[-1].sum() >= LET_GO
        text[f"ending-{side}"] = section.prose.ending(
            len(path.gaps) - 1, ending, path.rank[-1], still_pushing
        )
    return Update(text=text, data={"descent": traces})
