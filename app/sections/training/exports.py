"""A training run as a table, and as a script that repeats it."""

import csv
import io

import numpy as np

from app.figures.classes import CLASS_NAMES
from app.sections.prose import TEMPLATES
from losses.experiments import Run


def run_csv(run: Run) -> str:
    """One row for each loss and step, with accuracies as fractions."""
    text = io.StringIO()
    table = csv.writer(text)
    coordinates = [f"{name}_{axis}" for name in CLASS_NAMES for axis in "xy"]
    table.writerow(["side", "loss", "k", "step", "phase", "top_1", "top_2", *coordinates])
    for side, loss in zip("AB", run.pair, strict=True):
        history = run.train(loss)
        accuracies = [run.problem.accuracy(history, k) for k in (1, 2)]
        warm_steps = run.settings.steps if run.is_warmed(loss) else -1
        for step, numbers in enumerate(np.column_stack([*accuracies, history.reshape(-1, 6)]).tolist()):
            phase = "warm start" if step <= warm_steps else "training"
            table.writerow([side, loss.key, run.k, step, phase, *(f"{value:.7g}" for value in numbers)])
    return text.getvalue()


def run_script(run: Run, step: int) -> str:
    return TEMPLATES.get_template("run.py.jinja").render(run=run, step=step)
