import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from losses.catalog import CATALOG
from losses.experiments import descend, slopes_at


@pytest.mark.parametrize("count", [0, 1, 8192, 20_000])
def test_softmax_pushes_each_rival_by_its_probability(count):
    gaps = np.random.default_rng(0).uniform(-5, 5, (count, 2))
    scores = np.column_stack([gaps, np.zeros(count)])
    values, push, _ = slopes_at(CATALOG["softmax_cross_entropy"], 2, gaps)
    np.testing.assert_allclose(values, logsumexp(scores, axis=1), atol=1e-5)
    np.testing.assert_allclose(push, softmax(scores, axis=1)[:, :2], atol=1e-5)


@pytest.mark.parametrize("key", CATALOG)
def test_the_path_follows_the_arrows_of_the_field(key):
    path = descend(CATALOG[key], 2, (2.03, 0.9))
    values, push, moves = slopes_at(CATALOG[key], 2, path.gaps)
    assert path.gaps.shape == (161, 2)
    np.testing.assert_allclose(path.gaps[0], (2.03, 0.9), atol=1e-6)
    np.testing.assert_allclose(path.values, values, atol=1e-5)
    np.testing.assert_allclose(path.push, push, atol=1e-5)
    np.testing.assert_allclose(np.diff(path.gaps, axis=0), 0.05 * moves[:-1], atol=1e-5)
    assert path.rank[0] == 3 and (path.rank[-1] <= 2) == (
        key != "calibrated_top_k_hinge"
    )  # which is flat there


def test_the_alpha_hinge_stops_with_the_true_class_second():
    path = descend(CATALOG["top_k_hinge_alpha"], 2, (3, -4))
    np.testing.assert_allclose(path.gaps[-1], (2.5, -4.5), atol=0.075)  # one step
    assert path.rank[-1] == 2


@pytest.mark.parametrize(("gaps", "rank"), [((0, 0), 3), ((0, -1), 2), ((-1, -1), 1)])
def test_a_tie_counts_against_the_true_class(gaps, rank):
    assert descend(CATALOG["softmax_cross_entropy"], 2, gaps).rank[0] == rank


def test_gaps_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match=r"shape \(3,\)"):
        descend(CATALOG["softmax_cross_entropy"], 2, (1, 2, 3))
