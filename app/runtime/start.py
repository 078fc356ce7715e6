"""The last steps before a process takes readers, whichever way it is served."""

import gc
import sys

from app.runtime.page import Page


def get_ready(page: Page) -> None:
    page.variables({})  # renders the essay
    # What exists by now stays for good, and scanning it would stall every reader at each collection.
    gc.freeze()
    gc.enable()
    # The event loop waits this long whenever a job's thread holds the interpreter. Python's default is 5 ms.
    sys.setswitchinterval(0.0001)
    page.warm_up()
