"""Work done ahead of the readers: the main story's results, its code for every loss, and the tables."""

import gc
import threading
from collections.abc import Iterable, Iterator
from functools import cache

from app.runtime.section import View
from app.runtime.start import keep_for_good
from app.sections import MAIN_VIEWS, SECTIONS
from app.state import State
from losses.catalog import CATALOG


def _keep_default_results(views: Iterable[View]) -> Iterator[None]:
    state = State()
    for view in views:
        if view.recall(arguments := view.arguments(state)) is None:
            updates = []
            for update in view.compute(arguments):
                updates.append(update)
                yield
            view.remember(arguments, updates)


def _compile_every_loss() -> Iterator[None]:
    defaults = State()
    # Plain views first: a reader who picks a loss waits for those at once.
    for views in ([view for view in MAIN_VIEWS if view.is_job == is_job] for is_job in (False, True)):
        for k in (2, 1):
            for key in dict.fromkeys([defaults.a, defaults.b, *CATALOG]):
                state = State(a=key, b=key, k=k)
                for view in views:
                    # Whatever a job compiles, it has done so by its first update.
                    next(view.updates(view.arguments(state)), None)
                    yield


def _read_tables() -> Iterator[None]:
    """Mostly for their libraries, whose import takes longer than the first result."""
    from losses.tables import digits
    from losses.tables.letter_recognition import letter_recognition

    letter_recognition()
    yield
    digits(components=2)


def _warm_up() -> None:
    for steps in (_keep_default_results(MAIN_VIEWS), _compile_every_loss(), _read_tables()):
        for _ in steps:
            if not threading.main_thread().is_alive():
                return  # Python would wait for this thread before it exits
    gc.collect()
    keep_for_good()


@cache
def in_the_background() -> None:
    """Once a process."""
    threading.Thread(target=_warm_up, name="warm-up").start()


def compile_everything() -> None:
    """The further sections too, with the default losses."""
    _warm_up()
    list(_keep_default_results(view for section in SECTIONS.values() for view in section.views))
