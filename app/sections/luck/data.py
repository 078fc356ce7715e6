"""Does it depend on the data? A and B on a ring of the reader's own."""

from collections.abc import Iterator
from dataclasses import replace

from app.figures import circle
from app.figures.frames import frames, terms
from app.figures.numbers import percent
from app.runtime.messages import Update
from app.sections.luck import samples
from app.sections.luck.progress import PROSE, stream, waiting
from losses.experiments import FRESH_SEEDS, Run, Runs, paired_runs


def clear(luck_ring_run: Run) -> Update:
    problem = luck_ring_run.problem
    ring = circle.circle(problem)
    figures = {"luck-ring-a": ring, "luck-ring-b": ring, "luck-data": samples.empty_plot(problem)}
    text = waiting("data", "rate", "a", "b") | {
        f"luck-ceiling-{k}": percent(problem.ceiling(k)) for k in (1, 2)
    }
    return Update(figures=figures, text=text, data={"trained": None})


def trained_arrows(luck_ring_run: Run, luck_ring_seed: int) -> Iterator[Update]:
    run = replace(luck_ring_run, settings=replace(luck_ring_run.settings, seed=luck_ring_seed))
    ends, text = {}, {"luck-ring-seed": str(luck_ring_seed)}
    for side, loss in zip("ab", run.pair, strict=True):
        ends[side] = frames(run.problem, run.model, run.train(loss)[-1:])
        text[f"luck-data-{side}"] = PROSE.scores(*ends[side]["top"][0] / 100)
    yield Update(text=text, data={"trained": {"model": terms(run.model), "sides": ends}})


def sweep(luck_ring_run: Run) -> Iterator[Update]:
    run = luck_ring_run

    def partial(a: Runs, b: Runs) -> Update:
        return Update(figures={"luck-data": samples.plot(run.problem, a, b)})

    def final(a: Runs, b: Runs) -> Update:
        plot = samples.plot(run.problem, a, b, [[{"luck_ring_seed": seed}] for seed in a.seeds])
        return Update({"luck-data": plot}, samples.summary_text("data", run, a, b))

    batches = paired_runs(*run.pair, run.k, run.start, run.settings, run.problem)
    yield from stream("data", batches, len(FRESH_SEEDS), "samples", partial, final)
