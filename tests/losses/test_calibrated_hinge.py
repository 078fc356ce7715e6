"""The calibrated hinge against its definition on the scores, where the true class takes part in ties."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.losses.definitions import run


@pytest.mark.parametrize(("classes", "k"), [(2, 1), (3, 1), (3, 2), (12, 4), (12, 11)])
def test_classes_tied_in_place_k_plus_1_share_its_gradient(classes, k):
    rng = np.random.default_rng(0)
    scores = np.concatenate([rng.normal(size=(50, classes)), rng.integers(4, size=(150, classes)) / 2])
    labels = rng.integers(classes, size=len(scores))
    is_own = labels[:, None] == np.arange(classes)
    level = np.sort(scores)[:, [-k - 1]]
    wanted = np.maximum(0, 1 + level[:, 0] - scores[is_own])
    tied = scores == level

    values, gradients = run("calibrated_top_k_hinge", scores, labels, k=k)
    assert_allclose(values, wanted, atol=1e-6)
    assert_allclose(gradients, (wanted > 0)[:, None] * (tied / tied.sum(-1)[:, None] - is_own), atol=1e-6)


def test_not_convex_at_k_1():
    values, _ = run("calibrated_top_k_hinge", [[0, -1, -9], [0, 0, -9], [0, 1, -9]], [0, 0, 0], k=1)
    assert values.tolist() == [0, 1, 1]
