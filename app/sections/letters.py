"""The figure at the head of #real-data: A and B on Letter Recognition, for models of several sizes."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from app.figures.model_sizes import Model, accuracy_by_size, gain_by_size
from app.runtime.jobs import Lane
from app.runtime.messages import Update
from app.sections.prose import TEMPLATES
from app.sections.section import Section
from losses.catalog import CATALOG

# `losses.tables` is imported when it is needed, since it brings pandas and SciPy with it.
if TYPE_CHECKING:
    from losses.tables import Comparison

K = 5
FEATURES = 16
TINY, LINEAR, NETWORK = Model(2), Model(FEATURES), Model(FEATURES, hidden=128)
MODELS = (TINY, Model(4), Model(8), LINEAR, Model(FEATURES, hidden=32), NETWORK)
TURN_SECONDS = 0.1
# A lane of its own: it waits for no upload, and none waits for it. Many run at once, since they share work.
LETTERS = Lane("letters", running=64, waiting=1000)


class _Training:
    """One model's comparison, which every reader who wants it helps along. Only the lane's thread uses it."""

    def __init__(self, keys: tuple[str, str], model: Model) -> None:
        self.result: Comparison | None = None
        self._steps = self._compare(keys, model)

    @staticmethod
    def _compare(keys: tuple[str, str], model: Model) -> Iterator[object]:
        from losses.tables import compare
        from losses.tables.letter_recognition import letter_recognition

        components = model.components if model.components < FEATURES else None
        dataset = replace(letter_recognition(), components=components)
        yield from compare(dataset, keys, K, hidden=model.hidden, network=False, splits=1)

    def advance(self) -> bool:
        """Work for a moment. False once there is no more to do, with a result or after a failure."""
        from losses.tables import Comparison

        until = time.monotonic() + TURN_SECONDS
        for step in self._steps:
            if isinstance(step, Comparison):
                self.result = step
            elif time.monotonic() > until:
                return True
        return False


_training = lru_cache(maxsize=64 * len(MODELS))(_Training)


def _prose() -> Any:
    return TEMPLATES.get_template("sections/letters.html").module


def _picture(found: dict[Model, "Comparison"]) -> Update:
    results = [(model, found.get(model)) for model in MODELS]
    figures = {f"letter-top-{k}": accuracy_by_size(results, k) for k in (K, 1)}
    text = {
        "letter-table": _prose().table(results),
        "letter-findings": _prose().findings(
            *((model, found.get(model)) for model in (LINEAR, NETWORK, TINY))
        ),
        "letter-progress": _prose().progress(list(found.values()), len(MODELS)),
    }
    return Update(figures=figures | {"letter-gain": gain_by_size(results, K)}, text=text)


def letter_clearing(a: str, b: str) -> Update:
    """Clear the last pair's results, before the new job has its turn."""
    names = {
        f"letter-name-{side}": _prose().name(CATALOG[key]) for side, key in zip("ab", (a, b), strict=True)
    }
    blank = _picture({})
    return replace(blank, text={**blank.text, **names})


def letter_results(a: str, b: str) -> Iterator[Update]:
    found: dict[Model, Comparison] = {}
    for model in dict.fromkeys([LINEAR, *MODELS]):
        training = _training((a, b), model)
        try:
            while training.advance():
                yield Update()
            if training.result is None:
                raise RuntimeError(f"Another reader's training of {a} and {b} failed.")
        except Exception:
            _training.cache_clear()  # so that the next reader tries again
            yield Update(text={"letter-progress": _prose().failure(model)})
            raise
        found[model] = training.result
        yield _picture(found)


def register(section: Section) -> None:
    section.view(keep=32)(letter_clearing)
    section.view(keep=32, lane=LETTERS, status="letter-progress")(letter_results)
