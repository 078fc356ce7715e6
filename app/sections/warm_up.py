"""Compile the main story for every loss before a reader asks for it."""

import threading
from functools import cache

from app.sections import MAIN_VIEWS, SECTIONS
from app.state import State
from losses.catalog import CATALOG


def compile_main_story() -> None:
    defaults = State()
    for k in (2, 1):
        for key in dict.fromkeys([defaults.a, defaults.b, *CATALOG]):
            state = State(a=key, b=key, k=k)
            for view in MAIN_VIEWS:
                if not threading.main_thread().is_alive():
                    return
                # Whatever a job compiles, it has done so by its first update.
                next(view.updates(view.arguments(state)), None)


@cache
def in_the_background() -> None:
    """Once a process."""
    threading.Thread(target=compile_main_story, name="warm-up").start()


def compile_everything() -> None:
    """The further sections too, with the default losses."""
    compile_main_story()
    for section in SECTIONS.values():
        for view in section.views:
            if view.recall(arguments := view.arguments(State())) is None:
                list(view.updates(arguments))
