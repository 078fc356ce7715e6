"""The subset hinge's few points on the circle, against the polynomials themselves in float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from tests.losses.definitions import run


def log_polynomials(terms, k):
    """log sigma_0 to log sigma_k of the first 0, 1, 2, ... of exp(terms): (prefixes, rows, k + 1)."""
    logs = np.full((terms.shape[1] + 1, len(terms), k + 1), -np.inf)
    logs[..., 0] = 0
    for j, term in enumerate(terms.T):
        logs[j + 1, :, 1:] = np.logaddexp(logs[j, :, 1:], logs[j, :, :-1] + term[:, None])
    return logs


def value_and_push(gaps, k):
    terms = gaps / k
    before, after = log_polynomials(terms, k), log_polynomials(terms[:, ::-1], k)[::-1]
    sigma = before[-1]

    def chance_to_be_among(size):
        others = before[:-1, :, :size] + after[1:, :, :size][..., ::-1]
        return np.exp(others + terms.T[..., None] - sigma[:, size, None]).sum(-1).T

    logit = 1 + sigma[:, k] - sigma[:, k - 1]
    slope = chance_to_be_among(k) - chance_to_be_among(k - 1)
    return np.logaddexp(0, logit), slope * expit(logit)[:, None] / k


# The points are first too few to be exact at 20 rivals, and closest to too few at k = 7.
@pytest.mark.parametrize(("classes", "k"), [(20, 10), (1000, 7), (400, 200)])
def test_values_and_gradients_from_level_scores_to_steep_ones(classes, k):
    rng = np.random.default_rng(0)
    spreads = k * np.geomspace(0.01, 100, 12)[:, None]
    leaders = np.arange(classes) <= rng.integers(1, 2 * k, (12, 1))
    scores = np.concatenate([rng.normal(size=(12, classes)) * spreads, leaders * spreads]).astype(np.float32)
    wanted, push = value_and_push(scores[:, 1:].astype(float) - scores[:, :1], k)

    values, gradients = run("top_k_subset_hinge", scores, np.zeros(24, int), k=k)
    assert_allclose(values, wanted, rtol=2e-6, atol=2e-6)
    assert np.abs(gradients[:, 1:] - push).sum(-1).max() < 1e-4 / k  # the whole push is at most 1 / k
