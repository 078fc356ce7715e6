"""The sweeps, each beside a loop over single runs, and the calls that a drag or a Play waits for."""

import time
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from losses import experiments
from losses.catalog import CATALOG
from losses.experiments import EXTRA_STARTS, FRESH_SEEDS, MAP_AXIS, STARTS, CircleProblem, Settings
from losses.experiments.batches import linear_objective
from losses.experiments.capacity import climb
from losses.experiments.trainer import Task, advance, begin
from tests.benchmarks.report import Row

PROBLEM, DEFAULTS, START = CircleProblem(), Settings(), STARTS["spread"]
SOFTMAX, TRUNCATED = CATALOG["softmax_cross_entropy"], CATALOG["truncated_top_k_entropy"]
LOOPED = 10  # single runs that are timed, then scaled to the size of the sweep


def seconds(call, repeats=5):
    call()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return np.median(times)


def batch_seconds(sweep):
    """The time that each batch takes, once compiled."""
    next(sweep())
    return np.diff([time.perf_counter(), *(time.perf_counter() for _ in sweep())])


def looped_seconds(losses, settings, runs):
    """Single runs at their leanest: compiled for this very sample size, and recording nothing."""

    def loop():
        for seed in FRESH_SEEDS[:LOOPED]:
            _, points, labels = PROBLEM.sample(settings.sample_size, seed)
            data = points.T.astype(np.float32, order="C"), labels.astype(np.int32)
            numbers = settings.regularization, settings.step_size, settings.steps
            task = Task(data, np.ones(len(labels), np.float32), *numbers)
            for loss in losses:
                weights = np.array(START, np.float32)
                for phase in [SOFTMAX] * experiments.needs_warm_start(loss, 2, settings) + [loss]:
                    weights = advance(
                        linear_objective(phase.bind(2)), begin(weights), task, task.steps
                    ).params
                arcs = PROBLEM.arcs(weights)
                for k in (1, 2):
                    PROBLEM.accuracy_of(arcs, k)

    return seconds(loop, repeats=3) * runs / LOOPED


def paired_rows(what, a=SOFTMAX, b=TRUNCATED, settings=DEFAULTS, at_most=None):
    times = batch_seconds(partial(experiments.paired_runs, a, b, 2, START, settings))
    looped = looped_seconds([a, b], settings, len(FRESH_SEEDS))
    yield Row(f"200 paired runs, {what}", times.sum(), "s", looped, at_most=at_most)
    yield Row("  median batch", 1e3 * np.median(times), "ms", at_most=50)


def map_row(loss, at_most=None):
    times = batch_seconds(partial(experiments.map_of_starts, loss, 2, START, DEFAULTS))
    looped = looped_seconds([loss], replace(DEFAULTS, warm_start=False), MAP_AXIS.size**2)
    return Row(f"32 × 32 map of starts, {loss.label(2)}", times.sum(), "s", looped, at_most=at_most)


def measure():
    yield from paired_rows("defaults", at_most=1)
    for size in (20, 350, 1000):
        yield from paired_rows(f"{size} points", settings=Settings(sample_size=size))
    yield from paired_rows("2,000 steps", settings=Settings(steps=2000))
    for keys in (("top_k_hinge_beta", "top_k_entropy"), ("smooth_top_k_hinge_alpha", "top_k_subset_hinge")):
        a, b = (CATALOG[key] for key in keys)
        yield from paired_rows(f"{a.label(2)} and {b.label(2)}", a, b)
    several = partial(
        experiments.paired_runs, SOFTMAX, TRUNCATED, 2, START, DEFAULTS, extra_starts=EXTRA_STARTS
    )
    yield Row("200 paired runs, best of several starts", batch_seconds(several).sum(), "s")
    yield map_row(TRUNCATED, at_most=2)
    yield map_row(SOFTMAX, at_most=2)
    yield map_row(CATALOG["top_k_subset_hinge"])

    seeds = count()  # a new sample each time, since finished runs are kept

    def train(loss=TRUNCATED):
        return experiments.train_on_circle(loss, 2, START, Settings(seed=next(seeds)))

    def every_capacity():
        return list(climb(experiments.Run((SOFTMAX, TRUNCATED), 2, START, DEFAULTS), [next(seeds)]))

    frames, sample = train()[:500], PROBLEM.sample(200, 0)
    for what, call, at_most in (
        ("Every loss on one sample", lambda: list(map(train, CATALOG.values())), None),
        ("A and B at every capacity", every_capacity, None),
        ("Frontier search", experiments.find_frontier.__wrapped__, None),
        ("One run with a warm start, every step recorded", train, None),
        (
            "Pulls of 200 points in 500 frames",
            partial(experiments.point_pulls, TRUNCATED, 2, frames, sample),
            None,
        ),
        ("Exact accuracy of 500 frames", partial(PROBLEM.accuracy, frames), None),
        ("Free-score descent", partial(experiments.descend, TRUNCATED, 2, (2, 1)), 1),
    ):
        yield Row(what, 1e3 * seconds(call), "ms", at_most=at_most)
