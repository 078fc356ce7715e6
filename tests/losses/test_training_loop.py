"""What real training loops bring: half precision, label columns, padding, strict settings and sharding."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import losses
from losses.catalog import CATALOG
from tests.losses.definitions import with_gradient
from tests.losses.two_devices import SHAPES

BINDERS = {key: loss.bind for key, loss in CATALOG.items()}
BINDERS["top_k_accuracy"] = lambda k: partial(losses.top_k_accuracy, k=k)
BINDERS["circle_loss"] = lambda k: lambda rows, labels: losses.circle_loss(labels, rows)
every_function = pytest.mark.parametrize("bind", BINDERS.values(), ids=list(BINDERS))


def batch(rows, classes):
    rng = np.random.default_rng(0)
    return rng.normal(size=(rows, classes)).astype(np.float32), rng.integers(classes, size=rows)


@pytest.mark.parametrize("dtype", [jnp.bfloat16, jnp.float16, jnp.float8_e4m3fn])
def test_the_mean_of_many_hits_is_right_in_low_precision(dtype):
    scores = jnp.asarray(np.resize([1, 0, 0], (4096, 3)), dtype)
    hits = losses.top_k_accuracy(scores, np.arange(4096) % 4 // 3, k=1)
    assert hits.dtype == jnp.float32
    assert np.asarray(hits).mean() == 0.75


@every_function
def test_labels_may_be_a_column(bind):
    scores, labels = batch(6, 3)
    assert_array_equal(bind(2)(scores, labels[:, None]), bind(2)(scores, labels), strict=True)
    assert jax.eval_shape(bind(2), scores, labels[:, None]).shape == (6,)


@every_function
def test_argmax_is_advised_only_for_labels_that_could_be_one_hot(bind):
    scores, labels = batch(6, 3)
    with pytest.raises(ValueError, match="argmax"):
        bind(2)(scores, np.eye(3, dtype=int)[labels])
    for misshapen in (labels[None], labels[:5, None], labels[:, None, None]):
        with pytest.raises(ValueError, match=r"one integer per example\.$"):
            bind(2)(scores, misshapen)


def test_a_constant_column_of_labels_is_checked_inside_jit():
    labels = jnp.array([[0], [-100]])
    with pytest.raises(ValueError, match=r"label -100 .* padding"):
        jax.jit(lambda scores: losses.softmax_cross_entropy(scores, labels))(np.zeros((2, 3)))


@pytest.mark.parametrize("classes", [3, 12])
@pytest.mark.parametrize("key", ["softmax_cross_entropy", "top_k_entropy"])
def test_masked_padding_leaves_the_gradient_of_the_real_rows(key, classes):
    """test_properties.py checks the rows of every loss. This is the whole step, in both modes."""
    features, labels = batch(8, classes)
    labels[5:] = -100
    loss, weights = CATALOG[key].bind(2), np.eye(classes, dtype=np.float32)

    @jax.jit
    def gradients(weights, labels):
        def masked(weights):
            return jnp.where(labels != -100, loss(features @ weights, labels), 0).sum()

        real = jax.grad(lambda weights: loss(features[:5] @ weights, labels[:5]).sum())
        return real(weights), jax.grad(masked)(weights), jax.jacfwd(masked)(weights)

    wanted, *results = gradients(weights, labels)
    assert_allclose(results, [wanted, wanted], atol=1e-5, equal_nan=False)


@pytest.mark.parametrize("form", ["similarity", "paper"])
def test_padding_is_in_no_pair_of_circle_loss(form):
    rows, labels = batch(9, 3)
    rows[8], labels[6:] = np.nan, -100

    @jax.jit
    @with_gradient
    def run(rows, labels):
        return losses.circle_loss(labels, rows, gamma=2, form=form, where=labels != -100)

    for padded, real in zip(run(rows, labels), run(rows[:6], labels[:6]), strict=True):
        assert_allclose(padded[:6], real, atol=1e-5, equal_nan=False)
        assert_array_equal(padded[6:], 0)


@every_function
@pytest.mark.parametrize(("classes", "k"), SHAPES)
def test_strict_promotion_settings_allow_every_function(bind, classes, k):
    """These settings act while JAX traces, so nothing needs to be compiled."""
    dtypes = [(jnp.bfloat16, jnp.uint8), (jnp.int16, jnp.int32)][classes % 2]
    scores, labels = map(jax.ShapeDtypeStruct, [(2, 5, classes), (2, 5)], dtypes)
    function = bind(k) if dtypes[0] == jnp.int16 else with_gradient(bind(k))
    with jax.numpy_rank_promotion("raise"), jax.numpy_dtype_promotion("strict"):
        jax.eval_shape(jax.vmap(function), scores, labels)
        jax.eval_shape(jax.vmap(with_gradient(bind(k))), scores.update(dtype=jnp.float32), labels)


def test_a_sharded_batch_gives_the_same_values_and_gradients():
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-m", "tests.losses.two_devices"], check=True, cwd=root)
