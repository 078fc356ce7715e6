"""What can be said of a finished run: causes are computed, and remedies tried before they are offered."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from losses.catalog import Loss
from losses.experiments.batches import Phase, tie_coinciding
from losses.experiments.circle_model import ARROWS
from losses.experiments.circle_training import phases_on_circle, train_on
from losses.experiments.presets import STARTS
from losses.experiments.run import Run
from losses.experiments.settings import Settings

NOTABLE = 0.01  # a change in accuracy that is worth a sentence
RESCUE = 0.04  # a gain in top-2 that is worth another run
_AT_REST = 0.003  # of the distance that the step sizes allowed in the second half of a run
_LOWER = 1e-4  # a fall in the objective that is more than rounding
_PATIENT = ((Settings.steps, Settings.step_size), (2000, Settings.step_size), (2000, 1.0))  # steps, step size


class Ending(NamedTuple):
    """Where one loss of a run ends. Accuracies are fractions."""

    loss: Loss
    weights: np.ndarray
    top_1: float
    top_2: float
    misses: np.ndarray  # (segments, 3): the top-2 accuracy lost in each segment to each label
    coinciding: bool  # two arrows are the same, so their classes tie everywhere
    broke: bool  # the loss gave NaN or infinity, and the run stopped there
    unsettled: bool  # more training lowers the objective and changes an accuracy notably


class Cause(NamedTuple):
    """The segment in which one ending loses the most against another."""

    segment: int
    label: int  # the one that it misses most there
    opposite: tuple[int, ...]  # the segments across the ring from those misses, where that label is first


def ending(run: Run, loss: Loss) -> Ending:
    last = phases_on_circle(loss, run.k, run.start, run.settings, run.problem, run.model)[-1]
    weights = run.train(loss)[-1]
    arcs = run.problem.arcs(weights)
    top_1, top_2 = (float(run.problem.accuracy_of(arcs, k)) for k in (1, 2))
    broke = not np.isfinite(last.objective).all()
    unsettled = not broke and _is_moving(last, run.settings) and _goes_on(run, loss, last, weights)
    coinciding = len(np.unique(weights, axis=0)) < 3
    return Ending(loss, weights, top_1, top_2, run.problem.misses_of(arcs), coinciding, broke, unsettled)


def _is_moving(phase: Phase, settings: Settings) -> bool:
    """Adam moves a weight by about the step size for as long as its gradient keeps one sign."""
    half = settings.steps // 2
    allowed = (
        settings.step_size * (1 + np.cos(np.pi * np.arange(half, settings.steps) / settings.steps)).sum() / 2
    )
    return bool(abs(phase.ends - phase.paths[:, half - 1]).max() > _AT_REST * allowed)


def _goes_on(run: Run, loss: Loss, last: Phase, weights: np.ndarray) -> bool:
    """Train on for one phase with the default steps, and see."""
    settings = replace(run.settings, steps=Settings.steps, step_size=Settings.step_size)
    more = train_on(loss, run.k, weights, settings, run.problem, run.model)
    both = np.stack([weights, tie_coinciding(more.ends[0, :, : run.model.size])])
    change = max(np.ptp(run.problem.accuracy(both, k)) for k in (1, 2))
    return bool(change >= NOTABLE and last.objective[0] - more.objective[0] > _LOWER)


def settling(run: Run) -> Run | None:
    """The same run with steps under which both losses settle, if some that the page offers will do."""
    for steps, step_size in _PATIENT:
        tried = replace(run, settings=replace(run.settings, steps=steps, step_size=step_size))
        if not any(ending(tried, loss).unsettled for loss in run.pair):
            return tried
    return None


def with_warm_start(run: Run, on: bool) -> Run:
    return replace(run, settings=replace(run.settings, warm_start=on))


def rescue(run: Run, end: Ending) -> tuple[Run, Ending] | None:
    """The least change of start that gives a loss much better top-2, if one of a few does."""
    if end.loss.is_convex(run.k) or end.top_2 + RESCUE > run.problem.ceiling(2):
        return None
    cold = with_warm_start(run, False)
    switched = with_warm_start(run, not run.settings.warm_start)
    for tried in (switched, replace(cold, start=STARTS["spread"]), replace(cold, start=STARTS["zero"])):
        if run.problem.accuracy(tried.train(end.loss)[-1]) >= end.top_2 + RESCUE:
            return tried, ending(tried, end.loss)
    return None


def cause(run: Run, behind: Ending, ahead: Ending) -> Cause:
    segment = int((behind.misses - ahead.misses).sum(axis=1).argmax())
    label = int(behind.misses[segment].argmax())
    # Only an arrow that is last on one side is first on the other, and not if it merely ties for last.
    if behind.coinciding or run.model != ARROWS:
        return Cause(segment, label, ())
    cuts, ranks, segments = run.problem.arcs(behind.weights)
    missed = (segments == segment) & (ranks[:, label] >= 2)
    angles = np.linspace(cuts[:-1][missed], cuts[1:][missed], 101)[1:-1]
    return Cause(segment, label, tuple(np.unique(run.problem.segment_at(angles + np.pi)).tolist()))
