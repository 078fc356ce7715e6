"""The trade between top-1 and top-2 accuracy that three arrows can reach, found by search."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from losses.experiments.circle_problem import PAPER_PROBLEM, CircleProblem, uniforms
from losses.experiments.settings import LINK_DECIMALS

_FIRST_DRAW = 10_000
_ROUNDS = 60
_CHILDREN = 1000  # per round
_RESOLUTION = 0.002  # of top-1 accuracy, between the points that are kept


class Frontier(NamedTuple):
    """Arrows that no others tried beat on both accuracies, from the best top-2 to the best top-1."""

    weights: np.ndarray  # (N, 3, 2)
    top_1: np.ndarray  # (N,), rising
    top_2: np.ndarray  # (N,), falling


def _unbeaten(problem: CircleProblem, weights: np.ndarray) -> Frontier:
    # Shifting or scaling all three arrows changes no ranking.
    weights = weights - weights.mean(axis=1, keepdims=True)
    weights = (2 * weights / abs(weights).max(axis=(1, 2), keepdims=True)).round(LINK_DECIMALS)
    arcs = problem.arcs(weights)
    # Rounded, so that float noise on a plateau of one accuracy does not count as a gain.
    top_1, top_2 = (problem.accuracy_of(arcs, k).round(9) for k in (1, 2))
    order = np.lexsort((-top_1, -top_2))
    _, records = np.unique(np.maximum.accumulate(top_1[order]), return_index=True)
    rising = order[records]
    _, thinned = np.unique(top_1[rising] // _RESOLUTION, return_index=True)
    kept = rising[np.union1d(thinned, [len(rising) - 1])]
    return Frontier(weights[kept], top_1[kept], top_2[kept])


@lru_cache(maxsize=32)
def find_frontier(problem: CircleProblem = PAPER_PROBLEM) -> Frontier:
    """Draw random arrows, then nudge the unbeaten ones again and again. The search is seeded."""
    front = _unbeaten(problem, uniforms(0, (_FIRST_DRAW, 3, 2)))
    for seed, reach in enumerate(np.geomspace(1, 0.002, _ROUNDS), start=1):
        nudges = reach * (2 * uniforms(seed, (_CHILDREN, 3, 2)) - 1)
        # The two ends are the figures that get quoted, so a tenth of the children go to each.
        parents = np.linspace(-0.125, 1.125, _CHILDREN).clip(0, 1) * (len(front.weights) - 1)
        children = front.weights[parents.round().astype(int)] + nudges
        front = _unbeaten(problem, np.concatenate([front.weights, children]))
    for column in front:
        column.flags.writeable = False  # the cache shares them
    return front
