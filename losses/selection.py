"""The k largest values of each example.

Accelerators have a kernel for this, `lax.top_k`. On a CPU that takes one example at a time, and a
sorting network is faster: its comparisons are the same whatever the values are, so each one runs over
the whole batch at once. The network here is Batcher's bitonic sorter.
"""

import math
from collections.abc import Callable
from functools import partial, reduce

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from losses.class_axis import highest, in_blocks, is_unrolled, padded, positions, stack, stored

# One round of comparisons. Place i meets place stage[i], and the later of the two keeps the larger value.
Stage = np.ndarray
# Computes the given places of every list, with shape (lists, places, ...).
Lists = Callable[[np.ndarray], Array]


def largest(values: Array, k: int) -> Array:
    """The k largest values of each example, in falling order along the first axis. -inf fills up."""
    if k == 1:
        return highest(values)[None]
    if is_unrolled(values):
        return _unrolled_network(values, k)
    on_cpu, elsewhere = partial(_network_on_shortlist, k=k), partial(_kernel, k=k)
    return lax.platform_dependent(values[0], cpu=on_cpu, default=elsewhere)[..., None]


def _kernel(values: Array, k: int) -> Array:
    return padded(jnp.moveaxis(lax.top_k(values, min(k, values.shape[-1]))[0], -1, 0), k, -jnp.inf)


def _network_on_shortlist(values: Array, k: int) -> Array:
    """Deal the classes into groups. The k largest values all lie in the k groups that peak highest."""
    *examples, classes = values.shape
    # The network sees 2 · groups + k · classes / groups values, which is least at this number of groups.
    groups = k * max(1, round(math.sqrt(classes / (2 * k))))
    size = math.ceil(classes / groups)
    if 2 * groups + k * size < classes:
        # Each hand gives every group one class.
        hands = jnp.split(values, list(range(groups, classes, groups)), -1)
        peaks = stored(reduce(_larger, [padded(hand, groups, -jnp.inf, axis=-1) for hand in hands]))
        best = jnp.moveaxis(_where_largest(jnp.moveaxis(peaks, -1, 0), k), 0, -1)
        members = (best[..., None, :] + groups * np.arange(size)[:, None]).reshape(*examples, size * k)
        values = jnp.where(members < classes, jnp.take_along_axis(values, members, -1, mode="clip"), -jnp.inf)
    return _network(jnp.moveaxis(values, -1, 0), k)


def _where_largest(rows: Array, k: int) -> Array:
    """Which rows hold the k largest values: those above the k-th, then enough of those that equal it."""
    kth = _network(rows, k)[-1]
    standing = jnp.where(rows > kth, 2, jnp.where(rows == kth, 1, 0))
    keys = (standing * len(rows) + positions(rows)).astype(rows.dtype)
    return _network(keys, k).astype(int) % len(rows)


@partial(jax.jit, static_argnums=1)
def _network(rows: Array, k: int) -> Array:
    """Sort the rows in lists of k. Then merge lists in pairs, keeping the larger half, until one is left."""
    lists = _run(_sorter(k), partial(_take, in_blocks(rows, k, -jnp.inf)))
    while len(lists) > 1:
        first, second = jnp.split(padded(lists, 2, -jnp.inf), 2)
        lists = _run(_merger(k), partial(_larger_half, first, second))
    return lists[0, ::-1]


def _unrolled_network(values: Array, k: int) -> Array:
    """The sorter on separate rows, which XLA fuses into the rest of the loss."""
    rows = list(values)
    for stage in _sorter(len(rows)):
        for place, other in enumerate(stage):
            if place < other:
                pair = rows[place], rows[other]
                rows[place], rows[other] = jnp.minimum(*pair), jnp.maximum(*pair)
    return stack([*reversed(rows), *[jnp.full_like(rows[0], -jnp.inf)] * k][:k])


def _sorter(length: int) -> list[Stage]:
    """Sorts runs of 2, 4, 8, ... places: each is folded in the middle, then merged as by `_merger`."""
    stages = []
    for power in range((length - 1).bit_length()):
        distances = [2**lower for lower in reversed(range(power))]
        stages += [_stage(length, bits) for bits in (2 ** (power + 1) - 1, *distances)]
    return stages


def _merger(length: int) -> list[Stage]:
    """Sorts a list that falls and then rises, by comparing places at halving distances."""
    return [_stage(length, 2**power) for power in reversed(range((length - 1).bit_length()))]


def _stage(length: int, bits: int) -> Stage:
    """Pairs the places that differ in these bits. Past the end all is +inf, which changes nothing."""
    places = np.arange(length)
    return np.where(places ^ bits < length, places ^ bits, places)


def _run(stages: list[Stage], lists: Lists) -> Array:
    """Two stages make one pass over memory. With more, the repeated work costs more than it saves."""
    if len(stages) > 2:
        lists = partial(_take, _run(stages[:-2], lists))
    for stage in stages[-2:]:
        lists = partial(_compare, lists, stage)
    return stored(lists(np.arange(len(stages[0]))))


def _compare(lists: Lists, stage: Stage, places: np.ndarray) -> Array:
    return _keep_one(lists(places), lists(stage[places]), places > stage[places])


def _larger_half(first: Array, second: Array, places: np.ndarray) -> Array:
    """Of a rising list and another reversed, the larger at each place. The result falls, then rises."""
    return _larger(_take(first, places), _take(second, first.shape[1] - 1 - places))


# These are called hundreds of times a trace, and jit lets the calls share one.
@jax.jit
def _take(lists: Array, places: Array) -> Array:
    return lists.at[:, places].get(mode="promise_in_bounds", wrap_negative_indices=False)


@jax.jit
def _keep_one(own: Array, other: Array, keeps_larger: Array) -> Array:
    smaller = lax.select(own < other, own, other)
    return lax.select(lax.broadcast_in_dim(keeps_larger, own.shape, [1]), _larger(own, other), smaller)


def _larger(first: Array, second: Array) -> Array:
    """One instruction, where `jnp.maximum` takes several to pass NaN on."""
    return lax.select(first > second, first, second)
