"""The case that the essay's fixed sentences are about, and the values that bring a reader back to it."""

from typing import Any

from app.state import State
from losses.experiments import Run


def run_values(run: Run) -> dict[str, Any]:
    """The state's values that give this run."""
    return {"a": run.pair[0].key, "b": run.pair[1].key, "k": run.k, "start": run.start} | vars(run.settings)


def default_values() -> dict[str, Any]:
    return run_values(State().run)


def is_default(run: Run) -> bool:
    return run == State().run
