"""A and B train on one sample from one start."""

import secrets
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2s

import numpy as np

from app.figures import circle
from app.figures.accuracy_chart import accuracy_chart
from app.figures.frames import frames, terms
from app.figures.timeline import Timeline
from app.runtime.messages import Update
from app.sections.defaults import run_values
from app.sections.section import Section
from app.sections.training import exports
from app.state import FIELDS, State
from losses.catalog import Loss
from losses.experiments import PAPER_PROBLEM, SOFTMAX, STARTS, CircleProblem, Run, Sample, point_pulls, review

CHUNK_BYTES = 75_000
FRAME_BYTES = 250  # of one side, and one more for each point

section = Section(
    "training",
    facts=lambda: {"starts": STARTS, "segments": len(PAPER_PROBLEM.mixes)},
    compiles_for=("pair", "k", "warm_start"),
)


def _id(run: Run) -> str:
    """The same on every server, so that a run keeps playing through a reconnect."""
    return blake2s(repr(run_values(run)).encode(), digest_size=8).hexdigest()


_draw = lru_cache(maxsize=64)(CircleProblem.sample)  # a drag asks for the same sample at every move


def _sample(run: Run) -> Sample:
    return _draw(run.problem, run.settings.sample_size, run.settings.seed)


@lru_cache(maxsize=64)
def _shown_steps(steps: int, has_warm_phase: bool) -> np.ndarray:
    return Timeline(steps, has_warm_phase).steps


def _frames(run: Run, loss: Loss, weights: np.ndarray, steps: np.ndarray) -> dict[str, np.ndarray]:
    """One loss at these steps. While it follows softmax, the points show softmax's gradients."""
    sample = _sample(run)
    following = run.is_warmed(loss) & (steps < run.settings.steps)
    pulls = np.empty((len(steps), len(sample.labels)))
    for acting, rows in ((SOFTMAX, following), (loss, ~following)):
        if rows.any():
            pulls[rows] = point_pulls(acting, run.k, weights[rows], sample, run.model)
    return frames(run.problem, run.model, weights, pulls)


@section.view(keep=1)
def rings(problem: CircleProblem) -> Update:
    drawings = {"circle": circle.circle(problem), "strip": circle.strip(problem)}
    return Update(figures={f"{name}-{side}": drawings[name] for name in drawings for side in "ab"})


@section.view(keep=8)
def chart(problem: CircleProblem, steps: int, has_warm_phase: bool) -> Update:
    return Update(
        figures={"accuracy": accuracy_chart(problem, Timeline(steps, has_warm_phase))},
        text={"warm-caption": section.prose.warm_caption(has_warm_phase)},
    )


@section.view()
def announcement(run: Run) -> Update:
    """Announce a run with its first frame. This follows a drag; the rest waits for a pause."""
    sample, start = _sample(run), run.model.from_arrows([run.start])
    leaders = [SOFTMAX if run.is_warmed(loss) else loss for loss in run.pair]
    firsts = {loss: _frames(run, loss, start, np.array([0])) for loss in set(leaders)}
    header = {
        "id": _id(run),
        "model": terms(run.model),
        "steps": _shown_steps(run.settings.steps, run.has_warm_phase),
        "phaseSteps": run.settings.steps,
        "sample": {"angles": sample.angles, "labels": sample.labels.astype(np.uint8)},
        "sides": {
            side: {"warmed": run.is_warmed(loss), "first": firsts[leader]}
            for side, loss, leader in zip("ab", run.pair, leaders, strict=True)
        },
    }
    return Update(data={"run": header})


@section.view(keep=8)
def playback(run: Run) -> Iterator[Update]:
    steps, tracks = _shown_steps(run.settings.steps, run.has_warm_phase), {}
    for side, loss in zip("ab", run.pair, strict=True):
        history = run.train(loss)
        shown = steps[steps < len(history)]
        tracks[side] = _frames(run, loss, history[shown], shown)
    count = CHUNK_BYTES // (2 * (FRAME_BYTES + run.settings.sample_size))
    for first in range(0, len(steps), count):
        end = min(first + count, len(steps))
        sides = {
            side: {name: column[first:end] for name, column in track.items()}
            for side, track in tracks.items()
        }
        yield Update(data={"chunk": {"id": _id(run), "first": first, "end": end, "sides": sides}})


@section.view(keep=16)
def verdict(run: Run) -> Iterator[Update]:
    """The sentences about the run. They quote other runs, which are trained for the purpose."""
    ends = [review.ending(run, loss) for loss in run.pair]
    distinct = list({end.loss: end for end in ends}.values())
    is_unsettled = any(end.unsettled for end in ends)
    settling = review.settling(run) if is_unsettled else None
    rescues = [] if is_unsettled else [found for end in distinct if (found := review.rescue(run, end))]
    warm_and_cold = [
        (
            end.loss,
            *(
                run.problem.accuracy(review.with_warm_start(run, on).train(end.loss)[-1])
                for on in (True, False)
            ),
        )
        for end in distinct
        if not end.loss.is_convex(run.k)
    ]
    text = {
        "outcome": section.prose.outcome(run, ends, settling, rescues),
        "start-note": section.prose.start_note(run, warm_and_cold),
    }
    stopped = {side: end.unsettled or end.broke for side, end in zip("ab", ends, strict=True)}
    yield Update(text=text, data={"stoppedShort": {"id": _id(run), "sides": stopped}})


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
