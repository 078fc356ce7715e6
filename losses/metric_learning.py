"""Circle loss, a pair loss for embeddings.

Sun et al., Circle Loss: A Unified Perspective of Pair Similarity Optimization, CVPR 2020.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.core import Tracer
from jax.nn import relu, softplus
from jaxtyping import Array, Bool, Float, Integer, Real

from losses.compiling import compiled
from losses.inputs import (
    PerExample,
    as_array,
    checked_number,
    integer_labels,
    real_array,
    result_dtype,
    working_precision,
)

Embeddings = Real[Array, "n width"] | Real[np.ndarray, "n width"] | Sequence[Any]
GroupLabels = Integer[Array, "n *column"] | Integer[np.ndarray, "n *column"] | Sequence[Any]
Distances = Real[Array, "*batch pairs"] | Real[np.ndarray, "*batch pairs"] | Sequence[Any]
Mask = Bool[Array, "..."] | Bool[np.ndarray, "..."] | Sequence[Any]
Form = Literal["similarity", "paper"]


def cosine_distance(embeddings: Embeddings) -> Float[Array, "n n"]:
    """max(0, 1 - cos) between every two rows. A zero row is at distance 1 from all, and gets no gradient.

    >>> cosine_distance([[2.0, 0.0], [-1.0, 0.0]]).tolist()
    [[0.0, 2.0], [2.0, 0.0]]
    """
    return _cosine_distance(_checked_embeddings(embeddings))


def circle_loss(
    labels: GroupLabels,
    embeddings: Embeddings,
    distance: Callable[[Array], Array] = cosine_distance,
    gamma: float | Array = 80,
    margin: float | Array = 0.4,
    *,
    form: Form = "similarity",
    where: Mask | None = None,
) -> Float[Array, " n"]:
    """Circle loss of each row as an anchor: rows with its label are positives, and the rest negatives.

    `distance` maps the (n, width) embeddings to an (n, n) matrix in [0, 2]. Labels are any integers,
    so none marks padding: rows that are False in `where` get loss 0, and are in no pair.
    See `circle_loss_from_distances` for the formula and the two forms.

    >>> loss = circle_loss([7, 7, -1], [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]], gamma=1)
    >>> [round(value, 3) for value in loss.tolist()]
    [1.892, 1.815, 0.0]
    """
    rows = _checked_embeddings(embeddings)
    groups = integer_labels(labels, rows.shape[:1])
    if isinstance(groups, np.ndarray):
        # JAX cuts 64-bit integers to 32 bits by default, which could merge two labels.
        groups = np.unique(groups, return_inverse=True)[1]
    present = np.ones(len(rows), bool) if where is None else as_array(where)
    if present.dtype != bool or present.shape not in (groups.shape, (*groups.shape, 1)):
        raise ValueError(
            f"where has dtype {present.dtype} and shape {present.shape}, for {len(rows)} embeddings. "
            "Pass one boolean per row."
        )
    present = present.reshape(-1, 1)
    distances = as_array(distance(working_precision(rows) if where is None else _blanked(rows, present)))
    if distances.shape != (len(rows), len(rows)):
        raise ValueError(
            f"distance returned shape {distances.shape} for {len(rows)} embeddings. "
            f"It must return one distance per pair, with shape {(len(rows), len(rows))}."
        )
    positive, negative = _pairs(groups.reshape(-1, 1), present)
    loss = circle_loss_from_distances(distances, positive, negative, gamma, margin, form=form)
    return loss.astype(result_dtype(rows))


def circle_loss_from_distances(
    distances: Distances,
    positive: Mask,
    negative: Mask,
    gamma: float | Array = 80,
    margin: float | Array = 0.4,
    *,
    form: Form = "similarity",
) -> PerExample:
    """Circle loss of anchors whose distances lie along the last axis; the masks broadcast against them.

    With P = sum_positive exp(gamma max(0, margin + d) (d - margin))
    and  N = sum_negative exp(gamma max(0, 1 + margin - d) (1 - margin - d)),
    the form "similarity" is log(1 + P) + log(1 + N), as in TensorFlow Similarity. The form "paper" is
    log(1 + P N), and holds the max(0, .) weights constant in the gradient. An anchor that lacks a
    positive or a negative gets 0. Gamma and margin may be traced; a bad traced value gives NaN.

    >>> print(f"{circle_loss_from_distances([0.4, 0.6], [True, False], [False, True], form='paper'):.3f}")
    0.693
    """
    if form not in ("similarity", "paper"):
        raise ValueError(f'form={form!r} is unknown. Use "similarity" or "paper".')
    pairs = real_array("distances", distances)
    masks = as_array(positive), as_array(negative)
    for mask in masks:
        if mask.dtype != bool or not pairs.ndim or mask.shape[-1:] != pairs.shape[-1:]:
            raise ValueError(
                f"a {mask.dtype} mask of shape {mask.shape} does not fit distances of shape {pairs.shape}. "
                "Pass booleans, one for each pair along the last axis."
            )
    if not (isinstance(gamma, Tracer) and gamma.shape == ()):
        gamma = checked_number("gamma", gamma)
    if not (isinstance(margin, Tracer) and margin.shape == ()):
        margin = checked_number("margin", margin, zero_allowed=True)
        if margin > 1:
            raise ValueError(f"margin={margin} is too large. Use a margin from 0 to 1.")
    return _circle_loss(pairs, *masks, gamma, margin, form=form)


def _checked_embeddings(embeddings: Embeddings) -> Array:
    rows = real_array("embeddings", embeddings)
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise ValueError(f"embeddings have shape {rows.shape}. Pass one row per example: (n, width).")
    return jnp.asarray(rows)


@compiled()
def _blanked(rows: Array, present: Array) -> Array:
    """Padding may hold NaN, which any product of rows would spread to the others' gradients."""
    return jnp.where(present, working_precision(rows), 1)


@compiled()
def _cosine_distance(embeddings: Array) -> Array:
    rows = working_precision(embeddings)
    # Scaled first, so that the squares neither overflow nor vanish.
    scale = lax.stop_gradient(jnp.abs(rows).max(-1, keepdims=True))
    is_zero = scale == 0
    rows = jnp.where(is_zero, 1, rows / jnp.where(is_zero, 1, scale))
    unit = rows * jnp.where(is_zero, 0, lax.rsqrt((rows * rows).sum(-1, keepdims=True)))
    return jnp.clip(1 - unit @ unit.T, 0, 2).astype(result_dtype(embeddings))


@compiled()
def _pairs(labels: Array, present: Array) -> tuple[Array, Array]:
    """The positive and the negative pairs, from two columns."""
    same, both = labels == labels.T, present & present.T
    return both & same & ~jnp.eye(len(labels), dtype=bool), both & ~same


@compiled("form")
def _circle_loss(
    distances: Array, positive: Array, negative: Array, gamma: Array, margin: Array, *, form: Form
) -> Array:
    d = jnp.where(positive | negative, working_precision(distances), 0)
    weighed = lax.stop_gradient(d) if form == "paper" else d
    pull = _log_sum_exp(gamma * relu(margin + weighed) * (d - margin), positive)
    push = _log_sum_exp(gamma * relu(1 + margin - weighed) * (1 - margin - d), negative)
    loss = softplus(pull + push) if form == "paper" else softplus(pull) + softplus(push)
    loss = jnp.where(positive.any(-1) & negative.any(-1), loss, 0)
    allowed = (gamma > 0) & (margin >= 0) & (margin <= 1)
    return (loss * jnp.where(allowed, 1, jnp.nan)).astype(result_dtype(distances))


def _log_sum_exp(logits: Array, mask: Array) -> Array:
    """Over the masked entries. Where there are none it is finite, to keep NaN out of the gradient."""
    floor = jnp.finfo(logits.dtype).min / 4
    return jax.nn.logsumexp(jnp.where(mask, logits, floor), axis=-1)
