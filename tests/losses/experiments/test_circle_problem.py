import json
from pathlib import Path

import numpy as np
import pytest

from losses import top_k_accuracy
from losses.experiments import DEFAULT_SEED, PROBLEMS, CircleProblem

REFERENCE = json.loads((Path(__file__).parents[2] / "reference" / "circle_problem.json").read_text())
PAPER = CircleProblem()
RNG = np.random.default_rng(0)
OTHERS = [
    CircleProblem(np.append(0, RNG.uniform(0.1, 3, count).cumsum()), RNG.dirichlet([0.5] * 3, count))
    for count in (1, 2, 9)
]
# Small whole numbers give equal, collinear and zero arrows, and cuts that fall on 0 or on one another.
WEIGHTS = np.concatenate([RNG.normal(size=(15, 3, 2)), RNG.integers(-1, 2, (25, 3, 2))])


def scores_at(weights, angles):
    return (
        np.cos(angles)[..., None] * weights[..., None, :, 0]
        + np.sin(angles)[..., None] * weights[..., None, :, 1]
    )


@pytest.mark.parametrize("case", REFERENCE["exact_accuracy"])
def test_accuracy_matches_the_reference(case):
    for k in (1, 2):
        assert 100 * PAPER.accuracy(case["arrows"], k=k) == pytest.approx(case[f"top_{k}"], abs=1e-6)


@pytest.mark.parametrize("problem", [PAPER, *OTHERS])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_accuracy_matches_dense_sampling(problem, k):
    nodes = 9000 // len(problem.mixes)
    positions = np.linspace(problem.edges[:-1], problem.edges[1:], 2 * nodes + 1)[1::2].T.ravel()
    scores = scores_at(WEIGHTS, 2 * np.pi * positions / problem.edges[-1])
    hits = np.stack(
        [top_k_accuracy(scores, np.full(scores.shape[:-1], label), k=k) for label in range(3)], -1
    )
    expected = (hits * problem.mixes.repeat(nodes, axis=0)).sum(axis=-1).mean(axis=-1)
    np.testing.assert_allclose(problem.accuracy(WEIGHTS, k), expected, atol=4e-4)


def test_accuracy_takes_any_batch_shape_and_ignores_shift_and_scale():
    singly = [PAPER.accuracy(weights) for weights in WEIGHTS]
    np.testing.assert_allclose(PAPER.accuracy(WEIGHTS.reshape(4, 10, 3, 2)).ravel(), singly)
    np.testing.assert_allclose(PAPER.accuracy(1e-6 * (WEIGHTS + np.array([3, -2]))), singly, atol=1e-12)


@pytest.mark.parametrize("problem", [PAPER, *OTHERS])
def test_arcs_cover_the_circle_with_one_ranking_and_one_segment_each(problem):
    cuts, ranks, segments = problem.arcs(WEIGHTS)
    assert ranks.shape == (len(WEIGHTS), len(problem.mixes) + 6, 3)
    assert (cuts[:, 0] == 0).all() and (cuts[:, -1] == 2 * np.pi).all() and (np.diff(cuts) >= 0).all()
    real = np.diff(cuts) > 1e-9
    for fraction in (0.01, 0.99):
        angles = cuts[:, :-1] + fraction * np.diff(cuts)
        scores = scores_at(WEIGHTS, angles)
        at_least_as_high = (scores[..., None, :] >= scores[..., None]).sum(axis=-1) - 1
        assert (ranks == at_least_as_high)[real].all()
        assert ((problem.angles[segments] < angles) & (angles < problem.angles[segments + 1]))[real].all()


def test_one_direction():
    assert PAPER.mix_at(np.pi).tolist() == [0.7, 0.3, 0]
    assert PAPER.mix_at(-0.1).tolist() == [0, 0, 1]
    assert PAPER.mix_at(2 * np.pi).tolist() == [1, 0, 0]


def test_ceilings():
    assert [PAPER.ceiling(k) for k in (1, 2, 3)] == pytest.approx([0.84, 0.98, 1])


def test_samples_never_change_because_links_name_them():
    sample = PAPER.sample(200, DEFAULT_SEED)
    assert sample.angles[:3] == pytest.approx(
        [2.7879752248554155, 1.8941807235526356, 1.8012705342884676], abs=1e-12
    )
    assert sample.labels[:20].tolist() == [0, 2, 1, 0, 2, 2, 1, 0, 1, 2, 1, 0, 2, 0, 2, 2, 2, 0, 1, 0]
    assert np.bincount(sample.labels).tolist() == [65, 56, 79]
    assert (PAPER.sample(20, DEFAULT_SEED).angles == sample.angles[:20]).all()


def test_samples_follow_the_distribution():
    angles, points, labels = PAPER.sample(200_000, seed=1)
    shares, *_ = np.histogram2d(angles * 7 / (2 * np.pi), labels, bins=[range(8), range(4)], density=True)
    per_unit = (PAPER.mixes / np.diff(PAPER.edges)[:, None])[[0, 1, 2, 3, 3, 3, 4]] / 5
    np.testing.assert_allclose(shares, per_unit, atol=0.003)
    assert (shares[per_unit == 0] == 0).all()
    np.testing.assert_allclose(points @ [1, 1j], np.exp(1j * angles))


def test_problems_are_immutable_values():
    edges = np.array([0.0, 1, 2, 3, 6, 7])
    problem = CircleProblem(edges)
    edges[1] = 0.5
    assert problem == PAPER and hash(problem) == hash(PAPER)
    assert len(set(PROBLEMS.values())) == len(PROBLEMS)
    with pytest.raises(ValueError, match="read-only"):
        problem.mixes[0, 0] = 0
    with pytest.raises(AttributeError):
        problem.edges = edges


@pytest.mark.parametrize(
    ("edges", "mixes", "message"),
    [
        ([0], [], "two or more"),
        ([0, np.inf], [[1, 0, 0]], "finite"),
        ([1, 2], [[1, 0, 0]], "start at 0"),
        ([0, 1, 1], [[1, 0, 0]] * 2, "rise"),
        ([0, 1, 2], [[1, 0, 0]], "each of 2 segments"),
        ([0, 1, 2], [[1, 0, 0], [0.5, 0.4, 0]], "Segment 2"),
        ([0, 1], [[1.5, -0.5, 0]], "Segment 1"),
        ([0, 1], [[np.nan, 1, 0]], "Segment 1"),
    ],
)
def test_impossible_problems_are_refused(edges, mixes, message):
    with pytest.raises(ValueError, match=message):
        CircleProblem(edges, mixes)


@pytest.mark.parametrize(
    ("weights", "k", "message"),
    [(np.ones((2, 3)), 2, "shape"), (np.full((3, 2), np.nan), 2, "NaN"), (np.ones((3, 2)), 0, "k is 0")],
)
def test_bad_weights_and_k_are_refused(weights, k, message):
    with pytest.raises(ValueError, match=message):
        PAPER.accuracy(weights, k)
