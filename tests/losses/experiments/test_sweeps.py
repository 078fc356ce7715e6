from dataclasses import replace

import numpy as np
import pytest

import losses
from losses.catalog import CATALOG
from losses.experiments import (
    DEFAULT_SEED,
    EXTRA_STARTS,
    FRESH_SEEDS,
    MAP_AXIS,
    PROBLEMS,
    STARTS,
    CircleProblem,
    Settings,
    join,
    map_of_starts,
    paired_runs,
    summarize,
    train_on_circle,
)

PAPER, DEFAULTS, START = CircleProblem(), Settings(), STARTS["spread"]
SOFTMAX, TRUNCATED = CATALOG["softmax_cross_entropy"], CATALOG["truncated_top_k_entropy"]


def compare(settings=DEFAULTS, problem=PAPER, **options):
    batches = paired_runs(SOFTMAX, TRUNCATED, 2, START, settings, problem, **options)
    return [join(side) for side in zip(*batches, strict=True)]


def assert_can_be_opened(loss, runs, settings=DEFAULTS, problem=PAPER):
    for seed, start, warm, _, _, top_1, top_2 in zip(*runs, strict=True):
        single = replace(settings, seed=seed, warm_start=warm)
        weights = train_on_circle(loss, 2, start.round(3), single, problem)[-1]
        assert [problem.accuracy(weights, k) for k in (1, 2)] == pytest.approx([top_1, top_2], abs=1e-12)


@pytest.fixture(scope="module")
def default_pairs():
    return compare()


def test_the_truncated_loss_usually_wins(default_pairs):
    a, b = default_pairs
    assert a.seeds.tolist() == b.seeds.tolist() == list(FRESH_SEEDS)
    assert len(set(FRESH_SEEDS) - {DEFAULT_SEED}) == 200
    summary = summarize(a.top_2, b.top_2)
    assert summary.a.median == pytest.approx(0.84, abs=0.015)
    assert summary.b.median == pytest.approx(0.96, abs=0.015)
    assert summary.b_win_rate == pytest.approx(0.86, abs=0.05)


def test_paired_runs_can_be_opened(default_pairs):
    for loss, runs in zip((SOFTMAX, TRUNCATED), default_pairs, strict=True):
        assert_can_be_opened(loss, runs.take(slice(None, None, 5)))


@pytest.mark.parametrize("sample_size", [20, 333])
def test_paired_runs_on_other_settings_and_problems_can_be_opened(sample_size):
    settings, problem = Settings(sample_size, 0, 0.01, 0.2, 250, warm_start=False), PROBLEMS["gradual"]
    for loss, runs in zip((SOFTMAX, TRUNCATED), compare(settings, problem, seeds=range(11)), strict=True):
        assert runs.seeds.tolist() == list(range(11))
        assert_can_be_opened(loss, runs, settings, problem)


def test_several_starts_are_judged_by_the_objective_and_rescue_most_samples(default_pairs):
    a, b = compare(extra_starts=EXTRA_STARTS)
    np.testing.assert_array_equal(a.starts, b.starts)
    np.testing.assert_allclose(a.top_2, default_pairs[0].top_2, atol=0.001)
    assert (b.objective <= default_pairs[1].objective).all()
    assert (b.top_2 < default_pairs[1].top_2 - 0.001).any()  # which choosing by accuracy would never allow
    assert (b.top_2 >= 0.93).mean() > 0.93 > 0.8 > (default_pairs[1].top_2 >= 0.93).mean()
    assert_can_be_opened(TRUNCATED, b.take(slice(None, None, 10)))


def test_several_starts_escape_the_trap():
    settings = Settings(warm_start=False)
    several = {"seeds": [settings.seed], "extra_starts": EXTRA_STARTS}
    [(best, _)] = paired_runs(TRUNCATED, SOFTMAX, 2, STARTS["trap"], settings, **several)
    assert best.top_2.item() >= 0.95
    assert_can_be_opened(TRUNCATED, best)
    _, points, labels = PAPER.sample(settings.sample_size, settings.seed)
    mean_loss = losses.truncated_top_k_entropy(points @ best.weights[0].T, labels, k=2).mean().item()
    assert best.objective.item() == pytest.approx(mean_loss + 1e-3 / 2 * (best.weights**2).sum(), abs=1e-5)


def test_the_map_is_flat_for_softmax():
    assert np.ptp(join(map_of_starts(SOFTMAX, 2, START, DEFAULTS)).top_2) < 0.001


def test_the_map_shows_two_basins_for_the_truncated_loss():
    runs = join(map_of_starts(TRUNCATED, 2, START, DEFAULTS))
    assert (runs.starts[:, :2] == START[:2]).all()
    assert runs.starts.reshape(32, 32, 3, 2)[3, 20, 2].tolist() == [MAP_AXIS[20], MAP_AXIS[3]]
    assert (runs.top_2 < 0.85).mean() > 0.25 and (runs.top_2 > 0.95).mean() > 0.25
    assert not runs.warm.any()
    assert_can_be_opened(TRUNCATED, runs.take(slice(None, None, 23)))


@pytest.mark.parametrize("sample_size", [20, 50, 200, 1000])
def test_a_hinge_whose_arrows_coincide_ends_exactly_as_it_does_alone(sample_size):
    hinge, settings = CATALOG["multiclass_hinge"], Settings(sample_size)
    runs = join(a for a, _ in paired_runs(hinge, hinge, 2, START, settings, seeds=FRESH_SEEDS[:40]))
    assert_can_be_opened(hinge, runs, settings)
    apart = np.linalg.norm(runs.weights - runs.weights[:, [1, 2, 0]], axis=-1).min(axis=1)
    assert (apart == 0).any() and not ((apart > 0) & (apart < 0.001)).any()


@pytest.mark.parametrize(
    ("name", "rate"),
    [("unmixed", "b_win_rate"), ("separable", "tie_rate"), ("softmax_wins", "a_win_rate")],
)
def test_the_winner_depends_on_the_problem(name, rate):
    a, b = compare(problem=PROBLEMS[name], seeds=FRESH_SEEDS[:48])
    assert getattr(summarize(a.top_2, b.top_2), rate) > 0.9


def test_neither_loss_leads_where_shares_change_gradually():
    a, b = compare(problem=PROBLEMS["gradual"], seeds=FRESH_SEEDS[:48])
    assert abs(np.median(b.top_2 - a.top_2)) < 0.005


def test_summary():
    a = np.linspace(0, 1, 101)
    summary = summarize(a, a + np.repeat([0.02, 0.0005, -0.01], [70, 21, 10]))
    assert summary.a == pytest.approx((0.05, 0.5, 0.95))
    assert summary.b == pytest.approx((0.07, 0.52, 0.94))
    assert summary[2:] == pytest.approx((10 / 101, 70 / 101, 21 / 101))
