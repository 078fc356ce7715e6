"""The last steps before a process takes readers, whichever way it is served."""

import gc
import logging
import sys

from app.runtime.page import Page


def keep_for_good() -> None:
    """Exempt what exists now from garbage collection: to scan it stalls every reader for 0.4 s."""
    gc.freeze()


def _is_news(record: logging.LogRecord) -> bool:
    """Bokeh warns if it sweeps up sessions just as a tab closes, although its next sweep takes that one."""
    return "came back to life" not in record.getMessage()


def get_ready(page: Page) -> None:
    logging.getLogger("bokeh.server.contexts").addFilter(_is_news)
    page.variables({})  # renders the essay
    keep_for_good()
    gc.enable()
    # The event loop waits this long whenever a job's thread holds the interpreter. Python's default is 5 ms.
    sys.setswitchinterval(0.0001)
    page.warm_up()
