"""One spot with mixed labels: the scores that each loss would give it, if the model had no limits."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from app.figures import expected_plane, mix_triangle
from app.figures.classes import CLASS_NAMES
from app.runtime.messages import Update
from app.sections.section import Section
from losses.catalog import CATALOG, Loss
from losses.experiments.best_scores import FARTHEST, Best, expected_loss
from losses.experiments.calibration import Unsettled, Verdict, judge, unsettled_mixes

Ranking = tuple[tuple[str, ...], ...]  # the classes in each place, best first
PRESETS = {
    "S3": {"mix": (10, 40, 50)},
    "S4": {"mix": (70, 30, 0)},
    "Where the β hinge fails": {"mix": (60, 22, 18), "b": "top_k_hinge_beta", "k": 2},
}

section = Section("calibration", facts=lambda: {"presets": PRESETS}, compiles_for=("pair", "k"))


def shares_of(mix: tuple[float, ...]) -> np.ndarray:
    """A link may hold any three percentages. Three zeros are equal shares, like any three equal numbers."""
    return np.divide(mix, sum(mix)) if any(mix) else np.full(3, 1 / 3)


def _ranking(scores: np.ndarray | None) -> Ranking:
    if scores is None:
        return ()
    places = sorted(set(scores), reverse=True)
    return tuple(
        tuple(name for name, own in zip(CLASS_NAMES, scores, strict=True) if own == place) for place in places
    )


@cache
def _findings(
    side: str, ranking: Ranking, verdicts: tuple[Verdict, ...], where: str, held: str | None
) -> dict[str, str]:
    """There are few of these, and a drag meets each again and again."""
    prose = section.prose
    harmless_ties = [top for top, verdict in enumerate(verdicts, 1) if verdict == ("tied", True)]
    return {
        f"best-ranking-{side}": prose.ranking(ranking),
        f"best-note-{side}": prose.note(where, FARTHEST, harmless_ties, held),
        **{f"best-top-{top}-{side}": prose.verdict(each.word) for top, each in enumerate(verdicts, 1)},
    }


def _whereabouts(best: Best) -> str:
    if best.is_still_falling:
        return "falling"
    if not expected_plane.is_on_plane(best.scores).any():
        return "off"
    return "many" if len(best.scores) > 1 else "here"


@section.view(keep=1)
def grounds() -> Update:
    words = "Contours of the expected loss of {}, over the two gaps to orange."
    return Update(
        figures={f"expected-{side}": expected_plane.ground(words.format(side.upper())) for side in "ab"}
    )


@section.view(keep=64)
def lowest_points(pair: tuple[Loss, Loss], k: int, mix: tuple[float, ...]) -> Update:
    shares, prose = shares_of(mix), section.prose
    text = {"mix": prose.mix(shares, sum(mix))}
    surfaces = {}
    for side, loss in zip("ab", pair, strict=True):
        expected = expected_loss(loss, k)
        best = expected.best(shares)
        scores = expected_plane.marked_scores(best)
        verdicts = tuple(judge(best.scores, shares, top) for top in (1, 2))
        held = (
            CLASS_NAMES[expected_plane.held_score(expected, scores)[0]] if expected.depends_on_level else None
        )
        text |= _findings(side, _ranking(scores), verdicts, _whereabouts(best), held)
        text[f"lowest-{side}"] = prose.value(best.value, best.is_still_falling)
        surfaces[side] = expected_plane.surface(expected, shares, scores)
    return Update(text=text, data={"surfaces": surfaces})


def _triangle(side: str, loss: Loss, k: int, unsettled: Unsettled | None = None) -> Update:
    """Without `unsettled` it is blank, which clears the last loss's shading before the job has its turn."""
    words = section.prose.shaded(unsettled.share if unsettled else None)
    description = f"The triangle of all mixes, for {loss.label(k)}. {words}"
    drawing = mix_triangle.triangle(unsettled.lattice if unsettled else None, description)
    return Update(figures={f"mixes-{side}": drawing}, text={f"shaded-{side}": words})


def _shade(side: str, loss: Loss, k: int) -> Iterator[Update]:
    for unsettled in unsettled_mixes(expected_loss(loss, k)):
        yield _triangle(side, loss, k, unsettled) if unsettled else Update()


@section.view(keep=64)
def blank_a(a: str, k: int) -> Update:
    return _triangle("a", CATALOG[a], k)


@section.view(keep=64)
def blank_b(b: str, k: int) -> Update:
    return _triangle("b", CATALOG[b], k)


@section.view(keep=64, status="shaded-a")
def triangle_a(a: str, k: int) -> Iterator[Update]:
    yield from _shade("a", CATALOG[a], k)


@section.view(keep=64, status="shaded-b")
def triangle_b(b: str, k: int) -> Iterator[Update]:
    yield from _shade("b", CATALOG[b], k)
