"""Circle loss: the plane of one anchor's two distances, and embeddings that train on the unit circle."""

import numpy as np

from app.figures import circle, plane, shapes
from app.figures.classes import CLASS_MARKERS, CLASS_NAMES
from app.figures.plot import Axes, Drawing, ticks
from app.figures.shapes import Shape
from app.runtime.messages import Update
from app.sections.section import Section
from app.state import State
from app.state.fields import as_tuples
from losses.experiments import embeddings
from losses.experiments.embeddings import FARTHEST, LABELS, Options, Slopes

LET_GO = 0.05  # both pushes together, over gamma
STRONGEST_PUSH = 2 * FARTHEST  # over gamma, on the farthest positive
LEAST_LEVEL = 0.01
SPAN = (0, FARTHEST)
TICKS = ticks(np.linspace(*SPAN, 5).tolist())
PLANE = Axes(SPAN, SPAN, TICKS, TICKS, "distance to the positive", "distance to the negative", plane.MARGINS)
DISC = Axes((-1.14, 1.14), (-1.14, 1.14))
# Contours pass through evenly spaced points, so they stay evenly spaced whatever the size of the loss.
RULER = np.linspace((0.25, 1.1), (1.85, 1.6), 7)


section = Section("circle-loss", facts=lambda: {"points": len(LABELS)}, compiles_for=("cl_form",))


def _boundary(margin: float) -> list[Shape]:
    x, y = embeddings.decision_boundary(margin).T
    height = FARTHEST - 0.16
    style = {"color": "ink", "halo": "paper", "align": "left", "dx": 9}
    words = shapes.label(float(np.interp(height, y, x)), height, "decision boundary", **style)
    return [shapes.line(x, y, "ink", width=2, dash="7 4"), words]


@section.view(keep=8)
def landscape(plane_options: Options) -> Update:
    # In one call, since each new number of points would be compiled.
    parts = plane.grid(PLANE), plane.field_points(PLANE), RULER
    slopes = embeddings.slopes_at(np.vstack(parts), plane_options)
    ends = np.cumsum([len(part) for part in parts[:-1]])
    grid, field, ruler = map(Slopes, *(np.split(column, ends) for column in slopes))
    levels = sorted({float(f"{value:.2g}") for value in ruler.values if value > LEAST_LEVEL})
    push = np.abs(grid.push).sum(axis=1)
    # Lengths go by the square root, or the weak pushes near the margin would not show.
    moves = field.moves / np.sqrt(np.linalg.norm(field.moves, axis=1, keepdims=True) + 1e-9)
    drawn = [
        *plane.region(PLANE, push, LET_GO, "ink", alpha=0.09),
        *plane.field(PLANE, moves, np.sqrt(STRONGEST_PUSH)),
        *plane.contours(PLANE, grid.values, levels, RULER[[0, -1]]),
        *(_boundary(plane_options.margin) if plane_options.form == "paper" else []),
    ]
    along_the_edge = (push < LET_GO).reshape(plane.GRID_SIZE, -1)[:-1, 0]  # the top row alone would not show
    has_gap = (np.diff(np.flatnonzero(along_the_edge)) > 1).any()
    words = f"Contours of Circle loss. It has let go on {np.mean(push < LET_GO):.0%} of the plane."
    return Update(
        figures={"distances": Drawing(PLANE, drawn, words)},
        text={
            "cl-form": section.prose.form_note(plane_options.form, plane_options.margin, has_gap),
            "cl-shared": section.prose.shared_settings(plane_options),
        },
    )


@section.view()
def descent(plane_options: Options, cl_distances: tuple[float, float]) -> Update:
    path = embeddings.descend_distances(cl_distances, plane_options)
    trace = {"path": path.distances, "moves": path.moves, "push": path.push, "loss": path.values}
    return Update(data={"descent": {"distances": trace | {"strongest": STRONGEST_PUSH}}})


@section.view(keep=1)
def disc() -> Update:
    layout = {"labels": LABELS.tolist(), "names": CLASS_NAMES, "markers": CLASS_MARKERS}
    words = f"{len(LABELS)} labelled points on the unit circle."
    return Update(figures={"embeddings": Drawing(DISC, [circle.outline()], words, layout)})


@section.view()
def training(embedding_options: Options, cl_angles: tuple[float, ...]) -> Update:
    """A whole run takes a few milliseconds, so it follows a drag."""
    angles = embeddings.train_embeddings(cl_angles, embedding_options)
    hits, separated = embeddings.retrieve(angles)
    recall = hits.mean(axis=-1)
    run = {
        "id": repr((embedding_options, cl_angles)),
        "angles": angles,
        "missed": ~hits[:, 0],
        "recall": 100 * recall,
    }
    return Update(text={"cl-outcome": section.prose.outcome(separated[-1], recall[-1, 0])}, data={"run": run})


@section.action
def shuffle(state: State) -> None:
    state.cl_angles = as_tuples(embeddings.random_angles())
