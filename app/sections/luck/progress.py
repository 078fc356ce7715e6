"""How a sweep reports while it runs."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from app.runtime.messages import Update
from app.sections.prose import TEMPLATES
from losses.experiments import Runs, join

REDRAWS = 8
PROSE: Any = TEMPLATES.get_template("sections/luck-answers.html").module


def waiting(question: str, *slots: str) -> dict[str, str]:
    """The text of a question whose sweep has not begun."""
    return {f"luck-{question}-progress": "Getting ready…"} | {
        f"luck-{question}-{slot}": "" for slot in ("answer", *slots)
    }


def stream(
    question: str,
    batches: Iterable[tuple[Runs, ...]],
    total: int,
    unit: str,
    partial: Callable[..., Update],
    final: Callable[..., Update],
) -> Iterator[Update]:
    """An update a batch, so that the sweep can be stopped. A few of them draw the runs so far."""
    finished, done = [], 0
    for batch in batches:
        finished.append(batch)
        before, done = done, done + len(batch[0].seeds)
        update = Update()
        if done * REDRAWS // total > before * REDRAWS // total:
            update = (final if done == total else partial)(*map(join, zip(*finished, strict=True)))
        words = (
            f"Trained on all {total:,} {unit}."
            if done == total
            else f"Training: {done:,} of {total:,} {unit}…"
        )
        yield Update(update.figures, {**update.text, f"luck-{question}-progress": words})
