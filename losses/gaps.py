"""From scores to the gaps a_j = f_j - f_y, and from the push on each gap back to a gradient.

Each loss is a rule that takes the gaps, in either layout of `losses.class_axis`, and returns an
`Outcome`. This module does the rest: checks, masks, precision, compilation and differentiation.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from losses.class_axis import FEW, highest, stack, stored, total
from losses.compiling import compiled, usual_promotion
from losses.inputs import Labels, Scores, checked_k, result_dtype, scores_and_labels, working_precision
from losses.selection import largest


class Outcome(NamedTuple):
    value: Array
    push: Array  # dL/da, for each rival
    total_push: Array  # most losses know it without another pass over the classes


Rule = Callable[..., Outcome]

# Stands in for -inf: beyond any real gap, yet safe to subtract, to add up and to multiply by 0.
_MASKED = -1e25


def evaluate(rule: Rule, scores: Scores, labels: Labels, *options: float, k: int) -> Array:
    """One loss per example, from `rule(gaps, k, *options)`."""
    checked_scores, checked_labels = scores_and_labels(scores, labels)
    k = checked_k(k, classes=checked_scores.shape[-1])
    return _evaluate(checked_scores, checked_labels, rule=rule, options=(k, *options))


def own_score(scores: Array, labels: Array) -> Array:
    """The true class's score, for labels of shape (..., 1)."""
    return jnp.take_along_axis(scores, labels, -1, mode="clip")


def places(gaps: Array, k: int) -> tuple[Array, Array]:
    """The k + 1 largest gaps, and each rival's share of the first k places.

    A share is 1 or 0, or an even split between tied rivals.
    """
    # XLA may recompute the gaps in each loop it fuses them into, rounding differently each time, and
    # `stored` does not always stop it. A cut midway between two places still parts the same rivals.
    gaps = stored(gaps)
    top = largest(gaps, k + 1)
    cut = (top[-2] + top[-1]) / 2
    tied = gaps == cut
    tied_places = total((top[:k] == cut).astype(gaps.dtype))
    sharers = jnp.maximum(total(tied.astype(gaps.dtype)), 1)  # a recomputed tie may have gone
    return top, jnp.where(tied, tied_places / sharers, gaps > cut)


@compiled("rule", "options")
def _evaluate(scores: Array, labels: Array, *, rule: Rule, options: tuple[float, ...]) -> Array:
    apply = _apply_to_few if scores.shape[-1] <= FEW else _apply_to_many
    return with_gradient(
        partial(apply, lambda gaps: rule(jnp.maximum(gaps, _MASKED), *options)), scores, labels
    )


def with_gradient(solve: Callable[..., tuple[Array, Array]], scores: Array, labels: Array) -> Array:
    """The loss from `solve(scores, labels, is_stray)`, which also gives the gradient that JAX is to use.

    Labels and values have shape (..., 1) there. A stray label, one out of range, gets a NaN loss, so that
    it shows. `solve` gives its row gradient 0, so that the caller can mask it as padding.
    """

    @usual_promotion()  # JAX may trace this long after the call
    def value_and_gradient(scores: Array, labels: Array) -> tuple[Array, Array]:
        is_stray = (labels < 0) | (labels >= scores.shape[-1])
        value, gradient = solve(scores, labels, is_stray)
        return jnp.where(is_stray, jnp.nan, value)[..., 0], gradient

    loss = jax.custom_jvp(lambda *inputs: value_and_gradient(*inputs)[0])

    @loss.defjvp
    def _(inputs: tuple[Array, Array], tangents: tuple[Array, Array]) -> tuple[Array, Array]:
        value, gradient = value_and_gradient(*inputs)
        return value, (gradient * tangents[0]).sum(-1)

    return loss(working_precision(scores), labels.astype(int)[..., None]).astype(result_dtype(scores))


def _apply_to_few(rule: Rule, scores: Array, labels: Array, is_stray: Array) -> tuple[Array, Array]:
    """The true class is taken out, and the rivals after it move up by one."""
    classes = scores.shape[-1]
    columns = jnp.split(scores, classes, -1)
    own = columns[0]
    for j, column in enumerate(columns[1:], 1):
        own = jnp.where(labels == j, column, own)
    gaps = stack([jnp.where(j < labels, columns[j], columns[j + 1]) - own for j in range(classes - 1)])
    value, push, total_push = rule(gaps)
    on_rivals = [push[0], *push, push[-1]]
    # Read from the gaps and not from the value, which a training step need not compute.
    undefined = jnp.isnan(highest(gaps))
    gradient = []
    for j in range(classes):
        on_rival = jnp.where(j < labels, on_rivals[j + 1], on_rivals[j])
        gradient.append(_unless(undefined, is_stray, jnp.where(j == labels, -total_push, on_rival)))
    return value, stack(gradient).swapaxes(0, -1)[0]


def _apply_to_many(rule: Rule, scores: Array, labels: Array, is_stray: Array) -> tuple[Array, Array]:
    """The true class stays in place, as one more masked rival."""
    is_own = labels == jnp.arange(scores.shape[-1])
    own = own_score(scores, labels)
    value, push, total_push = rule(jnp.where(is_own, -jnp.inf, scores - own)[None])
    # XLA's maximum over a long axis may skip a NaN. A sum never does.
    undefined = jnp.isnan(jnp.abs(own) + total(jnp.abs(scores)[None]))
    gradient = jnp.where(is_own, -total_push, push[0])
    return jnp.where(undefined, jnp.nan, value), _unless(undefined, is_stray, gradient)


def _unless(undefined: Array, is_stray: Array, gradient: Array) -> Array:
    """The gradient, but 0 in a row with a stray label, and NaN in any other that is undefined."""
    return jnp.where(is_stray | undefined, jnp.where(is_stray, 0.0, jnp.nan), gradient)
