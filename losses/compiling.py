"""`jax.jit` for functions that must work whatever the caller's JAX settings and sharding are."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any

import jax
from jax.sharding import NamedSharding, PartitionSpec, auto_axes


@contextmanager
def usual_promotion() -> Iterator[None]:
    """The caller may forbid implicit broadcasts and casts in their own code. Ours are meant."""
    with jax.numpy_rank_promotion("allow"), jax.numpy_dtype_promotion("standard"):
        yield


def compiled(*static_names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Jit a function of positional arrays and static keywords.

    On a mesh with explicit axes, as `jax.make_mesh` makes, XLA is left to shard the steps in between.
    The result is sharded like the first array, less that array's last axis.
    """

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def portable(*arrays: Any, **options: Any) -> Any:
            run: Callable[..., Any] = partial(function, **options)
            shardings = [jax.typeof(array).sharding for array in arrays]
            if mesh := next((each.mesh for each in shardings if any(each.spec)), None):
                like_first = NamedSharding(mesh, PartitionSpec(*tuple(shardings[0].spec)[:-1]))
                run = auto_axes(run, axes=mesh.explicit_axes, out_sharding=like_first)
            with usual_promotion():
                return run(*arrays)

        return jax.jit(portable, static_argnames=static_names)

    return decorate
