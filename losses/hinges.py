"""The multiclass and top-k SVM losses, plain and smooth.

Lapin, Hein and Schiele, Top-k Multiclass SVM, NeurIPS 2015, and Loss Functions for Top-k Error:
Analysis and Insights, CVPR 2016.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from losses.class_axis import count, highest, is_unrolled, lowest, positions, total, total_after
from losses.gaps import Outcome, evaluate, places
from losses.inputs import Labels, PerExample, Scores, checked_number
from losses.selection import largest


def multiclass_hinge(scores: Scores, labels: Labels, *, smoothing: float = 0) -> PerExample:
    """max(0, 1 + a_[1]), with a_[1] the gap from the true class's score up to its best rival's. Convex.

    Scores have shape (..., classes) and labels (...). This is either top-k hinge at k = 1, smoothing too.

    >>> multiclass_hinge([0.0, 3.0, -4.0], 0).item()
    4.0
    """
    return top_k_hinge_beta(scores, labels, k=1, smoothing=smoothing)


def top_k_hinge_alpha(scores: Scores, labels: Labels, *, k: int, smoothing: float = 0) -> PerExample:
    """max(0, mean_{j <= k} (1 + a_[j])), with a_[j] the j-th largest gap. Convex.

    With smoothing g > 0: max_z <1 + a, z> - g/2 |z|^2, over z >= 0 with sum z <= 1 and z_j <= sum z / k.

    >>> top_k_hinge_alpha([0.0, 3.0, -4.0], 0, k=2).item()
    0.5
    """
    smoothing = checked_number("smoothing", smoothing, zero_allowed=True)
    return evaluate(_hinge_alpha, scores, labels, smoothing, k=k)


def top_k_hinge_beta(scores: Scores, labels: Labels, *, k: int, smoothing: float = 0) -> PerExample:
    """mean_{j <= k} max(0, 1 + a_[j]), with a_[j] the j-th largest gap. Convex.

    With smoothing g > 0: max_z <1 + a, z> - g/2 |z|^2, over z >= 0 with sum z <= 1 and z_j <= 1 / k.

    >>> top_k_hinge_beta([0.0, 3.0, -4.0], 0, k=2).item()
    2.0
    """
    smoothing = checked_number("smoothing", smoothing, zero_allowed=True)
    return evaluate(_hinge_beta, scores, labels, smoothing, k=k)


def _hinge_alpha(gaps: Array, k: int, smoothing: float) -> Outcome:
    if not smoothing:
        top, share = places(gaps, k)
        margin = total(1 + top[:k]) / k
        active = (margin > 0).astype(gaps.dtype)
        return Outcome(jnp.maximum(margin, 0), share * (active / k), active)
    top = largest(gaps, k)
    margins = total(1 + top)

    def cap(rest: Array, extra: Array, below: Array) -> Array:
        # The cap at which the objective stops rising, for each number of capped rivals.
        # Its slope is convex in the cap, so the highest candidate is the root.
        capped = positions(top).astype(gaps.dtype)
        free = k - capped
        sharing = free + extra
        roots = (sharing * margins - extra * rest + free * below) / (free * free + capped * sharing)
        return jnp.clip(highest(roots), 0, smoothing / k)

    filled = _fill(gaps, top, cap)
    return _smooth_hinge(gaps, filled / smoothing, smoothing)


def _hinge_beta(gaps: Array, k: int, smoothing: float) -> Outcome:
    if not smoothing:
        top, share = places(gaps, k)
        margins = jnp.maximum(1 + top[:k], 0)
        return Outcome(total(margins) / k, jnp.where(gaps > -1, share / k, 0), total(jnp.sign(margins)) / k)
    filled = _fill(gaps, largest(gaps, k), lambda rest, *_: jnp.full_like(rest[0], smoothing / k))
    # Where the margins are too small to use up the whole push, each rival takes just its own margin.
    return _smooth_hinge(gaps, jnp.clip(1 + gaps, 0, filled) / smoothing, smoothing)


def _smooth_hinge(gaps: Array, push: Array, smoothing: float) -> Outcome:
    value = total(push * (1 + gaps - smoothing / 2 * push))
    # Rounding could otherwise leave a loss of -0, or just under.
    return Outcome(jnp.maximum(value, 0), push, total(push))


class _Search(NamedTuple):
    floor: Array
    cap: Array
    extra: Array  # how many rivals beyond the top k clear the floor
    moved: Array  # whether that changed in the last round


def _fill(gaps: Array, top: Array, find_cap: Callable[[Array, Array, Array], Array]) -> Array:
    """clip(gaps - floor, 0, cap), with the floor at which these add up to k caps.

    The top k rivals always clear the floor. Given which others do, floor and cap have a closed form.
    So guess that none does, which puts the floor too low, and solve again with those that clear it.
    From then on the floor rises and rivals drop out, until it is exact: Newton's method on a piecewise
    linear function.

    `find_cap` takes the sum of the top gaps left uncapped, for each number of capped ones, then the
    number of other rivals above the floor and the sum of their gaps.
    """
    k, level = len(top), top[-1]
    # Measured from the k-th gap, a tiny smoothing is not lost beside large scores.
    gaps, top = gaps - level, top - level
    rest = top + total_after(top)
    free = (k - positions(top)).astype(gaps.dtype)

    def solve(extra: Array, below: Array) -> tuple[Array, Array]:
        cap = find_cap(rest, extra, below)
        return lowest((rest + below - free * cap) / (free + extra)), cap

    def others_above(floor: Array) -> Array:
        return jnp.maximum(total((gaps >= floor).astype(gaps.dtype)) - k, 0)

    def improve(state: _Search) -> _Search:
        floor, cap = solve(state.extra, total(jnp.where(gaps >= state.floor, jnp.minimum(gaps, 0), 0)))
        # Rounding must not let a rival back in, or the search might never end.
        floor = jnp.maximum(floor, state.floor)
        extra = others_above(floor)
        return _Search(floor, cap, extra, jnp.any(extra < state.extra))

    floor, cap = solve(jnp.zeros_like(level), jnp.zeros_like(level))
    extra = others_above(floor)
    state = _Search(floor, cap, extra, jnp.any(extra > 0))
    if is_unrolled(gaps) and count(gaps) <= k + 2:
        # A round for each other rival is always enough, and so few fuse into one loop.
        for _ in range(count(gaps) - k):
            state = improve(state)
    else:
        state = lax.while_loop(lambda state: state.moved, improve, state)
    return jnp.clip(gaps - state.floor, 0, state.cap)
