"""A model's weights as frames, which hold all that scripts/figures/circle.js and strip.js draw."""

from functools import cache
from typing import Any

import numpy as np

from losses.experiments import CircleProblem, Model

OPENING_REACH = 1.5  # room to drag arrows of about unit length without a rescale
LEAST_REACH = 0.05
HEADROOM = 1.15
ZOOM_IN_RATE = 0.985  # per frame: a figure zooms out at once, and back in slowly
LARGEST_PULL = np.sqrt(2)  # of a score gradient: the true class up by 1, one rival down by 1
_PROBES = np.linspace(0, 2 * np.pi, 96, endpoint=False)


@cache
def terms(model: Model) -> dict[str, Any]:
    """What the browser needs to turn weights into scores."""
    return dict(zip(("frequencies", "phases"), (column.tolist() for column in model.terms), strict=True))


@cache
def _probed_features(model: Model) -> np.ndarray:
    return model.features(_PROBES).T


def _reaches(model: Model, weights: np.ndarray) -> np.ndarray:
    """For each frame, the score that the disc's radius and the strip's height stand for."""
    highest = abs(weights @ _probed_features(model)).max(axis=(1, 2))
    needed = np.maximum(HEADROOM * highest, LEAST_REACH)
    needed[0] = max(needed[0], OPENING_REACH)
    decay = ZOOM_IN_RATE ** np.arange(len(needed))
    return np.maximum.accumulate(needed / decay) * decay


def frames(
    problem: CircleProblem, model: Model, weights: np.ndarray, pulls: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """For weights (F, 3, features) and each point's gradient size (F, n), arrays with one row a frame."""
    arcs = problem.arcs(weights, model)
    lost = problem.densities[arcs.segments] * (arcs.ranks >= 2)
    columns = {
        "weights": weights,
        "reach": _reaches(model, weights),
        "cuts": arcs.cuts,
        "segments": arcs.segments.astype(np.uint8),
        "ranks": arcs.ranks.astype(np.uint8),
        "missed": (lost > 0).astype(np.uint8),
        # Accuracy lost per radian on each arc, where 1 is all of the densest segment.
        "lost": lost.sum(axis=-1) / problem.densities.sum(axis=1).max(),
        "misses": 100 * problem.misses_of(arcs),
        # Rounded here, so that float32 on the wire cannot change a digit.
        "top": np.stack([np.round(100 * problem.accuracy_of(arcs, k), 1) for k in (1, 2)], axis=-1),
    }
    if pulls is not None:
        columns["pulls"] = np.rint(255 * np.minimum(np.nan_to_num(pulls) / LARGEST_PULL, 1)).astype(np.uint8)
    return columns
