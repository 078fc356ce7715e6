import numpy as np
import pytest
from scipy import stats

from losses.tables.intervals import Sample

FOLDS = np.arange(500) % 5
SAMPLE = Sample(FOLDS, np.arange(500))


@pytest.mark.parametrize("count", [0, 400, 500])
def test_folds_that_agree_give_wilsons_interval(count):
    wilson = stats.binomtest(count, 500).proportion_ci(method="wilson")
    assert SAMPLE.accuracy(np.arange(500) < count) == pytest.approx((count / 500, *wilson))


def test_folds_that_disagree_give_the_corrected_t_interval():
    means = np.array([0.5, 0.6, 0.7, 0.55, 0.65])
    hits = np.arange(500) // 5 < np.round(100 * means)[FOLDS]
    expected = stats.t.interval(0.95, 4, 0.6, means.std(ddof=1) * np.sqrt(1 / 5 + 100 / 400))
    assert SAMPLE.accuracy(hits) == pytest.approx((0.6, *expected))


def test_one_lucky_row_in_each_fold_is_no_clear_difference():
    assert not SAMPLE.difference(np.ones(500, bool), np.arange(500) >= 5).excludes_zero
    assert SAMPLE.difference(np.ones(500, bool), np.arange(500) >= 15).excludes_zero


@pytest.mark.parametrize("comparisons", [1, 10])
def test_equal_losses_are_told_apart_at_most_one_time_in_twenty(comparisons):
    trials = np.random.default_rng(0).random((400, 1 + comparisons, 500)) < 0.8
    alarms = [
        any(SAMPLE.difference(hits, first, comparisons).excludes_zero for hits in others)
        for first, *others in trials
    ]
    assert np.mean(alarms) <= 0.05


def test_one_test_set_is_judged_by_its_rows_alone():
    hits = np.random.default_rng(0).random(500) < 0.7
    wilson = stats.binomtest(int(hits.sum()), 500).proportion_ci(method="wilson")
    assert Sample(np.zeros(500), np.arange(500)).accuracy(hits)[1:] == pytest.approx(wilson)


def test_copies_do_not_narrow_an_interval():
    hits, other = np.random.default_rng(0).random((2, 500)) < 0.7
    copied = Sample(np.tile(FOLDS, 4), np.tile(np.arange(500), 4))
    assert copied.accuracy(np.tile(hits, 4)) == pytest.approx(SAMPLE.accuracy(hits))
    assert copied.difference(np.tile(hits, 4), np.tile(other, 4)) == pytest.approx(
        SAMPLE.difference(hits, other)
    )
