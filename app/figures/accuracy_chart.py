"""Axes and ceilings for accuracy by step. The training section's script draws the curves."""

import numpy as np

from app.figures import shapes
from app.figures.numbers import percent
from app.figures.plot import Axes, Drawing, ticks
from app.figures.timeline import Timeline
from losses.experiments import CircleProblem

TOP = 110  # percent, with room for labels over the curves


def accuracy_chart(problem: CircleProblem, timeline: Timeline) -> Drawing:
    """The horizontal axis is playback time, from 0 to 1, so it is marked with the steps shown then."""
    steps = timeline.steps
    main_phase = timeline.last_step - timeline.phase_steps + np.arange(3) * timeline.phase_steps // 2
    marked = np.unique(np.r_[0, main_phase])
    times = np.interp(marked, steps, np.linspace(0, 1, len(steps)))
    axes = Axes(
        x=(0, 1.27),
        y=(0, TOP),
        x_ticks=tuple(zip(times.tolist(), map(str, marked), strict=True)),
        y_ticks=ticks(range(0, 101, 25), "{}%"),
        x_label="step",
        margins=(2, 2, 38, 44),
    )
    drawn = []
    if timeline.warm:
        drawn.append(shapes.box(0, times[1], 0, TOP, "ink", alpha=0.06))
        drawn.append(shapes.label(0, TOP - 5, "warm start", align="left", dx=3, font_size="11px"))
    for k in (1, 2):
        best = problem.ceiling(k)
        drawn.append(shapes.line([0, 1], 100 * best, "muted", dash="dotted"))
        words = f"top-{k} ceiling"
        drawn.append(shapes.label(1, 100 * best, words, align="right", dx=-4, dy=-7, font_size="11px"))
    ceilings = " and ".join(f"{percent(problem.ceiling(k), 0)} for top-{k}" for k in (1, 2))
    return Drawing(axes, drawn, f"A chart of test accuracy by step. The ceilings are {ceilings}.")
