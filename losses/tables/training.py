"""Choose λ for a loss on one split's validation rows, and train with it."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from losses.catalog import CATALOG
from losses.tables.models import Pace, Weights, blocks, first_weights, fit, scores
from losses.tables.ranking import ranks
from losses.tables.splits import Split

SOFTMAX = "softmax_cross_entropy"


class Effort(NamedTuple):
    steps: int  # at least this many, and at least `passes` over the rows
    passes: int


class Plan(NamedTuple):
    regularizations: tuple[float, ...]
    pace: Pace
    search: Effort  # for each λ
    final: Effort
    patience: float = np.inf  # the search ends after so many λ in a row that are no better


LINEAR = Plan((1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5), Pace(512, 0.2), Effort(80, 2), Effort(320, 8))
NETWORK = Plan((5e-2, 5e-3, 2e-4), Pace(256, 0.06), Effort(120, 2), Effort(400, 8))
# With many inputs a step costs far more, and a model fits its training rows in a few passes.
MANY_INPUTS = 600
WIDE_LINEAR = Plan(LINEAR.regularizations, Pace(128, 0.05), Effort(54, 3), Effort(120, 6), patience=2)
WIDE_NETWORK = Plan(NETWORK.regularizations, Pace(128, 0.06), Effort(36, 2), Effort(72, 4), patience=1)


class Trained(NamedTuple):
    weights: Weights
    regularization: float


class Trainer:
    """For one split and one model: linear, or with `hidden` units."""

    def __init__(self, split: Split, k: int, hidden: int = 0) -> None:
        self._split, self._k, self._hidden = split, k, hidden
        wide = split.inputs.shape[1] > MANY_INPUTS
        linear, network = (WIDE_LINEAR, WIDE_NETWORK) if wide else (LINEAR, NETWORK)
        self._plan = plan = network if hidden else linear
        self._start = first_weights(split, hidden)
        self._seen = np.concatenate([split.train, split.validation])
        self._search_steps, self._final_steps = (
            max(steps, passes * len(self._seen) // plan.pace.batch)
            for steps, passes in (plan.search, plan.final)
        )
        self._fits: dict[tuple[str, int], Weights] = {}  # by loss and place in the list of λ

    def train(self, key: str, done: float = 0) -> Generator[float, None, Trained]:
        """At each pause, yields its progress from `done` up to `done + 1`."""
        work, steps = self._train(key), 0
        planned = len(self._plan.regularizations) * self._search_steps + self._final_steps
        while True:
            try:
                steps += next(work)
            except StopIteration as finished:
                return finished.value
            yield done + min(steps / planned, 1)

    def _train(self, key: str) -> Generator[int, None, Trained]:
        split, plan = self._split, self._plan
        costs: list[tuple[int, int]] = []
        for index in range(len(plan.regularizations)):
            weights = yield from self._search_fit(key, index)
            costs.append((yield from self._validation_cost(weights)))
            best = costs.index(min(costs))
            if index - best >= plan.patience:
                break
        loss, chosen = CATALOG[key], plan.regularizations[best]
        weights = yield from fit(
            loss, self._k, split, self._seen, self._fits[key, best], chosen, self._final_steps, plan.pace
        )
        return Trained(weights, chosen)

    def _search_fit(self, key: str, index: int) -> Generator[int, None, Weights]:
        if (key, index) not in self._fits:
            if key != SOFTMAX and not CATALOG[key].is_convex(self._k):
                start = yield from self._search_fit(SOFTMAX, index)
            elif self._hidden:
                start = self._start  # units that a stronger penalty has switched off would never come back
            else:
                start = self._fits.get((key, index - 1), self._start)
            split, loss, plan = self._split, CATALOG[key], self._plan
            self._fits[key, index] = yield from fit(
                loss,
                self._k,
                split,
                split.train,
                start,
                plan.regularizations[index],
                self._search_steps,
                plan.pace,
            )
        return self._fits[key, index]

    def _validation_cost(self, weights: Weights) -> Generator[int, None, tuple[int, int]]:
        """The top-k misses and, to settle a tie, the sum of the true classes' ranks."""
        split, found = self._split, []
        for rows in blocks(weights, split.validation):
            found.append(ranks(scores(weights, split.inputs[rows]), split.labels[rows]))
            yield 0
        every = np.concatenate(found)
        return int(np.count_nonzero(every > self._k)), int(every.sum())
