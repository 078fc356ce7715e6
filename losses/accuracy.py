"""Top-k accuracy, with ties counted against the model."""

import jax.numpy as jnp
from jax import Array

from losses.compiling import compiled
from losses.gaps import own_score
from losses.inputs import Labels, PerExample, Scores, checked_k, scores_and_labels, working_dtype


def top_k_accuracy(scores: Scores, labels: Labels, *, k: int) -> PerExample:
    """1 where fewer than k wrong classes score at least as high as the true one, and 0 elsewhere.

    A constant model therefore scores 0. A row with NaN is a miss; any other is a hit once k reaches
    the number of classes. Hits are float32 or better, so that their mean is right.

    >>> top_k_accuracy([[1, 2, 0], [1, 1, 1]], [0, 0], k=2).tolist()
    [1.0, 0.0]
    """
    return _hits(*scores_and_labels(scores, labels), k=checked_k(k))


@compiled("k")
def _hits(scores: Array, labels: Array, *, k: int) -> Array:
    classes, labels = scores.shape[-1], labels.astype(int)
    is_rival = labels[..., None] != jnp.arange(classes)
    rivals_ahead = (is_rival & (scores >= own_score(scores, labels[..., None]))).sum(-1)
    hits = (rivals_ahead < min(k, classes)) & ~jnp.isnan(scores).any(-1)
    return jnp.where((labels >= 0) & (labels < classes), hits.astype(working_dtype(scores)), jnp.nan)
