"""The top-k hinge that is top-k calibrated.

Yang and Koyejo, On the Consistency of Top-k Surrogate Losses, ICML 2020.
"""

import jax.numpy as jnp
from jax import Array

from losses.class_axis import total
from losses.gaps import Outcome, evaluate
from losses.inputs import Labels, PerExample, Scores
from losses.selection import largest


def calibrated_top_k_hinge(scores: Scores, labels: Labels, *, k: int) -> PerExample:
    """max(0, 1 + f_[k+1] - f_y), with f_[k+1] the (k+1)-th largest score, the true class's included.

    Not convex, even at k = 1: it is flat at 1 wherever the true class is exactly (k+1)-th.
    Scores have shape (..., classes) and labels (...).

    >>> calibrated_top_k_hinge([[0.0, 3.0, -0.25], [0.0, 3.0, 2.0]], [0, 0], k=2).tolist()
    [0.75, 1.0]
    """
    return evaluate(_calibrated_hinge, scores, labels, k=k)


def _calibrated_hinge(gaps: Array, k: int) -> Outcome:
    top = [jnp.inf, *largest(gaps, k + 2)]
    # The true class has gap 0. With it among the rivals, these are places k, k + 1 and k + 2.
    before, level, after = (jnp.clip(0, top[place], top[place - 1]) for place in (k, k + 1, k + 2))

    def holds_the_place(gap: Array | float) -> Array:
        # Cut midway to each neighbour, for the reason given in `places`.
        return ((gap >= (level + after) / 2) & (gap <= (level + before) / 2)).astype(gaps.dtype)

    holders = holds_the_place(gaps)
    rivals = total(holders)
    share = jnp.where(level > -1, 1 / jnp.maximum(rivals + holds_the_place(0), 1), 0)
    return Outcome(jnp.maximum(1 + level, 0), holders * share, rivals * share)
