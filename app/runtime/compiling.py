"""How a serving process uses JAX. Compiled functions and templates are kept on disk for the next start."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import jax
from jinja2 import Environment, FileSystemBytecodeCache
from platformdirs import user_cache_path

_THRESHOLD = "jax_persistent_cache_min_compile_time_secs"


def configure(templates: Environment | None = None) -> None:
    """Call it before JAX computes anything."""
    # Otherwise a drag's small computation would queue behind another reader's long one.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    # The cache holds machine code, so its default folder is closed to other users.
    folder = Path(jax.config.values["jax_compilation_cache_dir"] or user_cache_path("topk-explainer"))
    with suppress(OSError):  # on a read-only disk, what is there can still be read
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.is_dir():
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update(_THRESHOLD, 0 if os.access(folder, os.W_OK) else math.inf)
    if templates and os.access(folder, os.W_OK):
        templates.bytecode_cache = FileSystemBytecodeCache(str(folder))


@contextmanager
def unwritten() -> Iterator[None]:
    """For work on uploads, whose shapes are endless and private. The switch is global: one thread only."""
    threshold = jax.config.values[_THRESHOLD]
    jax.config.update(_THRESHOLD, math.inf)
    try:
        yield
    finally:
        jax.config.update(_THRESHOLD, threshold)
