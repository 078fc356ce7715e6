"""Gradient descent on the three scores of one example, seen in the plane of its two gaps."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from losses.catalog import Loss
from losses.experiments.gradients import evaluate, value_and_gradient

_TRUE_CLASS = 0  # scores are (true class, first rival, second rival)


class Slopes(NamedTuple):
    """A loss at N pairs of gaps."""

    values: np.ndarray  # (N,)
    push: np.ndarray  # (N, 2): the gradient in each rival's score
    moves: (
        np.ndarray
    )  # (N, 2): how descent moves the gaps. Each rival falls by its push, and the true class rises.


class Descent(NamedTuple):
    """The start and every step after it."""

    gaps: np.ndarray  # (T + 1, 2)
    values: np.ndarray  # (T + 1,)
    push: np.ndarray  # (T + 1, 2)
    moves: np.ndarray  # (T + 1, 2)
    rank: np.ndarray  # (T + 1,): the true class's place, 1 to 3; a tie counts against it


def _scores(gaps: ArrayLike, ndim: int) -> np.ndarray:
    gaps = np.asarray(gaps, dtype=np.float32)
    if gaps.ndim != ndim or gaps.shape[-1] != 2:
        raise ValueError(f"Gaps have shape {gaps.shape}: give {'(2,)' if ndim == 1 else '(N, 2)'}.")
    return np.concatenate([np.zeros_like(gaps[..., :1]), gaps], axis=-1)


def _slopes(values: np.ndarray, gradients: np.ndarray) -> Slopes:
    return Slopes(values, gradients[:, 1:], gradients[:, :1] - gradients[:, 1:])


def slopes_at(loss: Loss, k: int, gaps: ArrayLike) -> Slopes:
    """At gaps (N, 2), with the true class's score at 0."""
    scores = _scores(gaps, ndim=2)
    return _slopes(*evaluate(loss, k, scores, np.full(len(scores), _TRUE_CLASS)))


@partial(jax.jit, static_argnames=("function", "steps"))
def _descend(
    function: Callable[..., jax.Array], start: jax.Array, step_size: float, steps: int
) -> tuple[jax.Array, ...]:
    def step(scores: jax.Array, _: None) -> tuple[jax.Array, tuple[jax.Array, ...]]:
        value, gradient = value_and_gradient(function, scores, jnp.array(_TRUE_CLASS))
        return scores - step_size * gradient, (scores[1:] - scores[0], value, gradient)

    return jax.lax.scan(step, start, length=steps + 1)[1]


def descend(loss: Loss, k: int, start_gaps: ArrayLike, step_size: float = 0.05, steps: int = 160) -> Descent:
    """Plain gradient descent from a pair of gaps. Only a new loss or number of steps recompiles."""
    path = _descend(loss.bind(k), _scores(start_gaps, ndim=1), float(step_size), steps)
    gaps, values, gradients = map(np.asarray, path)
    return Descent(gaps, *_slopes(values, gradients), rank=1 + (gaps >= 0).sum(axis=-1))
