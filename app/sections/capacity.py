"""A and B at every capacity. The browser gets them all at once, so the slider waits for nothing."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from app.figures import circle
from app.figures.capacity_chart import capacity_chart
from app.figures.frames import frames, terms
from app.figures.numbers import percent
from app.runtime.jobs import Lane
from app.runtime.messages import Update
from app.sections.defaults import default_values
from app.sections.section import Section
from losses.experiments import FRESH_SEEDS, MODELS, SOFTMAX, CircleProblem, Run, Summary, summarize
from losses.experiments.capacity import Rung, accuracies, climb, reordered_top_1
from losses.experiments.review import ending

SEEDS = FRESH_SEEDS[:64]
RUNGS = Lane("rungs", running=2, waiting=1000)
SPREADS = Lane("spreads", running=2, waiting=48)

section = Section("capacity", facts=lambda: {"samples": len(SEEDS), "defaults": default_values()})


@section.view(keep=1)
def rings(problem: CircleProblem) -> Update:
    drawings = {"circle": circle.circle(problem), "strip": circle.strip(problem, points=False)}
    return Update(figures={f"capacity-{name}-{side}": drawings[name] for name in drawings for side in "ab"})


def _shown(run: Run, rung: Rung) -> dict[str, Any]:
    """One rung, as the script shows it."""
    top = accuracies(run, rung)
    reordered = 0 if run.pair[1] == SOFTMAX else 1  # softmax's guesses are in its own order already
    top_1 = reordered_top_1(run, rung, reordered)
    by_softmax = float(run.problem.accuracy(rung.softmax, 1, rung.model))
    text = {
        f"capacity-{side}-top-{k}": percent(top[row, k - 1]) for row, side in enumerate("ab") for k in (1, 2)
    }
    text |= {
        "capacity-model": section.prose.model(rung.model),
        "reordering": section.prose.reordering(run, rung.model, reordered, top[reordered], top_1, by_softmax),
    }
    sides = {
        side: frames(run.problem, rung.model, weights[None])
        for side, weights in zip("ab", rung.pair, strict=True)
    }
    return {"model": terms(rung.model), "sides": sides, "text": text}


@section.view()
def outdated(run: Run) -> Update:
    return Update(data={"outdated": True})


@section.view(keep=16, lane=RUNGS)
def rungs(run: Run) -> Iterator[Update]:
    trained = [rung for batch in climb(run, [run.settings.seed]) for rung in batch]
    yield Update(data={"rungs": [_shown(run, rung) for rung in trained]})


def _charts(run: Run, summaries: dict[int, list[Summary]]) -> dict[str, Any]:
    spreads = {k: [[getattr(each, side) for each in summaries[k]] for side in "ab"] for k in summaries}
    return {f"capacity-top-{k}": capacity_chart(k, run.problem.ceiling(k), spreads.get(k)) for k in (1, 2)}


@section.view(keep=1)
def empty_charts(fresh_run: Run) -> Update:
    text = {"capacity-progress": "Training on fresh samples…", "capacity-finding": ""}
    return Update(figures=_charts(fresh_run, {}), text=text)


@section.view(keep=16, lane=SPREADS, status="capacity-progress")
def spread(fresh_run: Run) -> Iterator[Update]:
    run, results = fresh_run, defaultdict(list)
    for batch in climb(run, SEEDS):
        for rung in batch:
            results[rung.model].append(accuracies(run, rung))
        done = sum(map(len, results.values())) / (len(SEEDS) * len(MODELS))
        yield Update(text={"capacity-progress": f"Training on fresh samples: {percent(done, 0)}"})
    summaries = {k: [summarize(*np.array(results[model])[:, :, k - 1].T) for model in MODELS] for k in (1, 2)}
    unsettled = any(ending(run, loss).unsettled for loss in run.pair)
    finding = section.prose.finding(summaries, unsettled)
    yield Update(figures=_charts(run, summaries), text={"capacity-progress": "", "capacity-finding": finding})
