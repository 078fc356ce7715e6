"""The smooth top-k hinge over subsets of classes.

Berrada, Zisserman and Kumar, Smooth Loss Functions for Deep Top-k Classification, ICLR 2018.
"""

from jax import Array, lax
from jax.nn import sigmoid, softplus

from losses.coins import log_ratio
from losses.gaps import Outcome, evaluate
from losses.inputs import Labels, PerExample, Scores, checked_number
from losses.selection import largest


def top_k_subset_hinge(scores: Scores, labels: Labels, *, k: int, temperature: float = 1) -> PerExample:
    """Pits the sets of k classes that miss the true one against those that hold it. Not convex for k > 1.

    t log(1 + exp(1 / t) sigma_k / sigma_{k-1}), with t the temperature and sigma_i the elementary
    symmetric polynomials of exp(a_j / (k t)). Scores have shape (..., classes) and labels (...).

    >>> print(f"{top_k_subset_hinge([0.0, 3.0, -4.0], 0, k=2):.3f}")
    0.305
    """
    return evaluate(_subset_hinge, scores, labels, checked_number("temperature", temperature), k=k)


def _subset_hinge(gaps: Array, k: int, temperature: float) -> Outcome:
    # Dividing every exp by the k-th largest divides the ratio by the same, and keeps it near 1.
    level = lax.stop_gradient(largest(gaps, k)[-1])
    ratio, slopes = log_ratio((gaps - level) / (k * temperature), k)
    logit = (1 + level / k) / temperature + ratio
    total_push = sigmoid(logit) / k
    return Outcome(temperature * softplus(logit), slopes * total_push, total_push)
