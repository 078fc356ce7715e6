"""How a serving process uses JAX. Compiled functions and templates are kept on disk for the next start."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import jax
from jinja2 import FileSystemBytecodeCache
from platformdirs import user_cache_path

_THRESHOLD = "jax_persistent_cache_min_compile_time_secs"
_thresholds: list[float] = []  # a stack of earlier values, whose last pop restores the original
_lock = threading.Lock()


def _cache_folder() -> Path:
    """It holds machine code, so by default it is closed to other users."""
    folder = Path(jax.config.values["jax_compilation_cache_dir"] or user_cache_path("topk-explainer"))
    with suppress(OSError):  # on a read-only disk, what is there can still be read
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def template_cache() -> FileSystemBytecodeCache | None:
    folder = _cache_folder()
    return FileSystemBytecodeCache(str(folder)) if os.access(folder, os.W_OK) else None


def configure() -> None:
    """Call it before JAX computes anything, a user's loss included. It starts nothing that a fork breaks."""
    # The page's arrays are tiny, and on a GPU each process would reserve most of the memory.
    if not (jax.config.values["jax_platforms"] or jax.config.values["jax_platform_name"]):
        jax.config.update("jax_platforms", "cpu")
    # Otherwise a drag's small computation would queue behind another reader's long one.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    folder = _cache_folder()
    with suppress(OSError):
        # A process that is stopped as it writes leaves an empty entry, which JAX would never replace.
        for entry in folder.glob("*-cache"):
            if entry.stat().st_size == 0:
                entry.unlink()
    if folder.is_dir():
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update(_THRESHOLD, 0 if os.access(folder, os.W_OK) else math.inf)


@contextmanager
def unwritten() -> Iterator[None]:
    """Keep what is compiled off the disk: uploads come in endless shapes, and those are private."""
    # The setting is the whole process's, so the first thread in changes it and the last one out restores it.
    with _lock:
        _thresholds.append(jax.config.values[_THRESHOLD])
        jax.config.update(_THRESHOLD, math.inf)
    try:
        yield
    finally:
        with _lock:
            jax.config.update(_THRESHOLD, _thresholds.pop())
