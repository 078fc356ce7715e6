"""Checks on a batch that is split over two CPU devices.

JAX fixes the number of devices when it starts, so test_training_loop.py runs this in a process of its own.
"""

from contextlib import nullcontext
from functools import partial

import jax
import numpy as np
from jax.sharding import AxisType, NamedSharding, PartitionSpec
from numpy.testing import assert_allclose

import losses
from losses.catalog import CATALOG
from tests.losses.definitions import quick_jit, with_gradient

BATCH = PartitionSpec("batch")
# Unrolled; ranked whole; ranked from a shortlist.
SHAPES = [(3, 2), (100, 20), (205, 3)]
# Every loss is traced in every way. To compile them all takes minutes, so these stand for the rest.
RUN = {
    ("top_k_subset_hinge", 3),
    ("softmax_cross_entropy", 100),
    ("smooth_top_k_hinge_alpha", 100),
    ("top_k_subset_hinge", 100),
    ("truncated_top_k_entropy", 205),
}


def sharded_ways(function, inputs, labels):
    """For each way to shard: its name, its context, the function to call there, and the arguments."""
    mesh = jax.make_mesh((2,), ("batch",))
    assert mesh.explicit_axes
    split = jax.device_put((inputs, labels), NamedSharding(mesh, BATCH))
    yield "explicit mesh", jax.set_mesh(mesh), function, split
    yield "explicit mesh that is not set", nullcontext(), function, split
    yield "explicit mesh, labels whole", jax.set_mesh(mesh), function, (split[0], labels)
    yield (
        "shard_map",
        nullcontext(),
        jax.shard_map(function, mesh=mesh, in_specs=BATCH, out_specs=BATCH),
        split,
    )
    mesh = jax.make_mesh((2, 1), ("batch", "model"))
    over_batch = jax.shard_map(function, mesh=mesh, in_specs=BATCH, out_specs=BATCH, axis_names={"batch"})
    split = jax.device_put((inputs, labels), NamedSharding(mesh, BATCH))
    yield "shard_map over one axis of two", jax.set_mesh(mesh), over_batch, split
    mesh = jax.make_mesh((2,), ("batch",), (AxisType.Auto,))
    yield "auto mesh", nullcontext(), function, jax.device_put((inputs, labels), NamedSharding(mesh, BATCH))


def check(name, function, inputs, labels, *, run, rows_interact=False):
    wanted = quick_jit(with_gradient(function))(inputs, labels) if run else None
    for way, context, sharded, arguments in sharded_ways(function, inputs, labels):
        with context:
            traced = quick_jit(with_gradient(sharded)).trace(*arguments)
            if not run or way not in ("explicit mesh", "shard_map"):
                continue
            program = traced.lower().compile()
            results = program(*arguments)
        if rows_interact and way == "shard_map":  # each shard is then a batch of its own
            halves = map(quick_jit(with_gradient(function)), np.split(inputs, 2), np.split(labels, 2))
            wanted = [np.concatenate(parts) for parts in zip(*halves, strict=True)]
        for result, unsharded in zip(results, wanted, strict=True):
            assert_allclose(
                result, unsharded, rtol=1e-5, atol=1e-5, equal_nan=False, err_msg=f"{name}, {way}"
            )
        assert results[0].sharding.shard_shape(labels.shape) == (len(labels) // 2,), (name, way)
        assert rows_interact or "all-gather" not in program.as_text(), f"{name} gathers the batch, {way}"


def main():
    jax.config.update("jax_num_cpu_devices", 2)
    rng = np.random.default_rng(0)
    for classes, k in SHAPES:
        scores, labels = rng.normal(size=(16, classes)).astype(np.float32), rng.integers(classes, size=16)
        for key, loss in CATALOG.items():
            check(key, loss.bind(k), scores, labels, run=(key, classes) in RUN)
        check("accuracy", partial(losses.top_k_accuracy, k=k), scores, labels, run=classes == 100)

    def circle_loss(rows, labels):
        return losses.circle_loss(labels, rows, gamma=2, where=labels != 3)

    check("Circle loss", circle_loss, scores[:, :5], labels % 4, run=True, rows_interact=True)


if __name__ == "__main__":
    main()
