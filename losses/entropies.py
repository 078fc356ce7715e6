"""Softmax cross-entropy and its two top-k relatives.

Lapin, Hein and Schiele, Loss Functions for Top-k Error: Analysis and Insights, CVPR 2016.
"""

import math

import jax.numpy as jnp
from jax import Array
from jax.nn import sigmoid, softmax, softplus

from losses.class_axis import FEW, count, highest, lowest, positions, stored, total, total_after
from losses.compiling import compiled
from losses.gaps import Outcome, evaluate, own_score, places, with_gradient
from losses.inputs import Labels, PerExample, Scores, scores_and_labels
from losses.selection import largest


def softmax_cross_entropy(scores: Scores, labels: Labels) -> PerExample:
    """log(1 + sum_j exp a_j), with a_j the gap from the true class's score up to rival j's. Convex.

    Scores have shape (..., classes) and labels (...).

    >>> print(f"{softmax_cross_entropy([0.0, 3.0, -4.0], 0):.3f}")
    3.049
    """
    scores, labels = scores_and_labels(scores, labels)
    if scores.shape[-1] <= FEW:
        return evaluate(_truncated_entropy, scores, labels, k=1)
    return _softmax_of_many(scores, labels)


def truncated_top_k_entropy(scores: Scores, labels: Labels, *, k: int) -> PerExample:
    """Softmax loss that ignores the k - 1 strongest wrong classes.

    log(1 + sum_{j >= k} exp a_[j]), with a_[j] the j-th largest gap. Not convex for k > 1.

    >>> print(f"{truncated_top_k_entropy([0.0, 3.0, -4.0], 0, k=2):.3f}")
    0.018
    """
    return evaluate(_truncated_entropy, scores, labels, k=k)


def top_k_entropy(scores: Scores, labels: Labels, *, k: int) -> PerExample:
    """Softmax loss in which no rival takes more than a k-th of the push. Convex.

    max_z <a, z> - sum_j z_j log z_j - (1 - s) log(1 - s), over z >= 0 with s = sum z <= 1 and z_j <= s / k.

    >>> print(f"{top_k_entropy([0.0, 3.0, -4.0], 0, k=2):.3f}")
    0.794
    """
    return evaluate(_top_k_entropy, scores, labels, k=k)


@compiled()
def _softmax_of_many(scores: Array, labels: Array) -> Array:
    """Straight from the scores, which saves the passes over memory that masking the true class takes."""
    return with_gradient(_log_loss, scores, labels)


def _log_loss(scores: Array, labels: Array, is_stray: Array) -> tuple[Array, Array]:
    # nan_to_num stops XLA from sharing this exp with the one in softmax. To share it, XLA would store it.
    peak = jnp.nan_to_num(scores.max(-1, keepdims=True))
    # Large scores cancel first, before the small logarithm is added.
    value = (peak - own_score(scores, labels)) + jnp.log(jnp.exp(scores - peak).sum(-1, keepdims=True))
    chances = softmax(scores)
    gradient = jnp.where(labels == jnp.arange(scores.shape[-1]), chances - 1, chances)
    return value, jnp.where(is_stray, 0, gradient)


def _truncated_entropy(gaps: Array, k: int) -> Outcome:
    if k == 1:
        shift = jnp.maximum(highest(gaps), 0)
        weights = jnp.exp(gaps - shift)
    else:
        top, conceded = places(gaps, k - 1)
        shift = jnp.maximum(top[-1], 0)
        weights = (1 - conceded) * jnp.exp(jnp.where(conceded < 1, gaps - shift, 0))
    rivals, own = total(weights), jnp.exp(-shift)
    scale = 1 / (rivals + own)
    return Outcome(shift + jnp.log1p(rivals + (own - 1)), weights * scale, rivals * scale)


def _top_k_entropy(gaps: Array, k: int) -> Outcome:
    """The push on rival j is proportional to min(exp a_j, cap), where these weights add up to k caps."""
    top = largest(gaps, k)
    level = top[-1]

    def weigh(values: Array) -> Array:
        # Relative to the k-th gap the cap is under the number of rivals, so this limit never shows.
        return jnp.exp(jnp.minimum(values - level, math.log(count(gaps)) + 1))

    weights = weigh(gaps)
    from_kth_on = total(jnp.minimum(weights, 1)) - (k - 1)
    # One candidate for each number of capped rivals; the lowest is the cap.
    head = jnp.where(positions(top) < k - 1, weigh(top), from_kth_on)
    cap = lowest((head + total_after(head)) / (k - positions(top)))
    logit = math.log(k) + total(jnp.maximum(top, level + jnp.log(cap))) / k
    total_push = sigmoid(logit)
    return Outcome(softplus(logit), jnp.minimum(weights, cap) * stored(total_push / (k * cap)), total_push)
