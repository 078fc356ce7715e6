"""The experiments of the essay, all on one trainer. Results are NumPy arrays."""

from losses.experiments.batches import Runs, join
from losses.experiments.circle_model import ARROWS, MODELS, Model
from losses.experiments.circle_problem import CLASS_NAMES, PAPER_PROBLEM, Arcs, CircleProblem, Sample
from losses.experiments.circle_training import point_pulls, train_on_circle
from losses.experiments.free_scores import Descent, descend, slopes_at
from losses.experiments.frontier import Frontier, find_frontier
from losses.experiments.presets import DEFAULT_SEED, PROBLEMS, STARTS
from losses.experiments.run import Arrows, Run
from losses.experiments.settings import SOFTMAX, Settings, needs_warm_start
from losses.experiments.summary import Spread, Summary, summarize, winners
from losses.experiments.sweeps import (
    EXTRA_STARTS,
    FRESH_SEEDS,
    MAP_AXIS,
    map_of_starts,
    paired_runs,
)

__all__ = [
    "ARROWS",
    "CLASS_NAMES",
    "DEFAULT_SEED",
    "EXTRA_STARTS",
    "FRESH_SEEDS",
    "MAP_AXIS",
    "MODELS",
    "PAPER_PROBLEM",
    "PROBLEMS",
    "SOFTMAX",
    "STARTS",
    "Arcs",
    "Arrows",
    "CircleProblem",
    "Descent",
    "Frontier",
    "Model",
    "Run",
    "Runs",
    "Sample",
    "Settings",
    "Spread",
    "Summary",
    "descend",
    "find_frontier",
    "join",
    "map_of_starts",
    "needs_warm_start",
    "paired_runs",
    "point_pulls",
    "slopes_at",
    "summarize",
    "train_on_circle",
    "winners",
]
