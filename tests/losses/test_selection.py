"""Selecting the top k: the network against NumPy's sort, and the accelerators' path against the CPU's."""

from functools import partial

import jax
import numpy as np
import pytest
from jax import export
from numpy.testing import assert_allclose, assert_array_equal

from losses.catalog import CATALOG
from losses.selection import _merger, _sorter, largest
from tests.losses.definitions import quick_jit, run, with_gradient


def awkward_rows(classes):
    """Random, sorted both ways, tied, masked, a rounding error apart, and of every magnitude."""
    rng = np.random.default_rng(classes)
    normal = rng.normal(size=(8, classes))
    rows = [
        normal,
        np.sort(normal),
        -np.sort(normal),
        np.round(normal * np.linspace(0, 3, 8)[:, None]),
        np.where(rng.random(normal.shape) < np.linspace(0.5, 1, 8)[:, None], -np.inf, normal),
        1 + np.round(normal * 3) * 2.0**-23,
        normal * 10.0 ** rng.uniform(-30, 30, normal.shape),
    ]
    # The largest values at a fixed stride, so that some rows have them all in one group of the shortlist.
    rows += [normal[:1] + 9 * (np.arange(classes) % stride == 0) for stride in range(1, 61)]
    return np.concatenate(rows).astype(np.float32)


def through(stages, lists):
    places = np.arange(lists.shape[-1])
    for stage in stages:
        lists = np.where(
            places > stage, np.maximum(lists, lists[:, stage]), np.minimum(lists, lists[:, stage])
        )
    return lists


def test_the_networks_sort_lists_of_any_length():
    rng = np.random.default_rng(0)
    for length in range(2, 131):
        lists = rng.normal(size=(50, length))
        assert_array_equal(through(_sorter(length), lists), np.sort(lists))
        valleys = np.abs(np.arange(length) - rng.uniform(0, length, (50, 1)))
        assert_array_equal(through(_merger(length), valleys), np.sort(valleys))


@pytest.mark.parametrize(("classes", "k"), [(9, 11), (26, 6), (64, 2), (333, 17), (1000, 6)])
def test_largest_is_exact(classes, k):
    rows = awkward_rows(classes)
    wanted = -np.sort(-np.pad(rows, [(0, 0), (0, k)], constant_values=-np.inf))[:, :k]
    assert_array_equal(jax.jit(partial(largest, k=k))(rows[None])[..., 0].T, wanted)


@pytest.mark.parametrize("key", [key for key, loss in CATALOG.items() if "k" in loss.options(1)])
def test_the_accelerator_path_gives_the_same_values_and_gradients(key):
    """The program is lowered for a GPU, and then run on the CPU."""
    loss, classes, k = CATALOG[key], 70, 40
    rng = np.random.default_rng(0)
    scores, labels = awkward_rows(classes)[:48:2], rng.integers(classes, size=24, dtype=np.int32)
    scores[np.arange(24), labels] = 0
    scores[0, 5] = np.nan
    on_any_platform = [export.DisabledSafetyCheck.platform()]
    function = jax.jit(with_gradient(loss.bind(k)))
    for_gpu = export.export(function, platforms=["cuda"], disabled_checks=on_any_platform)(scores, labels)

    wanted = run(loss.function.__name__, scores, labels, **loss.options(k))
    values, gradients = quick_jit(for_gpu.call)(scores, labels)
    assert_allclose(values, wanted[0], rtol=1e-5, atol=1e-5)
    assert_allclose(gradients, wanted[1], atol=1e-5)
    program = for_gpu.mlir_module()
    assert "chlo.top_k" in program
    assert "@_network" not in program
    # The only loops are the searches of the smooth hinges and the subset hinge. None runs over the classes.
    assert program.count("stablehlo.while") == ("smoothing" in loss.options(k) or "subset" in key)
