"""Fit and apply a linear classifier or a small network, in pieces short enough to cancel between."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import jax
import numpy as np
import optax

from losses.tables.splits import BIAS_FEATURE, Split

# (input weights,) for a linear model, and (input weights, output weights, output bias) for a network.
Weights = tuple[np.ndarray, ...]

OUTPUT_STEP = 0.03  # of a network's second layer
CURVATURE = 0.01  # a typical second derivative of a loss in one score
CALL_WORK = 1.5e9  # multiplications in one compiled call, where a loss counts as 200 for each score
CALL_CELLS = 1e6  # its batches fit in the processor's cache
COMPILED_SHAPES = 24

# With Adam's usual b2 = 0.999 the hinge losses do not settle within a few hundred steps.
_ADAM = optax.scale_by_adam(b2=0.9)


class Pace(NamedTuple):
    batch: int  # whatever the number of rows, so that this is no part of the compiled shape
    step_size: float  # of the input weights


def scores(weights: Sequence[Any], inputs: Any) -> Any:
    """For NumPy's arrays and JAX's alike."""
    first = inputs @ weights[0]
    if len(weights) == 1:
        return first
    return (first * (first > 0)) @ weights[1] + BIAS_FEATURE * weights[2]


def first_weights(split: Split, hidden: int) -> Weights:
    """Zeros for a linear model. A network's units start with random inputs of about unit variance."""
    width, classes = split.inputs.shape[1], split.classes
    if not hidden:
        return (np.zeros((width, classes), np.float32),)
    random = np.random.default_rng(0)
    scale = (split.variances > 0) / np.sqrt(max(split.variances[1:].sum(), 1))
    scale[0] = 0.5 / BIAS_FEATURE
    inner = random.normal(size=(width, hidden)) * scale[:, None]
    outer = random.normal(size=(hidden, classes)) / hidden
    return inner.astype(np.float32), outer.astype(np.float32), np.zeros(classes, np.float32)


def fit(
    loss: Callable[..., jax.Array],
    split: Split,
    rows: np.ndarray,
    start: Weights,
    regularization: float,
    steps: int,
    pace: Pace,
) -> Generator[int, None, Weights]:
    """Minimise mean loss + regularization / 2 · ‖weights‖² on `rows`. Yields the steps it takes."""
    batch = pace.batch
    per_call = int(np.clip(min(CALL_WORK / _row_work(start), CALL_CELLS / len(start[0])) // batch, 1, 20))
    calls = -(-steps // per_call)
    decay = (1 + np.cos(np.pi * np.arange(calls * per_call, dtype=np.float32) / (calls * per_call))) / 2
    step_sizes = _step_sizes(split, start, regularization, pace.step_size)
    train = _compiled(loss, *(part.shape for part in start))
    zeros = tuple(np.zeros_like(part) for part in start)
    state = start, optax.ScaleByAdamState(np.int32(0), zeros, zeros)
    for call, batches in zip(range(calls), _shuffled_batches(rows, per_call, batch), strict=False):
        feed = (
            split.inputs.take(batches, axis=0),
            split.labels[batches],
            decay[call * per_call :][:per_call],
        )
        state = jax.block_until_ready(train(state, feed, step_sizes, np.float32(regularization)))
        yield min(per_call, steps - call * per_call)
    return tuple(np.asarray(part) for part in state[0])


def blocks(weights: Weights, rows: np.ndarray) -> list[np.ndarray]:
    """`rows` in parts that take about as long to score as one call takes to train."""
    return np.array_split(rows, int(1 + len(rows) * _row_work(weights) // CALL_WORK))


def _row_work(weights: Weights) -> int:
    return sum(part.size for part in weights) + 200 * weights[-1].shape[-1]


def _step_sizes(split: Split, weights: Weights, regularization: float, step_size: float) -> Weights:
    """Long steps along the axes where the objective is flat, short ones where it is steep."""
    by_input = step_size / np.sqrt(split.variances + regularization / CURVATURE)
    by_input *= np.sqrt(16 / max(16, int(np.count_nonzero(split.variances))))
    sizes = by_input[:, None], OUTPUT_STEP, OUTPUT_STEP / BIAS_FEATURE
    return tuple(np.asarray(size, np.float32) for size in sizes[: len(weights)])


def _shuffled_batches(rows: np.ndarray, count: int, batch: int) -> Iterator[np.ndarray]:
    """Pass after pass over the rows, in the same order for every loss."""
    random, waiting = np.random.default_rng(0), rows[:0]
    while True:
        passes = max(0, -((len(waiting) - count * batch) // len(rows)))
        if passes:
            waiting = np.append(waiting, random.permuted(np.tile(rows, (passes, 1)), axis=1))
        yield waiting[: count * batch].reshape(count, batch)
        waiting = waiting[count * batch :]


@lru_cache(maxsize=COMPILED_SHAPES)
def _compiled(loss: Callable[..., jax.Array], *shapes: tuple[int, ...]) -> Callable[..., Any]:
    """A fresh jitted function for each shape, so that leaving this cache frees its machine code."""

    def train(state: Any, feed: Any, step_sizes: Weights, regularization: jax.Array) -> Any:
        def step(state: Any, batch: Any) -> tuple[Any, None]:
            (weights, adam), (inputs, labels, decay) = state, batch
            slopes = jax.grad(lambda weights: loss(scores(weights, inputs), labels).mean())(weights)
            slopes = jax.tree.map(lambda slope, part: slope + regularization * part, slopes, weights)
            moves, adam = _ADAM.update(slopes, adam)
            weights = jax.tree.map(
                lambda part, size, move: part - decay * size * move, weights, step_sizes, moves
            )
            return (weights, adam), None

        return jax.lax.scan(step, state, feed)[0]

    return jax.jit(train)
