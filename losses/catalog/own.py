"""A user's own function as an entry of the catalogue."""

import importlib.util
import inspect
import keyword
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import ModuleType

import jax
import jax.numpy as jnp
import numpy as np

from losses.catalog.built_in import CATALOG
from losses.catalog.entry import Loss

LossFunction = Callable[..., jax.Array]
_TRIAL_SHAPE = (7, 3)  # examples, classes


class LossError(ValueError):
    """A function cannot be used as a loss. The message gives the cause."""


def add_loss(
    function: LossFunction | str,
    *,
    name: str | None = None,
    convex: bool | None = None,
    smooth: bool | None = None,
) -> Loss:
    """Add a JAX function of `(scores, labels, *, k)` to the catalogue, under its own name or `name`.

    It gets scores (n, classes) and integer labels (n,), and returns one loss per example, (n,).
    `function` may also be its place, as "FILE.py:FUNCTION" or "module:function".
    Raises `LossError` if it cannot be imported or traced, or returns something else.
    """
    module: ModuleType | None
    if isinstance(function, str):
        loaded, module, attribute = _find(function)
    else:
        loaded, module, attribute = function, inspect.getmodule(function), getattr(function, "__name__", "")
    key = name or attribute
    if not key.isidentifier() or keyword.iskeyword(key):
        raise LossError(f"{key!r} cannot name a loss. Give a Python identifier, as in name='my_loss'.")
    if key in CATALOG:
        if getattr(CATALOG[key].function, "original", None) is not loaded:
            raise LossError(f"The catalogue has a loss named {key} already. Give yours another name.")
    else:
        _check(loaded, key)
    is_importable = module is not None and getattr(module, attribute, None) is loaded
    imports = _imports(module, attribute, key) if module and is_importable else f"# Define {key} here."
    CATALOG[key] = Loss(
        key, key, _for_any_shape(loaded, key), convex=convex, smooth=smooth, imports=imports, is_own=True
    )
    return CATALOG[key]


def import_function(place: str) -> LossFunction:
    """The function at "FILE.py:FUNCTION" or "module:function"."""
    return _find(place)[0]


def _find(place: str) -> tuple[LossFunction, ModuleType, str]:
    source, _, attribute = place.rpartition(":")
    if not source or not attribute.isidentifier():
        raise LossError(f"{place!r} names no function. Give FILE.py:FUNCTION or module:function.")
    is_file = source.endswith(".py")
    path = Path(source).expanduser().resolve()
    # As `python FILE` and `python -m module` do, so that the code finds its neighbours.
    folder = str(path.parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        module = _run_file(path) if is_file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        raise LossError(f"Cannot import {source}: {_cause(error)}") from error
    if not callable(function := getattr(module, attribute, None)):
        raise LossError(f"{source} has no function named {attribute}.")
    return function, module, attribute


@cache
def _run_file(path: Path) -> ModuleType:
    # Registered under its path, since a file called losses.py must not replace this package.
    spec = importlib.util.spec_from_file_location(str(path), path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _imports(module: ModuleType, attribute: str, key: str) -> str:
    """Lines that work from any folder of this machine."""
    if not getattr(module, "__file__", None):
        return f"# Define {key} here."
    path = Path(str(module.__file__)).resolve()
    name = path.stem if module.__name__ in ("__main__", "__mp_main__", str(path)) else module.__name__
    taken = getattr(sys.modules.get(name), "__file__", path)
    if not all(part.isidentifier() for part in name.split(".")) or Path(taken).resolve() != path:
        return (
            f"from losses.catalog import import_function\n{key} = import_function({f'{path}:{attribute}'!r})"
        )
    plain = f"from {name} import {attribute}" + (f" as {key}" if key != attribute else "")
    if "site-packages" in path.parts:
        return plain
    folder = path.parents[name.count(".") + (path.stem == "__init__")]
    return f"import sys\nsys.path.append({str(folder)!r})  # where {name} is\n{plain}"


def _check(function: LossFunction, key: str) -> None:
    """Try it as the page and the trainers will: compiled, differentiated and mapped."""
    count, classes = _TRIAL_SHAPE
    scores = np.random.default_rng(0).normal(size=_TRIAL_SHAPE).astype(np.float32)
    labels = np.arange(count, dtype=np.int32) % classes
    for k in (1, 2):
        bound = partial(function, k=k)
        call = f"{key}(scores, labels, k={k})"
        try:
            result = jax.eval_shape(bound, scores, labels)
        except Exception as error:
            raise LossError(f"JAX cannot trace {call}: {_cause(error)}") from error
        if getattr(result, "shape", None) != (count,) or not jnp.issubdtype(result.dtype, jnp.floating):
            got = f"{result.dtype} of shape {result.shape}" if hasattr(result, "shape") else "no single array"
            raise LossError(
                f"{call} returns {got} for scores of shape {_TRIAL_SHAPE}. "
                f"Return one float per example, shape ({count},), and take no mean."
            )
        try:
            mapped = jax.vmap(jax.value_and_grad(lambda scores, bound=bound: bound(scores, labels).sum()))
            total, gradient = jax.jit(mapped)(scores[None])
        except Exception as error:
            raise LossError(f"JAX cannot differentiate {call}: {_cause(error)}") from error
        if not (np.isfinite(total).all() and np.isfinite(gradient).all()):
            raise LossError(f"{call} or its gradient is NaN or infinite on ordinary scores.")


@cache
def _for_any_shape(function: LossFunction, key: str) -> LossFunction:
    """Our losses take any leading axes. A user's function need only handle rows."""

    def loss(scores: jax.Array, labels: jax.Array, *, k: int) -> jax.Array:
        scores, labels = jnp.asarray(scores), jnp.asarray(labels)
        return function(scores.reshape(-1, scores.shape[-1]), labels.reshape(-1), k=k).reshape(labels.shape)

    loss.__name__ = key
    vars(loss)["original"] = function
    return loss


def _cause(error: BaseException) -> str:
    first_line, *_ = str(error).splitlines() or [""]
    return f"{type(error).__name__}: {first_line}"
