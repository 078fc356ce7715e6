"""Fit and apply a linear classifier or a small network, in pieces short enough to cancel between."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import jax
import numpy as np
import optax

from losses.catalog import Loss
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
    return inner.astype(np.float32), outer.astype(np.float32), np.zeros((1, classes), np.float32)


def fit(
    loss: Loss,
    k: int,
    split: Split,
    rows: np.ndarray,
    start: Weights,
    regularization: float,
    steps: int,
    pace: Pace,
) -> Generator[int, None, Weights]:
    """Minimise mean loss + regularization / 2 · ‖weights‖² on `rows`. Yields the steps it takes."""
    # JAX remembers something of every shape for good, so shapes are rounded up to a few sizes. A spare class
    # scores −∞, which the built-in losses ignore. Nothing is known of a user's own.
    spare = 0 if loss.is_own else _class_bucket(split.classes) - split.classes
    offsets = np.repeat(np.float32([0, -np.inf]), [split.classes, spare])
    hidden, outputs = _hidden_and_outputs(start)
    weights = (*hidden, *(np.pad(part, [(0, 0), (0, spare)]) for part in outputs))

    rows_per_call = min(CALL_WORK / _row_work(weights), CALL_CELLS / len(weights[0]))
    per_call = int(np.clip(rows_per_call // pace.batch, 1, 20))
    calls = -(-steps // per_call)
    decay = (1 + np.cos(np.linspace(0, np.pi, calls * per_call, endpoint=False, dtype=np.float32))) / 2
    settings = (
        offsets,
        _step_sizes(split, weights, regularization, pace.step_size),
        np.float32(regularization),
    )
    train = _compiled(loss.bind(k), *(part.shape for part in weights))
    zeros = tuple(np.zeros_like(part) for part in weights)
    state = weights, optax.ScaleByAdamState(np.int32(0), zeros, zeros)
    inputs = _aligned((per_call, pace.batch, len(weights[0])))
    for call, batches in zip(range(calls), _shuffled_batches(rows, per_call, pace.batch), strict=False):
        split.inputs.take(batches, axis=0, out=inputs, mode="clip")  # the default mode copies twice
        feed = inputs, split.labels[batches], decay.reshape(calls, -1)[call]
        state = jax.block_until_ready(train(state, feed, *settings))
        yield min(per_call, steps - call * per_call)
    hidden, outputs = _hidden_and_outputs(tuple(map(np.asarray, state[0])))
    return (*hidden, *(part[:, : split.classes] for part in outputs))


def _aligned(shape: tuple[int, ...]) -> np.ndarray:
    """JAX uses an array without copying it if it starts on a multiple of 64 bytes."""
    room = np.empty(np.prod(shape) + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: np.prod(shape)].reshape(shape)


def _hidden_and_outputs(weights: Weights) -> tuple[Weights, Weights]:
    """The outputs are the parts with a column for each class."""
    return weights[:-2], weights[-2:]


def _class_bucket(classes: int) -> int:
    """4, 8, 16, 24, 32, 40, ..., and then four sizes for each doubling."""
    unit = 4 if classes <= 4 else max(8, 2 ** (classes.bit_length() - 3))
    return -(-classes // unit) * unit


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

    def train(
        state: Any, feed: Any, offsets: jax.Array, step_sizes: Weights, regularization: jax.Array
    ) -> Any:
        def step(state: Any, batch: Any) -> tuple[Any, None]:
            (weights, adam), (inputs, labels, decay) = state, batch
            # All of this is compiled. `disable_jit` only stops each operator from caching a trace of its own.
            with jax.disable_jit():
                current, pull_back = jax.vjp(lambda weights: scores(weights, inputs) + offsets, weights)
            pushes = jax.grad(lambda current: loss(current, labels).mean())(current)
            with jax.disable_jit():
                slopes = optax.tree.add_scale(pull_back(pushes)[0], regularization, weights)
                moves, adam = _ADAM.update(slopes, adam)
                return (optax.tree.add_scale(weights, -decay, optax.tree.mul(step_sizes, moves)), adam), None

        return jax.lax.scan(step, state, feed)[0]

    # Compiling is half of a small comparison. This level is a fifth quicker at it, and the code runs as fast.
    return jax.jit(train, compiler_options={"xla_backend_optimization_level": 1})
