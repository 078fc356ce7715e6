"""The experiments of the essay, all on one trainer. Results are NumPy arrays."""

from losses.experiments.batches import Runs, join
from losses.experiments.circle_problem import CLASS_NAMES, Arcs, CircleProblem, Sample
from losses.experiments.circle_training import (
    Settings,
    needs_warm_start,
    point_pulls,
    stream_on_circle,
    train_on_circle,
)
from losses.experiments.free_scores import Descent, descend, descent_direction, push_at
from losses.experiments.frontier import Frontier, find_frontier
from losses.experiments.presets import DEFAULT_SEED, PROBLEMS, STARTS
from losses.experiments.run import Arrows, Run
from losses.experiments.summary import Spread, Summary, summarize, winners
from losses.experiments.sweeps import (
    EXTRA_STARTS,
    FRESH_SEEDS,
    MAP_AXIS,
    every_loss,
    map_of_starts,
    paired_runs,
)

__all__ = [
    "CLASS_NAMES",
    "DEFAULT_SEED",
    "EXTRA_STARTS",
    "FRESH_SEEDS",
    "MAP_AXIS",
    "PROBLEMS",
    "STARTS",
    "Arcs",
    "Arrows",
    "CircleProblem",
    "Descent",
    "Frontier",
    "Run",
    "Runs",
    "Sample",
    "Settings",
    "Spread",
    "Summary",
    "descend",
    "descent_direction",
    "every_loss",
    "find_frontier",
    "join",
    "map_of_starts",
    "needs_warm_start",
    "paired_runs",
    "point_pulls",
    "push_at",
    "stream_on_circle",
    "summarize",
    "train_on_circle",
    "winners",
]
