"""Best scores and verdicts, against CVXPY, linear programmes, closed forms and SciPy's minimiser."""

import json
from itertools import permutations
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.special import entr

from losses.catalog import CATALOG, Loss
from losses.experiments.best_scores import expected_loss
from losses.experiments.calibration import judge, unsettled_mixes
from tests.losses import definitions

SPOTS = json.loads((Path(__file__).parents[2] / "reference/calibration.json").read_text())["spots"]
SPECIAL = [(100, 0, 0), (70, 30, 0), (50, 50, 0), (1, 1, 1), (60, 20, 20), (40, 40, 20), (50, 25, 25)]
SPECIAL += [
    (98, 1, 1),
    (97, 2, 1),
    (34, 33, 33),
    (50, 30, 20),
    (33.334, 33.333, 33.332),
    (99.997, 0.002, 0.001),
]
RANDOM = np.random.default_rng(0).dirichlet([1, 1, 1], 25)
MIXES = [np.divide(mix, sum(mix)) for each in SPECIAL for mix in sorted(set(permutations(each)))] + list(
    RANDOM
)


def own(function):
    return Loss(function.__name__, function.__name__, function, is_own=True)


def words(loss, k, mix):
    scores = expected_loss(loss, k).best(mix).scores
    return tuple(judge(scores, mix, top).word for top in (1, 2))


def unsettled(loss, k):
    return list(unsettled_mixes(expected_loss(loss, k)))[-1]


def ties_of(mix):
    """The verdicts for scores in just the order of the mix."""
    last, middle, first = np.sort(mix)
    return tuple("tied" if a == b else "right" for a, b in ((first, middle), (middle, last)))


@pytest.mark.parametrize("spot", SPOTS, ids=lambda spot: str(spot["mix"]))
def test_the_lowest_expected_losses_are_cvxpys(spot):
    for key, value in spot["lowest_expected_loss"].items():
        assert expected_loss(CATALOG[key], 2).best(spot["mix"]).value == pytest.approx(value, abs=2e-5)


@pytest.mark.parametrize("loss", CATALOG.values(), ids=list(CATALOG))
def test_each_lowest_point_has_its_value_by_the_definition_and_scipy_finds_none_lower(loss):
    for mix in [*RANDOM[:2], np.array([0.7, 0.3, 0])]:

        def by_definition(gaps, mix=mix):
            scores = [[0, *gaps]] * 3
            return mix @ definitions.expected(loss.function.__name__, scores, range(3), **loss.options(2))

        best = expected_loss(loss, 2).best(mix)
        for scores in best.scores[:4]:
            assert by_definition(scores[1:] - scores[0]) == pytest.approx(best.value, abs=1e-6)
        start = np.log(mix[1:] + 0.01) - np.log(mix[0])
        found = minimize(by_definition, start, method="Nelder-Mead", options={"maxfev": 60})
        assert best.value <= found.fun + 1e-6


@pytest.mark.parametrize("loss", CATALOG.values(), ids=list(CATALOG))
def test_the_table_says_of_three_classes_what_the_triangle_shows(loss):
    share = unsettled(loss, 2).share
    assert (share > 0) == ("we find failures with three" in loss.calibration_note)
    assert share == pytest.approx(
        {"multiclass_hinge": 1, "top_k_hinge_beta": 1 / 3}.get(loss.key, 0), abs=0.005
    )
    assert not (share and loss.calibrated is not False)


def test_softmax_copies_the_order_and_the_ties_of_every_mix():
    softmax = CATALOG["softmax_cross_entropy"]
    for mix in MIXES:
        best = expected_loss(softmax, 2).best(mix)
        assert best.value == pytest.approx(entr(mix).sum(), abs=1e-9)
        assert words(softmax, 2, mix) == ties_of(mix), mix
        assert all(judge(best.scores, mix, top).is_safe for top in (1, 2))
        assert len(best.scores) == 1 or not mix.all()


def test_the_truncated_entropy_sends_the_likeliest_off_and_weighs_the_other_two():
    for mix in RANDOM:
        best, (last, middle, first) = (
            expected_loss(CATALOG["truncated_top_k_entropy"], 2).best(mix),
            mix.argsort(),
        )
        assert best.value == pytest.approx(entr(mix[[last, middle]]).sum() - entr(1 - mix[first]), abs=1e-9)
        assert (best.scores[:, first] - best.scores[:, middle] > 15).all()
        odds = best.scores[:, middle] - best.scores[:, last]
        assert odds == pytest.approx(np.log(mix[middle] / mix[last]), abs=1e-3)


def hinge_programme(key, mix):
    """Over the scores and two slacks a class, for k = 2 and three classes: costs, and rows of A x <= b."""
    rows = []
    for true, rival in permutations(range(3), 2):
        row = np.zeros(9)
        rivals = [each for each in range(3) if each != true]
        row[rivals if key == "top_k_hinge_alpha" else [rival]] = 0.5 if key == "top_k_hinge_alpha" else 1
        row[true] = row[3 + 2 * true + (key == "top_k_hinge_beta" and rivals.index(rival))] = -1
        rows.append(row)
    return (
        np.r_[0, 0, 0, np.repeat(mix, 2) / (2 if key == "top_k_hinge_beta" else 1)],
        np.array(rows),
        -np.ones(6),
    )


@pytest.mark.parametrize("key", ["multiclass_hinge", "top_k_hinge_alpha", "top_k_hinge_beta"])
def test_a_hinges_value_ties_and_uniqueness_are_those_of_its_linear_programme(key):
    bounds = [(0, 0), (-50, 50), (-50, 50)] + [(0, None)] * 6
    for mix in [np.divide(mix, sum(mix)) for mix in SPECIAL[:-2]] + list(RANDOM[:12]):
        costs, rows, limits = hinge_programme(key, mix)
        value = linprog(costs, rows, limits, bounds=bounds).fun
        optimal = np.vstack([rows, costs]), np.r_[limits, value + 1e-9]
        # least[i, j]: the least lead of class i over class j at any lowest point.
        least = np.zeros((3, 3))
        for i, j in permutations(range(3), 2):
            least[i, j] = linprog(np.eye(9)[i] - np.eye(9)[j], *optimal, bounds=bounds).fun
        is_ahead = least > 1e-4
        first = is_ahead[mix == mix.max()].sum(axis=1).max() == 2
        last = is_ahead.T[mix == mix.min()].sum(axis=1).max() == 2
        best = expected_loss(CATALOG[key], 2).best(mix)
        assert best.value == pytest.approx(value, abs=1e-7)
        assert words(CATALOG[key], 2, mix) == tuple("right" if sure else "tied" for sure in (first, last)), (
            mix
        )
        assert (len(best.scores) == 1) == np.allclose(least, -least.T, atol=1e-4), mix


def test_the_beta_hinge_is_shaded_where_its_last_two_tie():
    lattice = unsettled(CATALOG["top_k_hinge_beta"], 2).lattice
    steps = len(lattice) - 1
    for i, j in np.argwhere(np.add.outer(range(steps + 1), range(steps + 1)) <= steps):
        last, middle, _ = sorted((i, j, steps - i - j))
        room = min(steps / 3 - middle, last - middle / 2)
        assert abs(room) < 0.5 or lattice[i, j] == (room > 0)


def test_with_four_classes_the_alpha_hinge_can_do_no_better_than_tie_all():
    """As the table says. When all tie the loss is 1. A class's slack bounds its loss."""
    mix, rows = np.array([0.28, 0.26, 0.24, 0.22]), []
    for true, *pair in permutations(range(4), 3):
        rows.append(np.eye(8)[pair].mean(axis=0) - np.eye(8)[true] - np.eye(8)[4 + true])
    bounds = [(None, None)] * 4 + [(0, None)] * 4
    assert linprog(np.r_[0, 0, 0, 0, mix], rows, -np.ones(len(rows)), bounds=bounds).fun == pytest.approx(1)


def test_a_loss_that_favours_a_class_is_wrong_where_that_changes_the_order():
    def favours_green(scores, labels, *, k):
        return CATALOG["softmax_cross_entropy"].function(scores, labels) * jnp.where(labels == 2, 2, 1)

    mixes = {
        (0.5, 0.3, 0.2): ("right", "wrong"),
        (0.4, 0.3, 0.3): ("wrong", "right"),
        (0.7, 0.2, 0.1): ("right", "tied"),
    }
    assert {mix: words(own(favours_green), 2, mix) for mix in mixes} == mixes
    assert not judge(
        expected_loss(own(favours_green), 2).best([0.7, 0.2, 0.1]).scores, [0.7, 0.2, 0.1], 2
    ).is_safe


def test_a_loss_that_sees_more_than_the_gaps_is_minimised_over_all_three_scores():
    def one_against_all(scores, labels, *, k):
        return jax.nn.softplus(scores * (1 - 2 * jax.nn.one_hot(labels, 3))).sum(axis=-1)

    loss = own(one_against_all)
    assert expected_loss(loss, 2).depends_on_level
    assert not expected_loss(CATALOG["top_k_entropy"], 2).depends_on_level
    for mix in MIXES:
        assert expected_loss(loss, 2).best(mix).value == pytest.approx(
            (entr(mix) + entr(1 - mix)).sum(), abs=1e-8
        )
        assert words(loss, 2, mix) == ties_of(mix), mix


def test_a_crease_off_the_tables_points_still_gives_a_tie():
    def odd_margin(scores, labels, *, k):
        return 7 * CATALOG["top_k_hinge_beta"].function(scores / 0.737, labels, k=k)

    for mix in MIXES:
        usual, odd = (
            expected_loss(loss, 2).best(mix) for loss in (CATALOG["top_k_hinge_beta"], own(odd_margin))
        )
        assert odd.value == pytest.approx(7 * usual.value, abs=1e-8), mix
        assert [judge(odd.scores, mix, top) for top in (1, 2)] == [
            judge(usual.scores, mix, top) for top in (1, 2)
        ], mix


def test_a_loss_without_a_floor_is_reported_as_still_falling():
    def linear(scores, labels, *, k):
        return scores.mean(axis=-1) - jnp.take_along_axis(scores, labels[:, None], axis=-1)[:, 0]

    assert expected_loss(own(linear), 2).best([0.5, 0.4, 0.1]).is_still_falling
    assert not expected_loss(CATALOG["top_k_subset_hinge"], 2).best([0.5, 0.4, 0.1]).is_still_falling


def test_a_loss_in_single_precision_that_overflows_is_still_minimised():
    def naive(scores, labels, *, k):
        odds = jnp.exp(scores.astype(jnp.float32))
        return -jnp.log(jnp.take_along_axis(odds, labels[:, None], axis=-1)[:, 0] / odds.sum(axis=-1))

    for mix in ([0.5, 0.4, 0.1], [0.6, 0.2, 0.2], [0.7, 0.3, 0]):
        assert expected_loss(own(naive), 2).best(mix).value == pytest.approx(entr(mix).sum(), abs=1e-3)
        assert words(own(naive), 2, mix) == ties_of(mix)
