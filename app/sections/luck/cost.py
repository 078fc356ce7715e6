"""What does it cost? Top-1 against top-2 for every loss."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from app.figures import tradeoff
from app.figures.numbers import percent
from app.figures.plot import Drawing
from app.runtime.messages import Update
from app.sections.defaults import run_values
from app.sections.luck.progress import PROSE, waiting
from losses.catalog import CATALOG
from losses.experiments import Arrows, CircleProblem, Run, find_frontier
from losses.experiments.review import Ending, ending

_WHAT = "Top-1 against top-2 accuracy for every loss."


def _chart(run: Run, ends: list[Ending]) -> Update:
    ends = sorted(ends, key=lambda end: -end.top_2)
    sides = [
        "".join(side for side, loss in zip("ab", run.pair, strict=True) if loss == end.loss) for end in ends
    ]
    points = 100 * np.array([[end.top_2, end.top_1] for end in ends])
    axes, frontier = tradeoff.axes(ends[-1].top_2), find_frontier(run.problem)
    drawn = tradeoff.reachable(axes, frontier) + tradeoff.ceilings(axes, run.problem)
    # A and B come last, so that they lie on top.
    for end, picked in sorted(zip(ends, sides, strict=True), key=lambda entry: entry[1]):
        drawn += tradeoff.loss_mark(end.top_1, end.top_2, picked)
    runs: list[dict[str, Any]] = [
        {
            "at": point.tolist(),
            "words": f"{end.loss.label(run.k)}: top-2 {percent(end.top_2)}, top-1 {percent(end.top_1)}",
            # A loss that is neither A nor B opens as B.
            "openings": [run_values(run) | ({} if picked else {"b": end.loss.key})],
        }
        for end, picked, point in zip(ends, sides, points, strict=True)
    ]
    words = f"{_WHAT} {'. '.join(each['words'] for each in runs)}."
    drawing = Drawing(axes, drawn + tradeoff.numbers(axes, points), words, {"left": axes.x[0], "runs": runs})
    pair = [next(end for end in ends if end.loss == loss) for loss in run.pair]
    text = {
        "luck-cost-names": PROSE.loss_rows(run, ends, sides),
        "luck-cost-answer": PROSE.cost(run, pair, frontier, ends),
        "luck-cost-progress": f"Trained all {len(ends)} losses.",
    }
    return Update(figures={"luck-cost": drawing}, text=text)


def clear(luck_seeded_run: Run) -> Update:
    axes = tradeoff.axes()
    ceilings = tradeoff.ceilings(axes, luck_seeded_run.problem)
    drawing = Drawing(axes, ceilings, f"{_WHAT} Still training.", {"left": axes.x[0]})
    return Update(figures={"luck-cost": drawing}, text=waiting("cost", "names"))


def sweep(luck_seeded_run: Run) -> Iterator[Update]:
    ends = []
    for loss in CATALOG.values():
        ends.append(ending(luck_seeded_run, loss))
        yield Update(text={"luck-cost-progress": f"Training: {len(ends)} of {len(CATALOG)} losses…"})
    yield _chart(luck_seeded_run, ends)


def caution(luck_seeded_run: Run) -> Iterator[Update]:
    ends = [ending(luck_seeded_run, loss) for loss in luck_seeded_run.pair]
    yield Update(text={"luck-caution": PROSE.caution(ends)})


def own_arrows(problem: CircleProblem, arrows: Arrows) -> Update:
    arcs = problem.arcs(arrows)
    return Update(data={"ownArrows": [100 * problem.accuracy_of(arcs, k) for k in (1, 2)]})
