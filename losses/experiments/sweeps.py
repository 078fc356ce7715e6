"""Sweeps over samples, starts and losses. Each yields batches: to cancel one, stop asking for more."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from losses.catalog import Loss
from losses.experiments.batches import Batch, Runs, batch_size, join
from losses.experiments.circle_model import ARROWS
from losses.experiments.circle_problem import PAPER_PROBLEM, CircleProblem, uniforms
from losses.experiments.settings import LINK_DECIMALS, Settings, needs_warm_start

FRESH_SEEDS = range(1000, 1200)
EXTRA_STARTS = 5
MAP_AXIS = (np.arange(32) - 15.5) / 4  # the centres of 32 cells that span −4 to 4


def random_starts(count: int, seed: int) -> np.ndarray:
    """Starts (count, 3, 2) with coordinates uniform within ±2, independent of the seed's sample."""
    return (4 * uniforms((seed, 1), (count, 3, 2)) - 2).round(LINK_DECIMALS)


def _best_runs(
    batch: Batch, loss: Loss, k: int, start: ArrayLike, settings: Settings, extra_starts: int
) -> Runs:
    start = ARROWS.checked(start).round(LINK_DECIMALS)
    first = batch.train(loss, k, start, warm=needs_warm_start(loss, k, settings))
    if not extra_starts or loss.is_convex(k):
        return first
    others = np.stack([random_starts(extra_starts, seed) for seed in first.seeds], axis=1)
    tried = join([first, *(batch.train(loss, k, starts, warm=False) for starts in others)])
    count = len(first.seeds)
    return tried.take(tried.objective.reshape(-1, count).argmin(axis=0) * count + np.arange(count))


def paired_runs(
    a: Loss,
    b: Loss,
    k: int,
    start: ArrayLike,
    settings: Settings,
    problem: CircleProblem = PAPER_PROBLEM,
    *,
    seeds: Sequence[int] = FRESH_SEEDS,
    extra_starts: int = 0,
) -> Iterator[tuple[Runs, Runs]]:
    """Train both losses on the sample of each seed in `seeds`, which replace the seed in `settings`.

    With `extra_starts`, a non-convex loss also runs from that many random starts, with no warm start,
    and keeps the run with the lowest training objective. Accuracy plays no part in the choice.
    A convex loss beside it trains from the start that was kept, so that the pair still shares one start.
    """
    size = batch_size(settings)
    for first in range(0, len(seeds), size):
        batch = Batch(seeds[first : first + size], settings, problem)
        of_a, of_b = (_best_runs(batch, loss, k, start, settings, extra_starts) for loss in (a, b))
        if extra_starts and a.is_convex(k) and not b.is_convex(k):
            of_a = batch.train(a, k, of_b.starts, warm=False)
        elif extra_starts and b.is_convex(k) and not a.is_convex(k):
            of_b = batch.train(b, k, of_a.starts, warm=False)
        yield of_a, of_b


def runs_from(
    loss: Loss, k: int, starts: ArrayLike, settings: Settings, problem: CircleProblem = PAPER_PROBLEM
) -> Iterator[Runs]:
    """Train from each of the starts (N, 3, 2) on one sample, never with a warm start."""
    starts, size = ARROWS.checked(starts).round(LINK_DECIMALS), batch_size(settings)
    batch_of = cache(lambda count: Batch([settings.seed] * count, settings, problem))
    for first in range(0, len(starts), size):
        part = starts[first : first + size]
        yield batch_of(len(part)).train(loss, k, part, warm=False)


def map_of_starts(
    loss: Loss,
    k: int,
    start: ArrayLike,
    settings: Settings,
    problem: CircleProblem = PAPER_PROBLEM,
    *,
    moved: int = 2,
) -> Iterator[Runs]:
    """Hold two arrows of `start` and put the tip of class `moved` on every cell of the `MAP_AXIS` grid.

    Cells come row by row from the bottom left: a joined column reshaped to (32, 32) is indexed [y, x].
    """
    starts = np.tile(ARROWS.checked(start), (MAP_AXIS.size**2, 1, 1))
    starts[:, moved] = np.stack(np.meshgrid(MAP_AXIS, MAP_AXIS), axis=-1).reshape(-1, 2)
    return runs_from(loss, k, starts, settings, problem)
