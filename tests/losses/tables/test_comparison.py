import csv
import io
from dataclasses import replace

import jax
import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

from losses import top_k_accuracy
from losses.catalog import CATALOG
from losses.tables import TableError, compare, digit_image, digits, models, ranking, to_csv, to_text, training
from losses.tables.splits import assign_folds, prepare_split
from tests.losses.tables.made_up import PAIR, SOFTMAX, TRUNCATED, blobs, compared, dataset_of


def finish(work):
    while True:
        try:
            next(work)
        except StopIteration as stop:
            return stop.value


def first_split(dataset):
    return finish(prepare_split(dataset, assign_folds(dataset, 0), 0))


@pytest.fixture(scope="module")
def digit_steps():
    return list(compare(digits(4), PAIR, 3))


@pytest.mark.filterwarnings("ignore:'C' was deprecated")  # older releases have nothing else
@pytest.mark.parametrize("regularization", [1e-1, 1e-3, 1e-5])
@pytest.mark.parametrize("shape", [(3000, 12, 8), (200, 150, 8)], ids=["tall", "wide"])
def test_softmax_reaches_the_objective_of_scikit_learn(shape, regularization, monkeypatch):
    dataset = blobs(*shape)
    dataset = replace(dataset, features=np.cumsum(dataset.features, axis=1))  # strongly correlated
    split = first_split(dataset)
    seen = np.concatenate([split.train, split.validation])
    labels = dataset.labels[seen]
    path = tuple(value for value in training.LINEAR.regularizations if value >= regularization)
    monkeypatch.setattr(training, "LINEAR", training.LINEAR._replace(regularizations=path))
    falling = iter(range(0, -9, -1))  # so that the last λ is chosen
    monkeypatch.setattr(training.Trainer, "_validation_cost", lambda *_: (yield 0) or next(falling))
    (weights,), _ = finish(training.Trainer(split, 1).train(SOFTMAX))
    ours = log_loss(labels, softmax((split.inputs[seen] @ weights).astype(float), axis=1))
    ours += regularization / 2 * np.sum(weights[1:] ** 2)

    features = StandardScaler().fit_transform(dataset.features[seen].astype(float))
    model = LogisticRegression(C=1 / (regularization * len(labels)), tol=1e-8, max_iter=5000)
    model.fit(features, labels)
    theirs = log_loss(labels, model.predict_proba(features)) + regularization / 2 * np.sum(model.coef_**2)
    assert float(ours) == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize("shape", [(700, 20), (60, 700), (700, 600)], ids=["tall", "few rows", "wide"])
def test_rotating_the_features_keeps_every_product_of_two_rows(shape):
    dataset = blobs(*shape)
    split = first_split(dataset)
    seen = np.concatenate([split.train, split.validation])
    standard = StandardScaler().fit(dataset.features[seen]).transform(dataset.features)
    rotated = split.inputs[:, 1:]
    np.testing.assert_allclose(rotated @ rotated[seen].T, standard @ standard[seen].T, atol=0.01)


@pytest.mark.filterwarnings("ignore:'C' was deprecated")
def test_the_short_plan_for_wide_tables_is_as_accurate_as_scikit_learn():
    dataset = replace(blobs(1500, 600, spread=0.08), test_rows=700)
    ours = compared(dataset, [SOFTMAX], network=False).softmax
    features = StandardScaler().fit(dataset.features[:800]).transform(dataset.features.astype(float))
    model = LogisticRegression(C=1 / 800).fit(features[:800], dataset.labels[:800])
    assert ours.accuracy[1].mean == pytest.approx(model.score(features[800:], dataset.labels[800:]), abs=0.03)


def test_every_row_is_tested_once_and_every_class_is_in_every_part():
    dataset = blobs(rows=30)
    folds = assign_folds(dataset, 0)
    splits = [finish(prepare_split(dataset, folds, fold)) for fold in range(5)]
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(30))
    for split in splits:
        parts = [split.train, split.validation, split.test]
        assert sorted(np.concatenate(parts)) == list(range(30))
        assert all(set(dataset.labels[part]) == set(range(6)) for part in parts)


def test_preprocessing_sees_no_test_rows():
    dataset = replace(blobs(), components=2)
    dataset.features[::7, 0] = np.nan
    split = first_split(dataset)
    dataset.features[split.test] += [100, -5, 3, 0]
    changed = first_split(dataset)
    np.testing.assert_array_equal(changed.inputs[split.train], split.inputs[split.train])
    np.testing.assert_array_equal(changed.variances, split.variances)
    assert np.count_nonzero(split.variances) == 1 + 2


def test_a_feature_known_only_in_test_rows_does_no_harm():
    dataset = blobs()
    dataset.features[assign_folds(dataset, 0) != 0, 0] = np.nan
    assert np.isfinite(first_split(dataset).inputs).all()


def test_copies_share_a_fold_and_a_class_of_one_row_is_tested():
    dataset = blobs()
    dataset = replace(dataset, labels=np.append(dataset.labels[:-1] % 5, 5), copy_of=np.arange(300) % 180)
    folds = assign_folds(dataset, 0)
    np.testing.assert_array_equal(folds[180:], folds[:120])
    result = compared(dataset)
    assert result.tested_rows == 300
    averages = result.softmax.class_average
    assert (averages["common"].classes, averages["rare"].classes, averages["rare"].accuracy[1]) == (5, 1, 0)
    assert averages["all"].accuracy[1] == pytest.approx(averages["common"].accuracy[1] * 5 / 6)


def test_ranks_and_reordering_follow_their_definitions_through_ties():
    random = np.random.default_rng(0)
    (scores, judge), labels = random.integers(5, size=(2, 200, 6)), random.integers(6, size=200)
    for k in (1, 2, 5):
        hits = np.asarray(top_k_accuracy(scores, labels, k=k), bool)
        np.testing.assert_array_equal(ranking.ranks(scores, labels) <= k, hits)
        tops = [ranking.top_classes(row, label, k) for row, label in zip(scores, labels, strict=True)]
        assert [label in top for label, top in zip(labels, tops, strict=True)] == list(hits)
        shortlists = [np.flatnonzero(row >= sorted(row)[-k]) for row in scores]  # with all that tie for last
        first = [
            hit and all(row[label] > row[other] for other in shortlist if other != label)
            for hit, row, label, shortlist in zip(hits, judge, labels, shortlists, strict=True)
        ]
        assert list(ranking.first_after_reordering(scores, judge, labels, k)) == first


def test_shuffled_labels_give_chance_and_no_clear_difference():
    dataset = digits(8)
    result = compared(replace(dataset, labels=np.random.default_rng(0).permutation(dataset.labels)), PAIR, 3)
    assert result.verdict.startswith("Keep softmax") and "No model clearly beats" in result.verdict
    for loss in result.models:
        for k, accuracy in loss.accuracy.items():
            assert accuracy.mean == pytest.approx(k / 10, abs=0.035)


def test_the_truncated_loss_wins_where_a_linear_model_must_choose():
    random = np.random.default_rng(0)
    segment = random.integers(5, size=3000)
    angle = (
        2 * np.pi / 7 * random.uniform(np.array([0, 1, 2, 3, 6])[segment], np.array([1, 2, 3, 6, 7])[segment])
    )
    mixes = np.array([[1, 0, 0], [0, 1, 0], [0.1, 0.4, 0.5], [0.7, 0.3, 0], [0, 0, 1]])
    labels = random.multinomial(1, mixes[segment]).argmax(axis=1)
    result = compared(dataset_of(np.stack([np.cos(angle), np.sin(angle)], axis=1), labels), PAIR, 2)
    plain, truncated = result.results
    assert truncated.gain[2].low > 0 > truncated.gain[1].high
    assert truncated.reordered_top_1.mean == pytest.approx(plain.accuracy[1].mean, abs=0.02)
    assert plain.reordered_top_1 == plain.accuracy[1]
    # The best that any model can do is 84% at top-1 and 98% at top-2.
    assert [result.network.accuracy[k].mean for k in (1, 2)] == pytest.approx([0.84, 0.98], abs=0.025)
    assert result.verdict.startswith("Use a bigger model")


def test_any_loss_can_train_a_network_on_fewer_splits():
    points = np.random.default_rng(0).normal(size=(1000, 2))
    rings = dataset_of(points, (3 * np.hypot(*points.T)).astype(int).clip(0, 5))
    result = compared(rings, hidden=64, splits=1)
    assert result.network is None and result.tested_rows == 200
    assert all(loss.accuracy[2].mean > 0.97 for loss in result.results)
    assert compared(blobs(), hidden=64, splits=1).results[1].examples


def test_a_fixed_test_set_is_scored_alone_and_never_trained_on():
    dataset = blobs(spread=9)
    dataset.labels[-60:] = (dataset.labels[-60:] + 1) % 6
    result = compared(replace(dataset, test_rows=60))
    assert (result.tested_rows, result.splits) == (60, 1)
    assert [model.accuracy[1].mean for model in (result.softmax, result.network)] == [0, 0]


def test_progress_rises_to_one_and_the_result_comes_last(digit_steps):
    *progress, result = digit_steps
    fractions = [step.fraction for step in progress]
    assert fractions == sorted(fractions) and fractions[-1] == 1
    plain, truncated = result.results
    assert list(plain.accuracy) == list(range(1, 10))
    for k, gain in truncated.gain.items():
        assert gain.mean == pytest.approx(truncated.accuracy[k].mean - plain.accuracy[k].mean)


def test_examples_are_found_by_one_loss_and_missed_by_the_other(digit_steps):
    examples, source = digit_steps[-1].results[1].examples, load_digits()
    assert [example.found_by for example in examples] == [TRUNCATED] * 3 + [SOFTMAX] * 3
    for example in examples:
        assert [key for key, top in example.top_k.items() if example.true_class in top] == [example.found_by]
        assert example.true_class == str(source.target[example.row - 1])
        np.testing.assert_array_equal(16 * digit_image(example.row), source.images[example.row - 1])


def test_more_components_help_and_compile_nothing(digit_steps, caplog):
    with jax.log_compiles():
        result = compared(digits(40), PAIR, 3)
    assert "Compiling" not in caplog.text
    assert result.results[0].accuracy[1].low > 0.93 > digit_steps[-1].results[0].accuracy[1].high


def test_a_loss_gets_the_same_result_in_any_company():
    alone = compared(blobs(), [TRUNCATED], 2).results[0]
    assert compared(blobs(), ["top_k_hinge_beta", TRUNCATED], 2).results[1].accuracy == alone.accuracy
    assert compared(blobs(), [SOFTMAX, SOFTMAX], 2).results[1].gain[2].mean == 0


@pytest.mark.parametrize("key", CATALOG)
def test_every_loss_learns_and_takes_no_notice_of_spare_classes(key):
    split, loss = first_split(blobs()), CATALOG[key]
    start = models.first_weights(split, 0)
    weights = finish(models.fit(loss, 2, split, split.train, start, 1e-2, 80, training.LINEAR.pace))
    scores, labels = models.scores(weights, split.inputs[split.test]), split.labels[split.test]
    assert np.mean(ranking.ranks(scores, labels) <= 2) > 0.5  # chance is a third

    def slopes(scores):
        return jax.grad(lambda scores: loss.bind(2)(scores, labels % 3).sum())(scores)

    padded = np.pad(scores[:, :3], [(0, 0), (0, 1)], constant_values=-np.inf)
    np.testing.assert_allclose(slopes(padded), np.pad(slopes(scores[:, :3]), [(0, 0), (0, 1)]), atol=1e-4)


def test_similar_tables_share_code_and_a_programs_own_code_stays_compiled(caplog):
    own = jax.jit(lambda x: x + 1)
    own(1.0)
    compared(blobs())
    with jax.log_compiles():
        compared(blobs(rows=77, features=6, classes=7))
        own(2.0)
    assert "Compiling" not in caplog.text


@pytest.mark.parametrize(
    ("losses", "k", "message"),
    [(PAIR, 6, "from 1 to 5, not 6"), (PAIR, 0, "not 0"), (["sofmax"], 2, "“sofmax”. Choose from: softmax")],
)
def test_a_bad_request_names_the_remedy(losses, k, message):
    with pytest.raises(TableError, match=message):
        compared(blobs(), losses, k)


def test_csv_holds_the_results_and_no_formula(digit_steps):
    result = digit_steps[-1]
    table = list(csv.DictReader(io.StringIO(to_csv(replace(digits(4), label='=A1,"x";=B1'), result))))
    assert {row["label"] for row in table} == {'\'=A1,"x",=B1'}
    expected = [estimate.mean for loss in result.results for estimate in loss.accuracy.values()]
    assert [float(row["accuracy"]) for row in table] == pytest.approx(expected, abs=1e-6)


def test_names_cannot_control_a_terminal():
    dataset = replace(blobs(), class_names=[f"\x1b[2J\u202e{code}" for code in range(6)])
    text = to_text(compared(dataset), full=True)
    assert r"\x1b[2J\u202e" in text
    assert text.replace("\n", "").isprintable()
