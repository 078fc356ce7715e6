"""What does it cost? Top-1 against top-2 for every loss."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from app.figures import tradeoff
from app.figures.numbers import percent
from app.figures.plot import Drawing
from app.runtime.messages import Update
from app.sections.luck.progress import PROSE, waiting
from app.sections.training import outcome
from losses.catalog import CATALOG
from losses.experiments import Arrows, Run, every_loss, find_frontier
from losses.experiments.circle_problem import PAPER_PROBLEM

_WHAT = "Top-1 against top-2 accuracy for every loss."


def _chart(run: Run, results: list[dict[str, Any]]) -> Update:
    axes = tradeoff.axes(min(result["top_2"] for result in results))
    drawn = tradeoff.reachable(axes, find_frontier()) + tradeoff.ceilings(axes, PAPER_PROBLEM)
    heights = tradeoff.name_heights(np.array([result["top_1"] for result in results]))
    placed = [
        result | {"height": height / axes.y[1]} for result, height in zip(results, heights, strict=True)
    ]
    # A and B come last, so that they lie on top.
    for result, height in sorted(zip(results, heights, strict=True), key=lambda entry: entry[0]["sides"]):
        drawn += tradeoff.loss_mark(result["top_1"], result["top_2"], height, result["sides"])
    words = " ".join(
        f"{result['name']}: top-1 {percent(result['top_1'])}, top-2 {percent(result['top_2'])}."
        for result in results
    )
    a, b = (next(result for result in results if side in result["sides"]) for side in "ab")
    text = {
        "luck-cost-names": PROSE.loss_names(placed),
        "luck-cost-answer": PROSE.cost(a, b, find_frontier(), results),
        "luck-cost-progress": f"Trained all {len(results)} losses.",
    }
    return Update(
        figures={"luck-cost": Drawing(axes, drawn, f"{_WHAT} {words}", {"left": axes.x[0]})}, text=text
    )


def clear(luck_seeded_run: Run) -> Update:
    axes = tradeoff.axes()
    drawing = Drawing(
        axes, tradeoff.ceilings(axes, PAPER_PROBLEM), f"{_WHAT} Still training.", {"left": axes.x[0]}
    )
    return Update(figures={"luck-cost": drawing}, text=waiting("cost", "names"))


def sweep(luck_seeded_run: Run) -> Iterator[Update]:
    run, results = luck_seeded_run, []
    for loss, weights in every_loss(run.k, run.start, run.settings):
        sides = "".join(side for side, picked in zip("ab", run.pair, strict=True) if picked == loss)
        results.append(outcome(run, loss, weights) | {"sides": sides})
        yield Update(text={"luck-cost-progress": f"Training: {len(results)} of {len(CATALOG)} losses…"})
    yield _chart(run, results)


def own_arrows(arrows: Arrows) -> Update:
    arcs = PAPER_PROBLEM.arcs(arrows)
    return Update(data={"ownArrows": [100 * PAPER_PROBLEM.accuracy_of(arcs, k) for k in (1, 2)]})
