"""What holds for every loss in the catalogue. Batches share one size, so each loss compiles once a shape."""

from functools import partial

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from losses.catalog import CATALOG
from tests.losses.definitions import expected, quick_jit, run

ROWS = 24
# One shape (classes, k) for each way of ranking: unrolled, by short lists, from a shortlist, by long lists.
SHAPES = [(3, 2), (12, 4), (205, 3), (70, 40)]
every_loss = pytest.mark.parametrize("loss", CATALOG.values(), ids=list(CATALOG))


class Case:
    """One loss at one shape, with seeded examples."""

    def __init__(self, loss, classes, k, **options):
        self.loss, self.classes, self.k = loss, classes, k
        self.rng = np.random.default_rng(classes)
        self.labels = self.rng.integers(classes, size=ROWS)
        self.is_own = self.labels[:, None] == np.arange(classes)
        self.run = partial(run, loss.function.__name__, labels=self.labels, **loss.options(k) | options)
        self.expected = partial(
            expected, loss.function.__name__, labels=self.labels, **loss.options(k) | options
        )

    def scores(self):
        """Small to large, with the true class well ahead in some rows. Exact in float32, even if shifted."""
        spread = np.geomspace(0.1, 6, ROWS)[:, None]
        scores = self.rng.normal(size=self.is_own.shape) + self.is_own * self.rng.uniform(0, 3, (ROWS, 1))
        return np.round(scores * spread * 2**16) / 2**16

    def tied_scores(self):
        scores = self.rng.integers(-1, 2, self.is_own.shape) * self.rng.choice([0.5, 1], (ROWS, 1))
        scores[0] = 0
        return scores

    def assert_matches_definition(self, scores, tolerance=2e-5):
        values, gradients = self.run(scores)
        assert_allclose(values, self.expected(scores), rtol=tolerance, atol=tolerance, equal_nan=False)
        assert_allclose(gradients.sum(-1), 0, atol=tolerance)
        assert (gradients[~self.is_own] >= -tolerance).all()
        return values, gradients


@pytest.fixture(params=[(key, *shape) for key in CATALOG for shape in SHAPES], ids=str)
def case(request):
    key, classes, k = request.param
    return Case(CATALOG[key], classes, k)


def slope(case, scores, direction, step=1e-7):
    """The definition's one-sided derivative."""
    return (case.expected(scores + step * direction) - case.expected(scores)) / step


def test_value_and_gradient_match_the_definition(case):
    scores, direction = case.scores(), case.rng.normal(size=case.is_own.shape)
    _, gradients = case.assert_matches_definition(scores)
    assert_allclose((gradients * direction).sum(-1), slope(case, scores, direction), atol=1e-4)


def test_shifting_scores_or_renaming_classes_changes_nothing(case):
    scores, order = case.scores(), case.rng.permutation(case.classes)
    values, gradients = case.run(scores)
    moved = case.run(scores[:, order] + 64, labels=np.argsort(order)[case.labels])
    assert_allclose(moved[0], values, atol=2e-5)
    assert_allclose(moved[1], gradients[:, order], atol=2e-5)


def test_tied_rivals_share_the_push_evenly(case):
    scores = case.tied_scores()
    _, gradients = case.assert_matches_definition(scores)
    for row, gradient, own in zip(scores, gradients, case.is_own, strict=True):
        for level in np.unique(row[~own]):
            assert np.ptp(gradient[(row == level) & ~own]) <= 1e-7
    # Moving tied classes together keeps the tie, so the push on them must lie between the one-sided slopes.
    together = scores == 0
    push = (gradients * together).sum(-1)
    slopes = [slope(case, scores, together, step) for step in (1e-7, -1e-7)]
    assert (np.min(slopes, 0) - 1e-4 <= push).all()
    assert (push <= np.max(slopes, 0) + 1e-4).all()


def test_convex_exactly_where_the_catalogue_says(case):
    """A convex loss lies above its tangents, at kinks too, where that makes the gradient a subgradient."""
    rival = np.roll(case.is_own, 1, axis=-1)
    clearances = []
    for start in (case.scores(), case.tied_scores(), case.scores() + 12.0 * rival):
        values, gradients = case.run(start)
        for step in (case.scores() / 20, case.scores(), 30.0 * rival):
            clearances.append(case.run(start + step)[0] - values - (gradients * step).sum(-1))
    assert (np.min(clearances) > -1e-4) == case.loss.is_convex(case.k)


def test_huge_scores(case):
    case.assert_matches_definition(np.round(case.rng.uniform(-1e4, 1e4, case.is_own.shape)))
    case.assert_matches_definition(2e4 * case.tied_scores().clip(-0.5, 0.5))


def test_masked_rivals_are_the_limit_of_weak_ones(case):
    scores = case.scores()
    masked = (case.rng.random(scores.shape) < np.linspace(0, 1, ROWS)[:, None]) & ~case.is_own
    values, gradients = case.assert_matches_definition(np.where(masked, -np.inf, scores))
    assert_array_equal(gradients[masked], 0)
    assert_allclose(gradients, case.run(np.where(masked, -1e5, scores))[1], atol=1e-5)
    if "k" in case.loss.options(case.k) and "beta" not in case.loss.key:
        assert_array_equal(values[(~masked).sum(-1) - 1 < case.k], 0)


def test_nan_spoils_its_own_row_only(case):
    scores = case.scores()
    clean = case.run(scores)
    scores[np.arange(12), np.linspace(0, case.classes - 1, 12).astype(int)] = [np.nan, -np.nan] * 6
    for result, unspoiled in zip(case.run(scores), clean, strict=True):
        assert np.isnan(result[:12]).reshape(12, -1).any(-1).all()
        assert_array_equal(result[12:], unspoiled[12:])


def test_a_stray_label_has_a_nan_loss_and_no_gradient_whatever_its_row_holds(case):
    scores, labels = case.scores(), case.labels.copy()
    clean = case.run(scores)
    labels[:8] = [-1, case.classes, -case.classes, 2**30, -100, -100, -100, -100]
    scores[5:8] = [[np.nan], [-np.inf], [np.inf]]
    values, gradients = case.run(scores, labels=labels)
    assert np.isnan(values[:8]).all()
    assert_array_equal(gradients[:8], 0)
    assert_array_equal(values[8:], clean[0][8:])
    assert_array_equal(gradients[8:], clean[1][8:])


@every_loss
@pytest.mark.parametrize(("classes", "k"), SHAPES[:2])
def test_forward_mode_under_vmap_agrees_at_ties_and_masks(loss, classes, k):
    case = Case(loss, classes, k)
    scores = np.where(case.rng.random((ROWS, classes)) < 0.4 * ~case.is_own, -np.inf, case.tied_scores())
    forward = quick_jit(jax.vmap(jax.jacfwd(loss.bind(k))))(scores, case.labels)
    assert_allclose(forward, case.run(scores)[1], atol=1e-6, equal_nan=False)
    assert_array_equal(forward[np.isinf(scores)], 0)


@pytest.mark.parametrize("key", ["top_k_hinge_alpha", "smooth_top_k_hinge_alpha", "truncated_top_k_entropy"])
@pytest.mark.parametrize(("classes", "k"), SHAPES[:2])
def test_fusing_the_model_into_the_loss_changes_nothing(key, classes, k):
    """XLA may round a product differently in each loop that recomputes it, which must not reorder rivals."""
    case = Case(CATALOG[key], classes, k)

    def model(first, second):
        return 1.7 * first + second * second - 6 * ~case.is_own

    inputs = case.scores(), case.scores()
    gradient = jax.grad(lambda scores: case.loss.bind(k)(scores, case.labels).sum())
    fused = jax.jit(lambda *inputs: gradient(model(*inputs)))(*inputs)
    assert_allclose(fused, case.run(model(*inputs))[1], atol=1e-4, equal_nan=False)


@every_loss
def test_hessian_is_the_slope_of_the_gradient(loss):
    case = Case(loss, 12, 4)
    scores, direction = case.scores(), case.rng.normal(size=(ROWS, 12)) * 1e-7
    with jax.enable_x64():
        gradient = jax.grad(lambda scores: loss.bind(4)(scores, case.labels).sum())
        with_change = quick_jit(lambda scores: jax.jvp(gradient, [scores], [direction]))
        at, change = with_change(scores)
        assert_allclose(change, with_change(scores + direction)[0] - at, atol=1e-12)


@pytest.mark.parametrize(
    ("key", "top_1_key"),
    [
        ("top_k_hinge_alpha", "multiclass_hinge"),
        ("top_k_hinge_beta", "multiclass_hinge"),
        ("smooth_top_k_hinge_alpha", "smooth_multiclass_hinge"),
        ("smooth_top_k_hinge_beta", "smooth_multiclass_hinge"),
        ("top_k_entropy", "softmax_cross_entropy"),
        ("truncated_top_k_entropy", "softmax_cross_entropy"),
    ],
)
def test_collapse_at_k_1(key, top_1_key):
    case, top_1 = Case(CATALOG[key], 12, 1), Case(CATALOG[top_1_key], 12, 1)
    assert CATALOG[key].at_k_1.removeprefix("the ") == CATALOG[top_1_key].label()
    assert CATALOG[key].is_convex(1)
    for scores in (case.scores(), case.tied_scores()):
        for ours, theirs in zip(case.run(scores), top_1.run(scores), strict=True):
            assert_allclose(ours, theirs, atol=1e-5)


def test_subset_hinge_at_k_1_is_softmax_with_a_margin():
    case = Case(CATALOG["top_k_subset_hinge"], 12, 1, temperature=0.5)
    scores = case.scores()
    softmax = expected("softmax_cross_entropy", (scores + ~case.is_own) / 0.5, case.labels)
    assert_allclose(case.run(scores)[0], 0.5 * softmax, atol=1e-5)


@pytest.mark.parametrize(
    ("key", "classes", "k", "options"),
    [
        *[
            (f"top_k_hinge_{variant}", 12, 4, {"smoothing": smoothing})
            for variant in ("alpha", "beta")
            for smoothing in (1e-6, 1e4)
        ],
        ("smooth_top_k_hinge_alpha", 8, 2, {}),
        ("smooth_top_k_hinge_beta", 8, 5, {}),
        ("top_k_subset_hinge", 12, 4, {"temperature": 1e-4}),
        ("top_k_entropy", 300, 299, {}),
        ("truncated_top_k_entropy", 300, 280, {}),
    ],
    ids=str,
)
def test_extreme_options(key, classes, k, options):
    case = Case(CATALOG[key], classes, k, **options)
    for scores in (case.scores(), case.tied_scores(), 1e4 * case.tied_scores()):
        case.assert_matches_definition(scores)
