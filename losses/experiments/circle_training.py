"""One run on a sample of the circle problem."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from losses.catalog import Loss
from losses.experiments.batches import Batch, Phase, padded, tie_coinciding
from losses.experiments.circle_model import ARROWS, Model
from losses.experiments.circle_problem import PAPER_PROBLEM, CircleProblem, Sample
from losses.experiments.gradients import evaluate
from losses.experiments.settings import SOFTMAX, Settings, needs_warm_start


def train_on_circle(
    loss: Loss,
    k: int,
    start: ArrayLike,
    settings: Settings,
    problem: CircleProblem = PAPER_PROBLEM,
    model: Model = ARROWS,
) -> np.ndarray:
    """The start and the weights after each step, (1 + all steps, 3, features).

    `start` is three arrows, (3, 2). A larger model's other weights start at 0.
    """
    path = np.concatenate(
        [phase.paths[0] for phase in phases_on_circle(loss, k, start, settings, problem, model)]
    )
    return np.concatenate(
        [model.from_arrows(start)[None], tie_coinciding(path[..., : model.size])], dtype=np.float32
    )


def phases_on_circle(
    loss: Loss, k: int, start: ArrayLike, settings: Settings, problem: CircleProblem, model: Model = ARROWS
) -> list[Phase]:
    """The run's warm start, if it has one, and its main phase."""
    if np.shape(start) != (3, 2):
        raise ValueError(f"The start has shape {np.shape(start)}: give one set of arrows, shape (3, 2).")
    weights, phases = padded(model).from_arrows(start).astype(np.float32), []
    for each in (SOFTMAX, loss) if needs_warm_start(loss, k, settings) else (loss,):
        phases.append(_phase(each, k, weights.tobytes(), replace(settings, warm_start=False), problem, model))
        weights = phases[-1].ends[0]
    return phases


def train_on(
    loss: Loss, k: int, weights: np.ndarray, settings: Settings, problem: CircleProblem, model: Model
) -> Phase:
    """One more phase from a model's own weights, (3, features)."""
    start = np.pad(weights, ((0, 0), (0, padded(model).size - model.size))).astype(np.float32)
    return _phase(loss, k, start.tobytes(), replace(settings, warm_start=False), problem, model)


@lru_cache(maxsize=64)  # playback, the text and B's warm start all ask for the same phases
def _phase(
    loss: Loss, k: int, start: bytes, settings: Settings, problem: CircleProblem, model: Model
) -> Phase:
    weights = np.frombuffer(start, np.float32).reshape(1, 3, -1)
    return Batch([settings.seed], settings, problem, [model]).phase(loss, k, weights)


def point_pulls(loss: Loss, k: int, weights: ArrayLike, sample: Sample, model: Model = ARROWS) -> np.ndarray:
    """The length of each point's gradient in its scores: (F, n) for weights (F, 3, features)."""
    features = model.features(sample.angles).astype(np.float32)
    scores = features @ model.checked(weights).mT.astype(np.float32, order="C")
    labels = np.broadcast_to(sample.labels, scores.shape[:-1])
    _, gradients = evaluate(loss, k, scores.reshape(-1, 3), labels.ravel())
    return np.sqrt(np.square(gradients) @ np.ones(3, np.float32)).reshape(labels.shape)
