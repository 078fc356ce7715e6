"""Was the sample lucky? A and B on many fresh samples."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from app.figures import paired
from app.figures.numbers import percent
from app.figures.plot import Drawing
from app.runtime.messages import Update
from app.sections.luck.progress import PROSE, stream, waiting
from losses.experiments import EXTRA_STARTS, FRESH_SEEDS, CircleProblem, Run, Runs, paired_runs, summarize

_WHAT = "B's top-2 accuracy against A's, one dot a sample."


def empty_plot(problem: CircleProblem) -> Drawing:
    axes = paired.axes(paired.USUAL_LOW)
    return Drawing(axes, paired.backdrop(axes, problem.ceiling(2)), f"{_WHAT} No runs yet.")


def plot(problem: CircleProblem, a: Runs, b: Runs, openings: list[Any] | None = None) -> Drawing:
    """Once all runs are in, it has their spreads, and lists them for the script in order of B's lead."""
    complete, lowest = len(a.seeds) == len(FRESH_SEEDS), min(a.top_2.min(), b.top_2.min())
    # The axes close in on the runs only once, at the end.
    axes = paired.axes(lowest if complete else min(lowest, paired.USUAL_LOW))
    drawn = paired.backdrop(axes, problem.ceiling(2)) + paired.dots(a.top_2, b.top_2)
    if not complete:
        return Drawing(axes, drawn, f"{_WHAT} {len(a.seeds)} runs so far.")
    summary = summarize(a.top_2, b.top_2)
    runs = [
        {
            "seed": a.seeds[row],
            "at": [round(100 * side.top_2[row], 3) for side in (a, b)],
            "openings": openings[row] if openings else [],
        }
        for row in np.argsort(b.top_2 - a.top_2, kind="stable")
    ]
    words = (
        f"{_WHAT} The medians are {percent(summary.a.median)} for A and {percent(summary.b.median)} for B."
        f" B wins on {percent(summary.b_win_rate)} of samples and A on {percent(summary.a_win_rate)}."
    )
    return Drawing(axes, drawn + paired.spreads(axes, summary), words, {"runs": runs})


def summary_text(question: str, run: Run, a: Runs, b: Runs) -> dict[str, str]:
    summary = summarize(a.top_2, b.top_2)
    names = [loss.label(run.k) for loss in run.pair]
    return {
        f"luck-{question}-rate": percent(summary.b_win_rate),
        f"luck-{question}-answer": PROSE.paired(*names, summary),
    }


def _openings(run: Run, a: Runs, b: Runs, row: int) -> list[dict[str, Any]]:
    """Training's values that repeat a pair of runs: one set, or A's and B's if they kept different starts."""
    # A convex loss ignores the warm start, so it goes along with the other side.
    deciding = [side for side, loss in zip((a, b), run.pair, strict=True) if not loss.is_convex(run.k)]
    sample = {"seed": a.seeds[row], "sample_size": run.settings.sample_size}
    starts = [{"start": side.starts[row].tolist(), "warm_start": bool(side.warm[row])} for side in deciding]
    if not starts:
        return [sample | {"start": run.start, "warm_start": run.settings.warm_start}]
    return [sample | start for start in (starts[:1] if starts[0] == starts[-1] else starts)]


def clear(luck_sized_run: Run, luck_best: bool) -> Update:
    text = waiting("samples", "rate", "remedy")
    return Update(figures={"luck-samples": empty_plot(luck_sized_run.problem)}, text=text)


def sweep(luck_sized_run: Run, luck_best: bool) -> Iterator[Update]:
    run = luck_sized_run
    convex = all(loss.is_convex(run.k) for loss in run.pair)
    recipe = (*run.pair, run.k, run.start, run.settings, run.problem)
    batches: Iterator[tuple[Runs, ...]] = paired_runs(*recipe)
    if luck_best and not convex:
        several = paired_runs(*recipe, extra_starts=EXTRA_STARTS)
        batches = (best + single for best, single in zip(several, batches, strict=True))

    def partial(a: Runs, b: Runs, *_: Runs) -> Update:
        return Update(figures={"luck-samples": plot(run.problem, a, b)})

    def final(a: Runs, b: Runs, *single: Runs) -> Update:
        openings = [_openings(run, a, b, row) for row in range(len(a.seeds))]
        before = summarize(*(side.top_2 for side in single)) if single else None
        rugged = "b" if not run.pair[1].is_convex(run.k) else "" if convex else "a"
        remedy = PROSE.remedy(rugged, run.pair[0] != run.pair[1], before, summarize(a.top_2, b.top_2))
        text = summary_text("samples", run, a, b) | {"luck-samples-remedy": remedy}
        return Update(figures={"luck-samples": plot(run.problem, a, b, openings)}, text=text)

    yield from stream("samples", batches, len(FRESH_SEEDS), "samples", partial, final)
