"""A and B train on one sample from one start."""

import secrets
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2s
from itertools import combinations
from typing import Any

import numpy as np

from app.figures import circle
from app.figures.accuracy_chart import accuracy_chart
from app.figures.frames import frames
from app.figures.numbers import percent
from app.figures.timeline import Timeline
from app.runtime.messages import Update
from app.sections.section import Section
from app.sections.training import exports
from app.state import FIELDS, State
from app.state.fields import as_tuples
from losses.catalog import Loss
from losses.experiments import STARTS, Run, Sample, point_pulls
from losses.experiments.circle_problem import PAPER_PROBLEM
from losses.experiments.circle_training import SOFTMAX

CHUNK_BYTES = 75_000
FRAME_BYTES = 150  # of one side, and one more for each point
POOR_BASIN = 0.88  # top-2; the good basin is near 0.96 and the poor one near 0.8
COINCIDING = 0.01  # of the longest arrow

section = Section("training", facts=lambda: {"starts": STARTS}, compiles_for=("pair", "k", "warm_start"))


def _id(run: Run) -> str:
    """The same on every server, so that a run keeps playing through a reconnect."""
    recipe = ([loss.key for loss in run.pair], run.k, run.start, run.settings)
    return blake2s(repr(recipe).encode(), digest_size=8).hexdigest()


_draw = lru_cache(maxsize=64)(PAPER_PROBLEM.sample)  # a drag asks for the same one at every move


def _sample(run: Run) -> Sample:
    return _draw(run.settings.sample_size, run.settings.seed)


def _track(
    run: Run, loss: Loss, sample: Sample, weights: np.ndarray, steps: np.ndarray
) -> dict[str, np.ndarray]:
    """Frames of one loss. While it follows softmax, the points show softmax's gradients."""
    following = run.is_warmed(loss) & (steps < run.settings.steps)
    pulls = np.empty((len(steps), len(sample.labels)))
    for acting, frames_acting in ((SOFTMAX, following), (loss, ~following)):
        if frames_acting.any():
            pulls[frames_acting] = point_pulls(acting, run.k, weights[frames_acting], sample)
    return frames(PAPER_PROBLEM, weights, pulls)


def outcome(run: Run, loss: Loss, weights: np.ndarray) -> dict[str, Any]:
    nearest = min(np.linalg.norm(one - other) for one, other in combinations(weights, 2))
    return {
        "name": loss.label(run.k),
        "stuck": not loss.is_convex(run.k) and PAPER_PROBLEM.accuracy(weights, k=2) < POOR_BASIN,
        "top_1": PAPER_PROBLEM.accuracy(weights, k=1),
        "top_2": PAPER_PROBLEM.accuracy(weights, k=2),
        "coinciding": nearest < COINCIDING * np.linalg.norm(weights, axis=1).max(),
    }


@section.view(keep=1)
def rings() -> Update:
    drawings = {"circle": circle.circle(PAPER_PROBLEM), "strip": circle.strip(PAPER_PROBLEM)}
    return Update(figures={f"{name}-{side}": drawings[name] for name in drawings for side in "ab"})


@section.view(keep=8)
def chart(steps: int, has_warm_phase: bool) -> Update:
    timeline = Timeline(steps, has_warm_phase)
    return Update(figures={"accuracy": accuracy_chart(PAPER_PROBLEM, timeline)})


@section.view()
def opening(run: Run) -> Update:
    """Announce a run with its first frame. This follows a drag; the rest waits for a pause."""
    sample, start = _sample(run), np.array([run.start])
    leaders = [SOFTMAX if run.is_warmed(loss) else loss for loss in run.pair]
    firsts = {loss: _track(run, loss, sample, start, np.array([0])) for loss in set(leaders)}
    header = {
        "id": _id(run),
        "steps": Timeline(run.settings.steps, run.has_warm_phase).steps,
        "phaseSteps": run.settings.steps,
        "sample": {"angles": sample.angles, "labels": sample.labels.astype(np.uint8)},
        "sides": {
            side: {"warmed": run.is_warmed(loss), "first": firsts[leader]}
            for side, loss, leader in zip("ab", run.pair, leaders, strict=True)
        },
    }
    text = {
        f"{side}-top-{k}": percent(firsts[leaders[0]]["top"][0, k - 1] / 100) for side in "ab" for k in (1, 2)
    }
    non_convex = [loss.label(run.k) for loss in dict.fromkeys(run.pair) if not loss.is_convex(run.k)]
    trapped = run.start == as_tuples(STARTS["trap"])
    text["start-note"] = section.prose.start_note(trapped, run.settings.warm_start, non_convex)
    return Update(text=text, data={"run": header})


@section.view(keep=8)
def playback(run: Run) -> Iterator[Update]:
    steps = Timeline(run.settings.steps, run.has_warm_phase).steps
    tracks, outcomes = {}, []
    for side, loss in zip("ab", run.pair, strict=True):
        history = run.train(loss)
        shown = steps[steps < len(history)]
        tracks[side] = _track(run, loss, _sample(run), history[shown], shown)
        outcomes.append(outcome(run, loss, history[-1]))
    text = {"outcome": section.prose.outcome(*outcomes)}
    count = CHUNK_BYTES // (2 * (FRAME_BYTES + run.settings.sample_size))
    for first in range(0, len(steps), count):
        end = min(first + count, len(steps))
        sides = {
            side: {name: column[first:end] for name, column in track.items()}
            for side, track in tracks.items()
        }
        chunk = {"id": _id(run), "first": first, "end": end, "sides": sides}
        yield Update(data={"chunk": chunk}, text={} if first else text)


@section.action
def resample(state: State) -> None:
    seeds = FIELDS["seed"].bounds[1] + 1
    state.seed = (state.seed + 1 + secrets.randbelow(seeds - 1)) % seeds


@section.action
def export_csv(state: State) -> Update:
    return Update(download=("topk-run.csv", exports.run_csv(state.run)))


@section.action
def export_script(state: State) -> Update:
    return Update(download=("topk_run.py", exports.run_script(state.run, state.step)))
