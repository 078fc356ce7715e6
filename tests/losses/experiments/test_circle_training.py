import itertools
import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

import losses
from losses.catalog import CATALOG
from losses.experiments import (
    ARROWS,
    STARTS,
    CircleProblem,
    Settings,
    needs_warm_start,
    point_pulls,
    train_on_circle,
)
from losses.experiments.batches import linear_objective
from losses.experiments.trainer import Task, advance, begin, objective_value
from tests.losses.experiments.by_hand import population, ranks_at

REFERENCE = json.loads((Path(__file__).parents[2] / "reference" / "circle_problem.json").read_text())
OPTIMA = REFERENCE["population_optimum"]
PAPER = CircleProblem()
SOFTMAX, TRUNCATED = CATALOG["softmax_cross_entropy"], CATALOG["truncated_top_k_entropy"]
DEFAULTS, COLD = Settings(), Settings(warm_start=False)
ORANGE = 1


def trained(loss, start="spread", settings=DEFAULTS):
    return train_on_circle(loss, 2, STARTS[start], settings)[-1]


@pytest.mark.parametrize("case", OPTIMA["cases"], ids=lambda case: f"{case['loss']}{case['options']}")
def test_the_trainer_reaches_the_optima_on_the_distribution(case):
    angles, labels, masses = population(PAPER)
    task = Task(
        (ARROWS.features(angles).T, labels),
        masses,
        OPTIMA["regularization"],
        DEFAULTS.step_size,
        DEFAULTS.steps,
    )
    objective = linear_objective(partial(getattr(losses, case["loss"]), **case["options"]))
    weights = advance(objective, begin(np.array(STARTS["spread"])), task, task.steps).params
    assert objective_value(objective, weights, task).item() == pytest.approx(case["objective"], abs=1e-4)
    for k in (1, 2):
        assert 100 * PAPER.accuracy(weights, k) == pytest.approx(case[f"top_{k}"], abs=0.5)


@pytest.mark.parametrize("start", STARTS)
def test_the_default_result(start):
    assert PAPER.accuracy(STARTS[start]) < 2 / 3
    assert 0.83 <= PAPER.accuracy(trained(SOFTMAX, start)) <= 0.87
    assert PAPER.accuracy(trained(TRUNCATED, start)) >= 0.95


def test_only_the_trap_catches_the_truncated_loss_without_a_warm_start():
    ends = {start: PAPER.accuracy(trained(TRUNCATED, start, COLD)) for start in STARTS}
    assert ends.pop("trap") == pytest.approx(0.80, abs=0.02)
    assert min(ends.values()) >= 0.95


def test_softmax_wins_s2_at_the_price_of_s4_and_the_truncated_loss_does_not():
    s2, s4 = (np.linspace(*PAPER.angles[segment : segment + 2], 100) for segment in (1, 3))
    by_softmax, by_truncated = trained(SOFTMAX), trained(TRUNCATED)
    assert (ranks_at(by_softmax, s2)[:, ORANGE] == 0).all()
    assert (ranks_at(by_softmax, s4)[:, ORANGE] == 2).mean() > 1 / 3
    assert (ranks_at(by_truncated, s2)[:, ORANGE] == 1).mean() > 0.8
    assert (ranks_at(by_truncated, s4)[:, ORANGE] < 2).mean() > 0.8
    assert PAPER.accuracy(by_truncated, 1) < PAPER.accuracy(by_softmax, 1) - 0.2


@pytest.mark.parametrize("key", [key for key, loss in CATALOG.items() if loss.is_convex(2)])
def test_a_convex_loss_ends_at_one_accuracy_from_any_start(key):
    starts = np.random.default_rng(0).normal(scale=2, size=(20, 3, 2))
    ends = [train_on_circle(CATALOG[key], 2, start, DEFAULTS)[-1] for start in starts]
    assert max(np.ptp(PAPER.accuracy(ends, k)) for k in (1, 2)) < 0.005


def test_a_warm_start_is_a_run_of_softmax_and_then_a_fresh_run():
    settings = Settings(steps=130)
    first = train_on_circle(SOFTMAX, 2, STARTS["trap"], settings)
    second = train_on_circle(TRUNCATED, 2, first[-1], replace(settings, warm_start=False))
    whole = train_on_circle(TRUNCATED, 2, STARTS["trap"], settings)
    np.testing.assert_allclose(whole[0], STARTS["trap"], atol=1e-6)
    np.testing.assert_array_equal(whole, np.concatenate([first, second[1:]]))


def test_only_a_non_convex_loss_gets_a_warm_start():
    assert needs_warm_start(TRUNCATED, 2, DEFAULTS)
    assert not needs_warm_start(TRUNCATED, 1, DEFAULTS)
    assert not needs_warm_start(TRUNCATED, 2, COLD)
    assert not needs_warm_start(SOFTMAX, 2, DEFAULTS)


def test_training_ends_where_the_gradient_on_the_sample_vanishes():
    problem = CircleProblem([0, 1, 3], [[0.8, 0.2, 0], [0.1, 0.3, 0.6]])
    settings = Settings(sample_size=37, seed=999_999, regularization=0.05)
    weights = train_on_circle(SOFTMAX, 2, STARTS["spread"], settings, problem)[-1]
    _, points, labels = problem.sample(37, 999_999)
    errors = softmax(points @ weights.T, axis=1) - np.eye(3)[labels]
    np.testing.assert_allclose(errors.T @ points / 37 + 0.05 * weights, 0, atol=1e-4)


@pytest.mark.parametrize("key", CATALOG)
def test_extreme_settings_stay_finite(key):
    far = [[8, -8], [-8, 8], [8, -8]]
    for start, regularization, steps in itertools.product([far, STARTS["zero"]], [1e-5, 1], [50, 2000]):
        settings = Settings(60, 0, regularization, step_size=1, steps=steps, warm_start=False)
        assert np.isfinite(train_on_circle(CATALOG[key], 2, start, settings)).all()


def test_no_setting_but_a_far_larger_or_smaller_sample_compiles_a_loss_again():
    traces, counts = [], []

    def counted(scores, labels):
        traces.append(scores.shape)
        return losses.softmax_cross_entropy(scores, labels)

    loss = replace(SOFTMAX, function=counted)
    for settings in (
        DEFAULTS,
        Settings(60, 1, 1, 1, 50),
        Settings(170, 2, np.float64(0.1), 0.5, np.int64(333)),
    ):
        path = train_on_circle(loss, 2, STARTS["spread"], settings)
        point_pulls(loss, 2, path, PAPER.sample(settings.sample_size, 0))
        counts.append(len(traces))
    assert counts[0] == counts[-1] > 0


def test_pulls_are_the_lengths_of_the_score_gradients():
    weights, sample = np.random.default_rng(0).normal(size=(60, 3, 2)), PAPER.sample(170, 0)
    errors = softmax(sample.points @ weights.mT, axis=-1) - np.eye(3)[sample.labels]
    np.testing.assert_allclose(
        point_pulls(SOFTMAX, 2, weights, sample), np.linalg.norm(errors, axis=-1), atol=1e-5
    )


@pytest.mark.parametrize(
    "bad",
    [
        {"sample_size": 0},
        {"sample_size": 1001},
        {"seed": -1},
        {"steps": 2.5},
        {"step_size": np.nan},
        {"regularization": -1},
    ],
)
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Settings(**bad)


def test_a_start_is_one_set_of_three_arrows():
    with pytest.raises(ValueError, match=r"shape \(2, 3, 2\)"):
        train_on_circle(SOFTMAX, 2, np.ones((2, 3, 2)), DEFAULTS)
