"""The kinds of input that work, the errors for those that do not, and top-k accuracy."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from beartype import beartype
from jaxtyping import TypeCheckError, jaxtyped
from numpy.testing import assert_allclose, assert_array_equal

import losses
from losses.catalog import CATALOG
from tests.losses.definitions import expected

SCORES, LABELS = np.array([[2, 0, -1], [0, 3, 1]]), np.array([0, 2])
FUNCTIONS = {key: loss.bind(2) for key, loss in CATALOG.items() if not loss.smoothing}
FUNCTIONS["top_k_accuracy"] = partial(losses.top_k_accuracy, k=2)
every_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=list(FUNCTIONS))
TAKING_K = [function.func for function in FUNCTIONS.values() if "k" in function.keywords]


@pytest.mark.parametrize("name", ["softmax_cross_entropy", "top_k_entropy"])
@pytest.mark.parametrize("classes", [3, 12])
@pytest.mark.parametrize("dtype", [jnp.float16, jnp.bfloat16, jnp.int16])
def test_results_follow_the_precision_of_the_scores(name, classes, dtype):
    scores = jnp.asarray(np.resize([1e4, -1e4, 0, 3, 1], (2, classes)), dtype)
    values = FUNCTIONS[name](scores, LABELS)
    assert values.dtype == (jnp.float32 if dtype == jnp.int16 else dtype)
    wanted = expected(name, scores, LABELS, **FUNCTIONS[name].keywords)
    assert_allclose(np.asarray(values, float), wanted, rtol=2 * float(jnp.finfo(values.dtype).eps), atol=1e-6)


@every_function
def test_lists_and_unbatched_rows(function):
    values = function(SCORES.tolist(), LABELS.tolist())
    assert values.dtype == jnp.float32
    assert_allclose(function([0.0, 3.0, 1.0], 2), values[1], rtol=1e-6, strict=True)


def test_a_list_may_hold_traced_scores():
    slope = jax.grad(lambda score: losses.softmax_cross_entropy([score, 0.0], 0))(0.0)
    assert slope == -0.5


def test_narrow_labels_reach_any_class():
    scores = np.arange(300.0)[None]
    assert losses.multiclass_hinge(scores, np.array([255], np.uint8)) == 45


@every_function
@pytest.mark.parametrize("batch", [(), (1,), (0,), (2, 5)])
@pytest.mark.parametrize("classes", [3, 150])
def test_shapes_are_as_annotated(function, batch, classes):
    checked = partial(jaxtyped(typechecker=beartype)(function.func), **function.keywords)
    scores = jax.ShapeDtypeStruct((*batch, classes), jnp.float16)
    result = jax.eval_shape(checked, scores, jax.ShapeDtypeStruct(batch, jnp.int32))
    assert result.shape == batch
    assert result.dtype == (jnp.float32 if function.func is losses.top_k_accuracy else jnp.float16)
    with pytest.raises(TypeCheckError):
        checked(scores=jnp.zeros((2, 3)), labels=jnp.zeros(3, int))


@every_function
@pytest.mark.parametrize(
    ("scores", "labels", "message"),
    [
        (SCORES, [0, 3], "label 3 .* from 0 to 2"),
        (SCORES, jnp.array([-1, 0]), "label -1 .* from 0 to 2"),
        (SCORES, [0, 2**32], "label 4294967296 "),
        (SCORES, [0.0, 1.0], "float64.* pass integers"),
        (SCORES, [0], r"\(1,\).*\(2,\).* one integer per example"),
        (SCORES, np.eye(3, dtype=int)[:2], r"\(2, 3\).*argmax"),
        ([[1.0], [2.0]], [0, 0], r"\(2, 1\).* at least 2 classes"),
        (1.0, 0, "at least 2 classes"),
        ([["a", "b", "c"]], [0], "floats or integers"),
    ],
)
def test_bad_arrays_are_named(function, scores, labels, message):
    with pytest.raises(ValueError, match=message):
        function(scores, labels)


def test_constant_labels_are_checked_inside_jit():
    with pytest.raises(ValueError, match="label 3 "):
        jax.jit(lambda scores: losses.softmax_cross_entropy(scores, [0, 3]))(SCORES)


@pytest.mark.parametrize("function", TAKING_K)
def test_bad_k_is_named(function):
    for k in (0, -1, 1.5, True, "2", None):
        with pytest.raises(ValueError, match=f"k={k!r} .* whole number"):
            function(SCORES, LABELS, k=k)
    with pytest.raises(ValueError, match=r"k is traced.*static_argnames"):
        jax.jit(function)(SCORES, LABELS, k=2)
    if function is not losses.top_k_accuracy:
        with pytest.raises(ValueError, match=r"k=3 .* from 1 to 2"):
            function(SCORES, LABELS, k=3)
    assert_array_equal(function(SCORES, LABELS, k=np.int64(2)), function(SCORES, LABELS, k=2))


@pytest.mark.parametrize("value", [-0.5, np.nan, np.inf, "1"])
def test_bad_smoothing_and_temperature_are_named(value):
    for name in ("multiclass_hinge", "top_k_hinge_alpha", "top_k_hinge_beta"):
        with pytest.raises(ValueError, match=f"smoothing={value!r} .* 0 or more"):
            FUNCTIONS[name](SCORES, LABELS, smoothing=value)
    for temperature in (value, 0):
        with pytest.raises(ValueError, match=f"temperature={temperature!r} .* above 0"):
            FUNCTIONS["top_k_subset_hinge"](SCORES, LABELS, temperature=temperature)


@pytest.mark.parametrize("k", [1, 2, 5, 6, 10**12])
def test_accuracy_counts_ties_against_the_model(k):
    rng = np.random.default_rng(0)
    scores, labels = rng.choice([-np.inf, 0, 1, 2, np.inf], (200, 6)), rng.integers(6, size=200)
    scores[0] = 0
    hits = [sum(np.delete(row, y) >= row[y]) < k for row, y in zip(scores, labels, strict=True)]
    assert_array_equal(losses.top_k_accuracy(scores, labels, k=k), hits)
    assert hits[0] == (k >= 6)


@pytest.mark.parametrize("k", [2, 3])
def test_accuracy_of_nan_is_a_miss_and_of_a_stray_label_is_nan(k):
    scores = np.array([[np.nan, 0, 0], [5, np.nan, 0], [0, 0, 5], [0, 0, 5], [0, 0, 5]])
    hits = jax.jit(partial(losses.top_k_accuracy, k=k))(scores, np.array([0, 0, -1, 3, 2]))
    assert_array_equal(hits, [0, 0, np.nan, np.nan, 1])


def test_import_is_light_and_changes_no_setting():
    script = """
import sys, jax
settings = dict(jax.config.values)
import losses, losses.catalog
assert settings.items() <= jax.config.values.items()
heavy = {"optax", "sklearn", "pandas", "panel", "bokeh", "app", "losses.experiments", "losses.tables"}
assert not heavy & set(sys.modules), heavy & set(sys.modules)
assert not jax._src.xla_bridge.backends_are_initialized(), "a server could not fork"
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(losses.__file__).parents[1])
