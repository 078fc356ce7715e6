"""One example with many classes: what a loss does to each score."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from losses.catalog import Loss
from losses.experiments.gradients import value_and_gradient

TRUE_CLASS = 0


class Pushes(NamedTuple):
    value: float
    lifts: np.ndarray  # minus the gradient, for each score: descent raises a score whose lift is positive


def pushes_on(loss: Loss, k: int, scores: ArrayLike) -> Pushes:
    rows = np.array([scores], np.float32)
    values, gradients = value_and_gradient(loss.bind(k), rows, np.array([TRUE_CLASS], np.int32))
    return Pushes(float(np.asarray(values)[0]), -np.asarray(gradients, float)[0])


def true_place(scores: ArrayLike) -> int:
    """From 1. A tie counts against the true class."""
    scores = np.asarray(scores)
    return int(np.count_nonzero(scores >= scores[TRUE_CLASS]))
