"""A and B at every capacity of the model: on a run's own sample, and on fresh ones."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from losses.experiments.batches import Batch, batch_size, tie_coinciding
from losses.experiments.circle_model import ARROWS, MODELS, Model
from losses.experiments.run import Run
from losses.experiments.settings import SOFTMAX


class Rung(NamedTuple):
    """Trained weights (3, features) at one capacity."""

    model: Model
    seed: int
    pair: tuple[np.ndarray, ...]  # A's and B's
    softmax: np.ndarray


def climb(run: Run, seeds: Sequence[int], models: Sequence[Model] = MODELS) -> Iterator[list[Rung]]:
    """Train each model on the sample of each seed, a batch at a time. The run's own model plays no part."""
    size = batch_size(run.settings)
    # The arrows have compiled code of their own, so they share no batch with the others.
    for group in (
        [model for model in models if model == ARROWS],
        [model for model in models if model != ARROWS],
    ):
        wanted = list(product(seeds, group))
        for first in range(0, len(wanted), size):
            batch_seeds, batch_models = zip(*wanted[first : first + size], strict=True)
            batch = Batch(batch_seeds, run.settings, run.problem, batch_models)
            ends = [
                tie_coinciding(batch.phases(loss, run.k, run.start, warm=run.is_warmed(loss))[-1].ends)
                for loss in (*run.pair, SOFTMAX)
            ]
            yield [
                Rung(model, seed, (a[:, : model.size], b[:, : model.size]), softmax[:, : model.size])
                for seed, model, a, b, softmax in zip(batch_seeds, batch_models, *ends, strict=True)
            ]


def accuracies(run: Run, rung: Rung) -> np.ndarray:
    """(2, 2): for A and B, top-1 and top-2."""
    arcs = run.problem.arcs(np.stack(rung.pair), rung.model)
    return np.stack([run.problem.accuracy_of(arcs, k) for k in (1, 2)], axis=-1)


def reordered_top_1(run: Run, rung: Rung, side: int) -> float:
    """The top-1 accuracy of one side's two guesses, put in softmax's order."""
    arcs = run.problem.reordered_arcs(rung.pair[side], rung.softmax, rung.model)
    return float(run.problem.accuracy_of(arcs, k=1))
