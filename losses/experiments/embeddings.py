"""Circle loss at work: in the plane of one anchor's two distances, and on points of the unit circle."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from losses.accuracy import top_k_accuracy
from losses.experiments import trainer
from losses.metric_learning import Form, circle_loss, circle_loss_from_distances, cosine_distance

FARTHEST = 2  # in cosine distance
DESCENT_STEPS = 160
_DESCENT_STEP_SIZE = 0.02  # on the loss over gamma, so that a path keeps its pace at any gamma
LABELS = np.repeat(np.arange(3), 4)
# From these angles the classes separate at gamma = 1, but training gets stuck at gamma = 80.
OPENING_ANGLES = (228, 156, 26, 269, 132, 189, 55, 242, 74, 358, 143, 116)
TRAINING_STEPS = 200
_TRAINING_STEP_SIZE = 0.05  # radians


@partial(jax.tree_util.register_dataclass, data_fields=["gamma", "margin"], meta_fields=["form"])
@dataclass(frozen=True)
class Options:
    """Gamma and margin are traced, so give floats: only a new form recompiles."""

    gamma: float
    margin: float
    form: Form


class Slopes(NamedTuple):
    """The loss at N points (distance to the positive, distance to the negative)."""

    distances: np.ndarray  # (N, 2)
    values: np.ndarray  # (N,)
    push: np.ndarray  # (N, 2): minus the gradient, over gamma
    moves: np.ndarray  # (N, 2): the push, less what would take a step out of the plane


def _slope(distances: jax.Array, options: Options) -> tuple[jax.Array, ...]:
    loss = partial(circle_loss_from_distances, positive=[True, False], negative=[False, True])
    value, gradient = jax.value_and_grad(loss)(distances, **vars(options))
    push = -gradient / options.gamma
    moves = jnp.clip(push, -distances / _DESCENT_STEP_SIZE, (FARTHEST - distances) / _DESCENT_STEP_SIZE)
    return distances, value, push, moves


_slopes = jax.jit(jax.vmap(_slope, in_axes=(0, None)))


def slopes_at(distances: ArrayLike, options: Options) -> Slopes:
    """For an anchor with one positive and one negative, at distances (N, 2)."""
    return Slopes(*map(np.asarray, _slopes(np.asarray(distances, np.float32), options)))


@jax.jit
def _descend(start: jax.Array, options: Options) -> tuple[jax.Array, ...]:
    def step(distances: jax.Array, _: None) -> tuple[jax.Array, tuple[jax.Array, ...]]:
        slope = _slope(distances, options)
        return distances + _DESCENT_STEP_SIZE * slope[-1], slope

    return jax.lax.scan(step, start, length=DESCENT_STEPS + 1)[1]


def descend_distances(start: ArrayLike, options: Options) -> Slopes:
    """Plain gradient descent on the two distances: the start, and every step after it."""
    return Slopes(*map(np.asarray, _descend(np.asarray(start, np.float32), options)))


def decision_boundary(margin: float) -> np.ndarray:
    """Points (N, 2) along which the paper's form has P N = 1, whatever gamma is.

    It is an arc about (0, 1) until the negative's weight runs out at 1 + margin, and then a line.
    """
    sweep = np.linspace(-np.pi / 2, np.pi / 4, 60)
    arc = np.sqrt(2) * margin * np.stack([np.cos(sweep), np.sin(sweep)], axis=-1)
    return np.vstack([arc + np.array([0, 1]), [margin, FARTHEST]])


def random_angles(seed: int | None = None) -> np.ndarray:
    """A start for the points of `LABELS`, in whole degrees."""
    return np.random.default_rng(seed).choice(360, len(LABELS), replace=False)


def _embed(radians: jax.Array) -> jax.Array:
    return jnp.stack([jnp.cos(radians), jnp.sin(radians)], axis=-1)


def _objective(radians: jax.Array, options: Options) -> jax.Array:
    return circle_loss(LABELS, _embed(radians), **vars(options))


def train_embeddings(start: ArrayLike, options: Options) -> np.ndarray:
    """The angles in degrees of the points of `LABELS`, at the start and after every step."""
    radians = np.radians(np.asarray(start, np.float32))
    task = trainer.Task(options, np.ones_like(radians), 0.0, _TRAINING_STEP_SIZE, TRAINING_STEPS)
    _, history = trainer.record(_objective, trainer.begin(radians), task, TRAINING_STEPS)
    return np.degrees(np.vstack([radians, history])) % 360


class Retrieval(NamedTuple):
    """How well each of F arrangements of the n points finds neighbours. A tie counts against a point."""

    hits: np.ndarray  # (F, 2, n): has a point a positive among its k = 1, 2 nearest? The mean is recall@k.
    separated: np.ndarray  # (F,): is every point nearer to all of its positives than to any negative?


@jax.jit
@jax.vmap
def _retrieve(degrees: jax.Array) -> tuple[jax.Array, jax.Array]:
    distances = cosine_distance(_embed(jnp.radians(degrees)))
    same = LABELS[:, None] == LABELS
    positives = jnp.where(same & ~np.eye(len(LABELS), dtype=bool), distances, jnp.nan)
    negatives = jnp.where(same, jnp.inf, distances)
    # Recall@k is top-k accuracy with the nearest positive as the true class and the negatives as rivals.
    scores = -jnp.column_stack([jnp.nanmin(positives, axis=1), negatives])
    hits = [top_k_accuracy(scores, np.zeros_like(LABELS), k=k) for k in (1, 2)]
    return jnp.stack(hits) > 0, (jnp.nanmax(positives, axis=1) < negatives.min(axis=1)).all()


def retrieve(angles: ArrayLike) -> Retrieval:
    """For angles (F, n) in degrees."""
    return Retrieval(*map(np.asarray, _retrieve(np.asarray(angles, np.float32))))
