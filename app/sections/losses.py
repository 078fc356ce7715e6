"""Ten scores and each loss's push on them, then the table of the catalogue."""

import numpy as np
from markupsafe import Markup

from app.figures import score_bars
from app.runtime.messages import Update
from app.sections.section import Section
from app.state.ten_scores import OPENING_SCORES, SCORE_LIMIT
from losses.catalog import CATALOG, Loss
from losses.experiments.ten_scores import Pushes, pushes_on, true_place

CLASSES = len(OPENING_SCORES)
SOFTMAX = "softmax_cross_entropy"
ONE_FAR_AHEAD = (1, 3.5, 0.5, 0, -0.5, -1, -1.5, -2, -2.5, -3)
# The prose describes each of these, and a test holds it to that.
PRESETS = {
    "α and β": (
        "top_k_hinge_alpha",
        "top_k_hinge_beta",
        (1, 2, -1.5, -2, -2.3, -2.6, -2.9, -3.2, -3.5, -3.8),
    ),
    "Entropy": (SOFTMAX, "top_k_entropy", ONE_FAR_AHEAD),
    "Truncated entropy": (SOFTMAX, "truncated_top_k_entropy", ONE_FAR_AHEAD),
    "Calibrated hinge": (SOFTMAX, "calibrated_top_k_hinge", OPENING_SCORES),
}


def _facts() -> dict[str, object]:
    presets = {
        words: {"a": a, "b": b, "scores": scores, "scores_k": 3} for words, (a, b, scores) in PRESETS.items()
    }
    return {"catalog": CATALOG, "presets": presets}


section = Section("losses", facts=_facts, compiles_for=("pair", "scores_k"))


def _pushes(loss: Loss, k: int, scores: tuple[float, ...]) -> Pushes | None:
    """None if it has no answer here. A user's loss was only tried on three classes when it was added."""
    try:
        found = pushes_on(loss, k, scores)
    except Exception:
        if not loss.is_own:
            raise
        return None
    return found if np.isfinite([found.value, *found.lifts]).all() else None


@section.view(keep=1)
def charts() -> Update:
    figures = {f"ten-pushes-{side}": score_bars.push_chart(CLASSES, side) for side in "ab"}
    return Update(figures={"ten-scores": score_bars.score_chart(CLASSES, SCORE_LIMIT), **figures})


@section.view(keep=32)
def pushes(pair: tuple[Loss, Loss], scores_k: int, scores: tuple[float, ...]) -> Update:
    prose = section.prose
    text = {"ten-place": prose.place(true_place(scores), scores_k)}
    sides = {}
    for side, loss in zip("ab", pair, strict=True):
        found = _pushes(loss, scores_k, scores)
        text[f"ten-name-{side}"] = prose.name(loss, scores_k)
        text[f"ten-loss-{side}"] = prose.value(found and found.value)
        sides[side] = {
            "shapes": score_bars.push_bars(found.lifts, side) if found else [],
            "words": prose.spoken(found.lifts).striptags() if found else "",
        }
    cut = score_bars.cut(np.array(scores), scores_k)
    return Update(text=text, data={"pushes": {"cut": cut, "sides": sides}})


@section.view()
def picked(a: str, b: str) -> Update:
    sides = {"a": a, "b": b}
    return Update(
        text={
            f"picked-{key}": Markup("").join(
                section.prose.badge(side) for side in sides if sides[side] == key
            )
            for key in CATALOG
        }
    )
