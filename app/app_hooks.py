"""Bokeh runs this once as `panel serve app` starts: before a `--setup` script, and before it forks."""

import sys
from pathlib import Path
from typing import Any

ROOT = str(Path(__file__).parent.parent)
sys.path.insert(0, ROOT)

from app.runtime import compiling  # noqa: E402

compiling.configure()


def on_server_loaded(context: Any) -> None:
    """In each serving process. With `--num-procs`, Panel has yet to run the setup script, so this waits."""
    context.application_context.io_loop.call_later(0, _prepare)


def _prepare() -> None:
    sys.path.insert(0, ROOT)  # Bokeh has restored the path since
    from app.page import PAGE
    from app.runtime.bridge import prepare

    prepare(PAGE)
