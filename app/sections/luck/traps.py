"""Where are the traps? A and B from a grid of starts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from app.figures import start_map
from app.figures.classes import CLASS_NAMES
from app.figures.numbers import percent
from app.figures.plot import Drawing
from app.runtime.messages import Update
from app.sections.luck.progress import PROSE, stream, waiting
from app.sections.prose import loss_title
from losses.catalog import Loss
from losses.experiments import MAP_AXIS, Run, Runs, map_of_starts

FLAT = 0.005  # the most that top-2 accuracy varies on a map that is called flat
FAR_SHORT = 0.05


def _maps(run: Run, moved: str, results: list[np.ndarray], complete: bool = False) -> dict[str, Drawing]:
    index = CLASS_NAMES.index(moved)
    drawings = {}
    for side, top_2 in zip("ab", results, strict=True):
        words = f"Final top-2 accuracy of {side.upper()} by where {moved}'s tip starts"
        words += f". It ends {_range(top_2)}." if complete else ". Still training."
        layout = {}
        if complete:
            sample = {"seed": run.settings.seed, "sample_size": run.settings.sample_size}
            opening = sample | {"start": run.start, "warm_start": False}
            layout = {"axis": MAP_AXIS, "top2": 100 * top_2, "moved": index, "opening": opening}
        drawn = start_map.cells(top_2) + start_map.held_arrows(run.start, index)
        drawn += start_map.region_labels(top_2) if complete else []
        drawings[f"luck-map-{side}"] = Drawing(start_map.AXES, drawn, words, layout)
    return drawings


def _range(top_2: np.ndarray) -> str:
    low, high = percent(top_2.min()), percent(top_2.max())
    return f"at {low} from every start" if low == high else f"between {low} and {high}"


def _finding(loss: Loss, k: int, top_2: np.ndarray) -> dict[str, Any]:
    return {
        "name": loss_title(loss, k),
        "range": _range(top_2),
        "flat": np.ptp(top_2) <= FLAT,
        "convex": loss.is_convex(k),
        "short": np.mean(top_2 < top_2.max() - FAR_SHORT),
    }


def clear(luck_seeded_run: Run, luck_moved: str) -> Update:
    figures = _maps(luck_seeded_run, luck_moved, [np.empty(0)] * 2) | {"luck-scale": start_map.scale()}
    return Update(figures=figures, text=waiting("traps") | {"luck-moved": PROSE.moved(luck_moved)})


def sweep(luck_seeded_run: Run, luck_moved: str) -> Iterator[Update]:
    run, moved = luck_seeded_run, CLASS_NAMES.index(luck_moved)
    batches = zip(
        *(map_of_starts(loss, run.k, run.start, run.settings, run.problem, moved=moved) for loss in run.pair),
        strict=True,
    )

    def partial(a: Runs, b: Runs) -> Update:
        return Update(figures=_maps(run, luck_moved, [a.top_2, b.top_2]))

    def final(a: Runs, b: Runs) -> Update:
        findings = [_finding(loss, run.k, side.top_2) for loss, side in zip(run.pair, (a, b), strict=True)]
        figures = _maps(run, luck_moved, [a.top_2, b.top_2], complete=True)
        return Update(figures=figures, text={"luck-traps-answer": PROSE.traps(findings, FAR_SHORT)})

    yield from stream("traps", batches, MAP_AXIS.size**2, "starts", partial, final)
