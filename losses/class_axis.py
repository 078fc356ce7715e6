"""Sums and ranks over classes, in the two layouts that XLA runs well.

A few classes lie along the first axis, (classes, ..., 1), and are unrolled, so that every operation is
vectorised over the examples. Many classes lie along the last, (1, ..., classes), as the caller has them.
The functions here reduce both ends to (..., 1), which broadcasts against either layout, so a loss is
written once for both.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

FEW = 8

# Makes XLA compute an array once and keep it, where it would repeat the work in each loop that reads it.
stored = lax.optimization_barrier


def count(values: Array) -> int:
    """The number of classes."""
    return values.shape[0] * values.shape[-1]


def is_unrolled(values: Array) -> bool:
    return values.shape[-1] == 1 and len(values) <= FEW


def total(values: Array) -> Array:
    return _reduce(jnp.add, jnp.sum, values)


def highest(values: Array) -> Array:
    return _reduce(jnp.maximum, jnp.max, values)


def lowest(values: Array) -> Array:
    return _reduce(jnp.minimum, jnp.min, values)


def _reduce(combine: Callable[..., Array], along: Callable[..., Array], values: Array) -> Array:
    row = reduce(combine, values) if len(values) <= FEW else along(values, 0)
    return row if row.shape[-1] == 1 else along(row, -1, keepdims=True)


def positions(rows: Array) -> Array:
    """0, 1, 2, ... along the first axis."""
    return lax.broadcasted_iota(int, rows.shape, 0)


def stack(rows: Sequence[Array]) -> Array:
    """As `jnp.stack`, which XLA cannot vectorise once it is fused into a loop."""
    stacked = jnp.broadcast_to(rows[0], (len(rows), *rows[0].shape))
    for position, row in enumerate(rows[1:], 1):
        stacked = jnp.where(positions(stacked) == position, row, stacked)
    return stacked


def total_after(rows: Array) -> Array:
    """For each row, the sum of the rows that follow it."""
    if len(rows) <= FEW:
        return stack(list(accumulate(list(rows)[:0:-1], initial=jnp.zeros_like(rows[0])))[::-1])

    def in_turn(rows: Array) -> Array:
        return lax.scan(lambda after, row: (after + row, after), jnp.zeros_like(rows[0]), rows, reverse=True)[
            1
        ]

    def in_parallel(rows: Array) -> Array:
        return lax.cumsum(jnp.concatenate([rows[1:], jnp.zeros_like(rows[:1])]), reverse=True)

    return lax.platform_dependent(rows, cpu=in_turn, default=in_parallel)


def padded(values: Array, multiple: int, filler: float, axis: int = 0) -> Array:
    """Filled up along the axis, to a multiple of this length."""
    widths = [(0, 0, 0)] * values.ndim
    widths[axis] = (0, -values.shape[axis] % multiple, 0)
    return lax.pad(values, np.array(filler, values.dtype), widths)


def in_blocks(rows: Array, size: int, filler: float) -> Array:
    """The rows as (blocks, size, ...), and in that order in memory, even if they come from a transpose."""
    rows = padded(rows, size, filler)
    return stored(rows.reshape(len(rows) // size, size, *rows.shape[1:]))
