"""Jitted value and gradient of each loss in float32, against optax's softmax cross-entropy."""

import time
from collections.abc import Iterator
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax

import losses
from losses.catalog import CATALOG
from tests.benchmarks.report import Row

# (examples, classes, k): the most that entropies and hinges, smooth hinges and the subset hinge may take,
# in baselines.
TARGETS = {
    (100_000, 3, 2): (1, 1.5, 1.5),
    (4096, 26, 5): (2, 4, 6),
    (1024, 1000, 5): (2.3, 5, 8),
    (1024, 1000, 50): (5, 9, 15),
    (4096, 100, 50): (5, 9, 15),
}
OTHER_SHAPES = [(40_000, 7, 3), (20_000, 10, 3), (3000, 345, 20), (64, 20_000, 5)]
# Each turns normal scores into a kind that could slow a selection or a search. They are timed at one shape.
OTHER_SCORES = {
    "tied": jnp.round,
    "half masked": lambda scores: jnp.where(scores < 0, -jnp.inf, scores),
    "sorted": jnp.sort,
    "close": lambda scores: scores / 100,
    "wide": lambda scores: scores * 100,
}
SHAPE_FOR_OTHER_SCORES = (1024, 1000, 50)
TOP_K_LOSSES = [key for key, loss in CATALOG.items() if "k" in loss.options(1)]
SECONDS_A_ROW = 0.25


def compile_gradient(loss, *arguments):
    """The compiled value and gradient in the first argument, and the seconds it took to get."""
    start = time.perf_counter()
    compiled = jax.jit(jax.value_and_grad(lambda *inputs: loss(*inputs).sum())).lower(*arguments).compile()
    return partial(compiled, *arguments), time.perf_counter() - start


def milliseconds(*calls):
    """Each call's median time. They take turns in short bursts, so that other load hits them alike."""
    times = [[] for _ in calls]
    deadline = time.perf_counter() + SECONDS_A_ROW
    while time.perf_counter() < deadline:
        for call, record in zip(calls, times, strict=True):
            for _ in range(5):
                start = time.perf_counter()
                jax.block_until_ready(call())
                record.append(time.perf_counter() - start)
    return [1000 * np.median(record) for record in times]


def target(key, shape):
    if shape not in TARGETS:
        return None
    plain, smooth, subset = TARGETS[shape]
    return (
        subset if key == "top_k_subset_hinge" else smooth if "smoothing" in CATALOG[key].options(1) else plain
    )


def classification_rows(shape, rng, compiles):
    examples, classes, k = shape
    scores = jnp.asarray(rng.normal(size=(examples, classes)), jnp.float32)
    labels = jnp.asarray(rng.integers(classes, size=examples))
    others = {}
    if shape == SHAPE_FOR_OTHER_SCORES:
        is_own = labels[:, None] == jnp.arange(classes)  # kept as it is, so that it is never masked
        others = {kind: jnp.where(is_own, scores, change(scores)) for kind, change in OTHER_SCORES.items()}
    baseline, _ = compile_gradient(optax.softmax_cross_entropy_with_integer_labels, scores, labels)
    for key in ["softmax_cross_entropy", *TOP_K_LOSSES]:
        what = f"{CATALOG[key].label(k)}, {examples:,} × {classes:,}"
        call, compiles[what] = compile_gradient(CATALOG[key].bind(k), scores, labels)
        ours, theirs = milliseconds(call, baseline)
        yield Row(what, ours, "ms", theirs, at_most_ratio=target(key, shape))
        for kind, other in others.items():
            ours, theirs = milliseconds(partial(call.func, other, labels), baseline)
            yield Row(f"  on {kind} scores", ours, "ms", theirs)


def circle_rows(examples, width, rng, compiles):
    """The baseline is softmax over the matrix of dot products, which any pair loss has to compute."""
    embeddings = jnp.asarray(rng.normal(size=(examples, width)), jnp.float32)
    labels = jnp.asarray(rng.integers(examples // 8, size=examples))
    baseline, _ = compile_gradient(
        lambda rows, y: optax.softmax_cross_entropy_with_integer_labels(rows @ rows.T, y), embeddings, labels
    )
    for form in ("similarity", "paper"):
        what = f"Circle loss, {form} form, {examples:,} × {width}"
        call, compiles[what] = compile_gradient(
            lambda rows, y, form=form: losses.circle_loss(y, rows, form=form), embeddings, labels
        )
        ours, theirs = milliseconds(call, baseline)
        yield Row(what, ours, "ms", theirs)


def eager_row(rng):
    scores, labels = jnp.asarray(rng.normal(size=(32, 10))), jnp.asarray(rng.integers(10, size=32))
    ours, theirs = milliseconds(
        partial(losses.top_k_entropy, scores, labels, k=3),
        partial(optax.softmax_cross_entropy_with_integer_labels, scores, labels),
    )
    return Row("top-3 entropy without jit, value only, 32 × 10", ours, "ms", theirs)


def measure() -> Iterator[Row]:
    rng, compiles = np.random.default_rng(0), {}
    for shape in [*TARGETS, *OTHER_SHAPES]:
        yield from classification_rows(shape, rng, compiles)
    for examples, width in [(256, 512), (2048, 128)]:
        yield from circle_rows(examples, width, rng, compiles)
    yield eager_row(rng)
    yield Row("median compile", np.median(list(compiles.values())), "s")
    slowest = max(compiles, key=compiles.get)
    yield Row(f"slowest compile: {slowest}", compiles[slowest], "s", at_most=2)
