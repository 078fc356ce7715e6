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
from jax import Array, lax

FEW = 8
# Where one method overtakes another, measured on a CPU.
_SEPARATE_SLOTS = 16
_INSERTED_PLACES = 256
_GROUP = 32


def count(values: Array) -> int:
    """The number of classes."""
    return values.shape[0] * values.shape[-1]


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
    return lax.cumsum(jnp.concatenate([rows[1:], jnp.zeros_like(rows[:1])]), reverse=True)


def cascade(
    update: Callable[[Array, Array, Array], Array], values: Array, start: Sequence[float], edge: float
) -> Array:
    """Feed the classes in turn to a stack of slots: slot[i] = update(slot[i], slot[i - 1], value).

    The slots begin at `start`, and `edge` stands in for the slot before the first.
    """
    rows = values if values.shape[-1] == 1 else values.swapaxes(0, -1)
    border = jnp.full_like(rows[0], edge)
    if len(start) > _SEPARATE_SLOTS:

        def feed_all(slots: Array, row: Array) -> tuple[Array, None]:
            return update(slots, jnp.concatenate([border[None], slots[:-1]]), row), None

        slots = jnp.stack([jnp.full_like(border, value) for value in start])
        return lax.scan(feed_all, slots, rows)[0]

    def feed_each(slots: list[Array], row: Array) -> list[Array]:
        return [update(slot, before, row) for slot, before in zip(slots, [border, *slots], strict=False)]

    empty = [jnp.full_like(border, value) for value in start]
    if len(rows) <= FEW:
        return stack(reduce(feed_each, rows, empty))
    return jnp.stack(lax.scan(lambda slots, row: (feed_each(slots, row), None), empty, rows)[0])


def largest(values: Array, k: int) -> Array:
    """The k largest values of each example, in falling order along the first axis. -inf fills up."""
    if k == 1:
        return highest(values)[None]
    if count(values) > 2 * _GROUP * k:
        values = _shortlist(values, k)
    if _INSERTED_PLACES < k <= count(values):
        return lax.top_k(values, k)[0].swapaxes(0, -1)

    def insert(slot: Array, before: Array, value: Array) -> Array:
        return jnp.maximum(slot, jnp.minimum(before, value))

    return cascade(insert, values, [-jnp.inf] * k, edge=jnp.inf)


def _shortlist(values: Array, k: int) -> Array:
    """Fewer classes with the same k largest values: the k groups that peak highest, and the remainder."""
    *examples, classes = values.shape
    grouped, remainder = jnp.split(values, [classes - classes % _GROUP], -1)
    groups = grouped.reshape(*examples, classes // _GROUP, _GROUP)
    best = lax.top_k(groups.max(-1), k)[1]
    chosen = jnp.take_along_axis(groups, best[..., None], -2, mode="promise_in_bounds")
    return jnp.concatenate([chosen.reshape(*examples, k * _GROUP), remainder], -1)
