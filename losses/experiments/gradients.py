"""A loss and its gradient at any number of three-class examples, from one compiled function."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from losses.catalog import Loss

_BLOCK = 2048  # examples per call: a drag needs one block, and pays for all of it


@partial(jax.jit, static_argnames="function")
def value_and_gradient(
    function: Callable[..., jax.Array], scores: jax.Array, labels: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """Each example's loss, and its gradient in the example's own scores."""
    values, pull_back = jax.vjp(lambda scores: function(scores, labels), scores)
    return values, pull_back(jnp.ones_like(values))[0]


def evaluate(loss: Loss, k: int, scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`value_and_gradient` for scores (N, 3) and labels (N,), in blocks so that no N recompiles."""
    count = len(scores)
    blocks = count // _BLOCK + 1
    padded_scores = np.zeros((blocks, _BLOCK, 3), np.float32)
    padded_labels = np.zeros((blocks, _BLOCK), np.int32)
    padded_scores.reshape(-1, 3)[:count], padded_labels.reshape(-1)[:count] = scores, labels
    function = loss.bind(k)
    results = [
        value_and_gradient(function, *block) for block in zip(padded_scores, padded_labels, strict=True)
    ]
    values, gradients = (np.concatenate(parts)[:count] for parts in zip(*results, strict=True))
    return values, gradients
