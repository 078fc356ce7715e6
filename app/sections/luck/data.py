"""Does it depend on the data? A and B on a ring of the reader's own."""

from collections.abc import Iterator

from app.figures import circle
from app.figures.frames import frames
from app.figures.numbers import percent
from app.runtime.messages import Update
from app.sections.luck import samples
from app.sections.luck.progress import PROSE, stream, waiting
from losses.experiments import FRESH_SEEDS, CircleProblem, Run, Runs, paired_runs, train_on_circle


def clear(luck_run: Run, luck_problem: CircleProblem) -> Update:
    ring = circle.circle(luck_problem)
    figures = {"luck-ring-a": ring, "luck-ring-b": ring, "luck-data": samples.empty_plot(luck_problem)}
    text = waiting("data", "rate", "a", "b") | {
        f"luck-ceiling-{k}": percent(luck_problem.ceiling(k)) for k in (1, 2)
    }
    return Update(figures=figures, text=text, data={"trained": None})


def trained_arrows(luck_run: Run, luck_problem: CircleProblem) -> Iterator[Update]:
    ends, text = {}, {}
    for side, loss in zip("ab", luck_run.pair, strict=True):
        history = train_on_circle(loss, luck_run.k, luck_run.start, luck_run.settings, luck_problem)
        ends[side] = frames(luck_problem, history[-1:])
        text[f"luck-data-{side}"] = PROSE.scores(*ends[side]["top"][0] / 100)
    yield Update(text=text, data={"trained": ends})


def sweep(luck_run: Run, luck_problem: CircleProblem) -> Iterator[Update]:
    def partial(a: Runs, b: Runs) -> Update:
        return Update(figures={"luck-data": samples.plot(luck_problem, a, b)})

    def final(a: Runs, b: Runs) -> Update:
        return Update(partial(a, b).figures, samples.summary_text("data", luck_run, a, b))

    batches = paired_runs(*luck_run.pair, luck_run.k, luck_run.start, luck_run.settings, luck_problem)
    yield from stream("data", batches, len(FRESH_SEEDS), "samples", partial, final)
