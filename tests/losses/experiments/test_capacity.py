import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from losses import top_k_accuracy
from losses.catalog import CATALOG
from losses.experiments import (
    FRESH_SEEDS,
    MODELS,
    PAPER_PROBLEM,
    SOFTMAX,
    STARTS,
    Model,
    Run,
    Settings,
    train_on_circle,
)
from losses.experiments.batches import linear_objective
from losses.experiments.capacity import accuracies, climb, reordered_top_1
from losses.experiments.review import ending
from losses.experiments.trainer import Task, advance, begin, objective_value
from tests.losses.experiments.by_hand import population

RUNGS = json.loads((Path(__file__).parents[2] / "reference" / "capacity.json").read_text())["rungs"]
RUN = Run((SOFTMAX, CATALOG["truncated_top_k_entropy"]), 2, STARTS["spread"], Settings())
every_rung = pytest.mark.parametrize("rung", RUNGS, ids=lambda rung: rung["capacity"])

# Equally likely angles, with their label mixes.
POSITIONS = np.linspace(PAPER_PROBLEM.edges[:-1], PAPER_PROBLEM.edges[1:], 8001)[1::2].T.ravel()
ANGLES, MIXES = 2 * np.pi * POSITIONS / 7, PAPER_PROBLEM.mixes.repeat(4000, axis=0)


def scores_of(weights):
    waves = [
        along(wave * ANGLES) for wave in range(1, weights.shape[1] // 2 + 1) for along in (np.cos, np.sin)
    ]
    return (weights @ np.array([np.ones_like(ANGLES), *waves][-weights.shape[1] :])).T


def hits(scores, k):
    return np.stack([top_k_accuracy(scores, np.full(len(scores), label), k=k) for label in range(3)], axis=-1)


@every_rung
def test_accuracy_matches_the_reference(rung):
    best = rung["softmax_on_the_distribution"]
    for k in (1, 2):
        assert 100 * PAPER_PROBLEM.accuracy(best["weights"], k) == pytest.approx(best[f"top_{k}"], abs=0.02)


@every_rung
def test_the_trainer_reaches_the_optimum_of_softmax(rung):
    model, best = Model(rung["capacity"]), rung["softmax_on_the_distribution"]
    angles, labels, masses = population(PAPER_PROBLEM)
    task = Task((model.features(angles).T, labels), masses, 1e-3, Settings.step_size, Settings.steps)
    objective = linear_objective(SOFTMAX.bind(2))
    weights = advance(objective, begin(model.from_arrows(RUN.start)), task, task.steps).params
    assert objective_value(objective, weights, task).item() == pytest.approx(best["objective"], abs=2e-5)
    np.testing.assert_allclose(weights, best["weights"], atol=0.01)


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_accuracy_misses_and_reordering_match_dense_sampling(model):
    random = np.random.default_rng(model.capacity)
    usual = random.normal(size=(4, 3, model.size))
    without_top_waves = [usual[0] * (np.arange(model.size) < size) for size in (0, 1, 3)]
    order = random.normal(size=(3, model.size))
    for weights in [*usual, *without_top_waves, usual[1][[0, 0, 2]]]:
        scores, arcs = scores_of(weights), PAPER_PROBLEM.arcs(weights)
        for k in (1, 2):
            assert PAPER_PROBLEM.accuracy_of(arcs, k) == pytest.approx(
                (hits(scores, k) * MIXES).sum(1).mean(), abs=4e-4
            )
        misses = ((1 - hits(scores, 2)) * MIXES).reshape(5, -1, 3).mean(axis=1) / 5
        np.testing.assert_allclose(PAPER_PROBLEM.misses_of(arcs), misses, atol=4e-4)

        reordered = PAPER_PROBLEM.reordered_arcs(weights, order)
        sorted_guesses = np.where(hits(scores, 2), scores_of(order), -1e6)
        expected = (hits(sorted_guesses, 1) * MIXES).sum(axis=1).mean()
        assert PAPER_PROBLEM.accuracy_of(reordered, 1) == pytest.approx(expected, abs=4e-4)
        assert PAPER_PROBLEM.accuracy_of(reordered, 2) == pytest.approx(PAPER_PROBLEM.accuracy_of(arcs, 2))


def test_a_rung_is_the_run_that_train_on_circle_gives():
    rungs = [rung for batch in climb(RUN, [7]) for rung in batch]
    assert [rung.model for rung in rungs] == list(MODELS)
    for rung in rungs:
        alone = train_on_circle(RUN.pair[1], 2, RUN.start, Settings(seed=7), model=rung.model)
        np.testing.assert_array_equal(alone[0], rung.model.from_arrows(RUN.start).astype(np.float32))
        np.testing.assert_allclose(alone[-1], rung.pair[1], atol=1e-6)


def test_a_run_is_reviewed_with_its_own_model():
    run = replace(RUN, model=Model(2))
    end = ending(run, SOFTMAX)
    assert end.top_2 > 0.95 and not end.unsettled
    assert ending(replace(run, settings=Settings(step_size=0.01, steps=20)), SOFTMAX).unsettled


@pytest.mark.parametrize("rung", RUNGS[:3], ids=lambda rung: rung["capacity"])
def test_medians_over_samples_match_an_independent_trainer(rung):
    trained = [each for batch in climb(RUN, FRESH_SEEDS, [Model(rung["capacity"])]) for each in batch]
    medians = rung["medians_over_200_samples"]
    found = 100 * np.median([accuracies(RUN, each) for each in trained], axis=0)
    np.testing.assert_allclose(found, [medians["softmax"], medians["truncated"]], atol=1.5)
    reordered = 100 * np.median([reordered_top_1(RUN, each, 1) for each in trained])
    assert reordered == pytest.approx(medians["truncated_reordered_top_1"], abs=1.5)


@pytest.mark.parametrize("capacity", [-1, 7, 1.5])
def test_an_impossible_capacity_is_refused(capacity):
    with pytest.raises(ValueError, match="from 0 to 6"):
        Model(capacity)
