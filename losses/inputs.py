"""What the losses accept, and the errors they raise for the rest."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import Tracer
from jaxtyping import Array, Float, Integer, Real

AnyArray = Array | np.ndarray
Scores = Real[Array, "*batch classes"] | Real[np.ndarray, "*batch classes"] | Sequence[Any]
# Shaped like the examples, or with one more axis of length 1.
Labels = (
    Integer[Array, "*batch"]
    | Integer[np.ndarray, "*batch"]
    | Integer[Array, "*batch 1"]
    | Integer[np.ndarray, "*batch 1"]
    | np.integer
    | int
    | Sequence[Any]
)
PerExample = Float[Array, "*batch"]


def as_array(values: Any) -> AnyArray:
    """Concrete values stay concrete inside `jit`, so they can still be checked."""
    if isinstance(values, AnyArray):
        return values
    is_traced = any(isinstance(leaf, Tracer) for leaf in jax.tree.leaves(values))
    return jnp.asarray(values) if is_traced else np.asarray(values)


def real_array(name: str, values: Any) -> AnyArray:
    array = as_array(values)
    if not (jnp.issubdtype(array.dtype, jnp.floating) or jnp.issubdtype(array.dtype, jnp.integer)):
        raise ValueError(f"{name} have dtype {array.dtype}. Pass floats or integers.")
    return array


def integer_labels(labels: Any, shape: tuple[int, ...]) -> AnyArray:
    """One label for each example. A column of them will do."""
    array = as_array(labels)
    if array.shape == (*shape, 1):
        with jax.ensure_compile_time_eval():  # so that constant labels can still be checked inside jit
            array = array.squeeze(-1)
    if array.shape != shape:
        one_hot = " If these are one-hot, pass labels.argmax(-1)." if array.shape[:-1] == shape else ""
        raise ValueError(
            f"labels have shape {array.shape}, but the examples have shape {shape}. "
            f"Pass one integer per example.{one_hot}"
        )
    if not jnp.issubdtype(array.dtype, jnp.integer):
        raise ValueError(f"labels have dtype {array.dtype}. Number the classes and pass integers.")
    return array


def scores_and_labels(scores: Any, labels: Any) -> tuple[AnyArray, AnyArray]:
    scores = real_array("scores", scores)
    if scores.ndim == 0 or scores.shape[-1] < 2:
        raise ValueError(f"scores have shape {scores.shape}. Put at least 2 classes on the last axis.")
    labels = integer_labels(labels, scores.shape[:-1])
    if not isinstance(labels, Tracer):
        known, classes = np.asarray(labels), scores.shape[-1]
        strays = known[(known < 0) | (known >= classes)]
        if strays.size:
            raise ValueError(
                f"label {strays[0]} is out of range for {classes} classes. "
                f"Use labels from 0 to {classes - 1}. If it marks padding, pass the labels as an argument "
                "of a jitted function, or give those rows label 0, and mask their losses with jnp.where."
            )
    return scores, labels


def _static_number(name: str, value: Any) -> Any:
    if isinstance(value, Tracer):
        raise ValueError(
            f"{name} is traced, but must be known when compiling. "
            "Bind it with functools.partial, or name it in jit's static_argnames."
        )
    return value.item() if getattr(value, "shape", None) == () else value


def checked_k(k: Any, classes: int | None = None) -> int:
    """k as a Python integer from 1 up, and under the number of classes if that is given."""
    k = _static_number("k", k)
    if type(k) is not int or k < 1:
        raise ValueError(f"k={k!r} is not a rank. Use a whole number, 1 or more.")
    if classes is not None and k >= classes:
        raise ValueError(f"k={k} is too large for {classes} classes. Use k from 1 to {classes - 1}.")
    return k


def checked_number(name: str, value: Any, *, zero_allowed: bool = False) -> float:
    """A finite, positive option as a Python float."""
    value = _static_number(name, value)
    if not (isinstance(value, int | float) and 0 <= value < math.inf and (zero_allowed or value > 0)):
        bound = "of 0 or more" if zero_allowed else "above 0"
        raise ValueError(f"{name}={value!r} is not allowed. Use a finite number {bound}.")
    return float(value)


def result_dtype(values: Array) -> np.dtype:
    """The input's precision, or JAX's default float for integers."""
    return values.dtype if jnp.issubdtype(values.dtype, jnp.floating) else jnp.result_type(float)


def working_dtype(values: Array) -> np.dtype:
    """Half precision is too coarse for sums, so they are done in float32 or better."""
    dtype = result_dtype(values)
    return dtype if dtype.itemsize >= 4 else np.dtype(np.float32)


def working_precision(values: Array) -> Array:
    return values.astype(working_dtype(values))
