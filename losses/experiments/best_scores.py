"""The three scores that minimise a loss's expectation under a mix of labels.

Nothing is assumed of the loss: it need not be convex, smooth or bounded, nor depend on the gaps alone. Each
of the 13 rankings of three classes, ties included, is searched by itself, from the best point of a table.
So a tie is found by comparing losses, and never by asking whether two rounded scores are equal.

A ranking's point is (lead of the first over the second, lead of the second over the third, second's score).
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise, permutations, product
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from losses.catalog import Loss

FARTHEST = 128  # how far the search goes, in each lead
_LEADS = np.r_[np.arange(0, 4, 0.25), 4, 5, 6, 8, 10, 12, 16, 24, 32, 64, FARTHEST]
_LEVELS = np.array([0, *np.outer([0.5, 1, 1.5, 2, 3, 4, 8, 32, FARTHEST], [1, -1]).flat])
_APART = 1 / 32  # lowest points nearer than this count as one
_STILL_FALLING = 0.002  # over the outer half of the search
_MOST_ROUNDS = 150
UNDEFINED = 1e30  # stands in for NaN and infinity, and unlike them vanishes with a share of 0

_ORDERS = list(permutations(range(3)))
# Each ranking as an order of the classes, and which of its two leads may be above 0. Ties come first.
_RANKINGS = [
    (_ORDERS[0], (0, 0)),
    *((order, (1, 0)) for order in _ORDERS if order[1] < order[2]),
    *((order, (0, 1)) for order in _ORDERS if order[0] < order[1]),
    *((order, (1, 1)) for order in _ORDERS),
]
_FREE = np.array([(*leads, 1) for _, leads in _RANKINGS])
# For each ranking, the matrix that turns its point into the classes' scores.
_TO_SCORES = np.array([np.array([[1, 0, 0], [0, 0, -1], [1, 1, 1]])[:, np.argsort(o)] for o, _ in _RANKINGS])


class Best(NamedTuple):
    value: float  # the lowest expected loss that was found
    scores: np.ndarray  # (n, 3): distinct points that reach it, ties first; only some, if there are many

    @property
    def is_still_falling(self) -> bool:
        """At the end of the search. Then no scores are best, and the loss goes lower than `value`."""
        return not len(self.scores)


def _class_losses(function: Callable[..., jax.Array], scores: jax.Array) -> jax.Array:
    """(3, ...): the loss at scores (..., 3) if each class in turn is the true one."""
    rows = scores.reshape(-1, 3)
    values = jnp.stack([function(rows, jnp.full(len(rows), label)) for label in range(3)])
    return jnp.where(jnp.isfinite(values), values, UNDEFINED).reshape(3, *scores.shape[:-1])


_compiled_class_losses = jax.jit(_class_losses, static_argnums=0)


def _moves(with_level: bool) -> np.ndarray:
    """Staying put, a king's moves and a knight's: the directions in which hinges' creases run."""
    king = product((0, 1, -1), (0, 1, -1), (0, 1, -1) if with_level else (0,))
    knight = [(u / 2, v / 2, 0) for u, v in product((1, -1, 2, -2), repeat=2) if abs(u) != abs(v)]
    return np.array([*king, *knight])


@partial(jax.jit, static_argnums=(0, 1))
def _search(
    function: Callable[..., jax.Array], with_level: bool, starts: jax.Array, mix: jax.Array, tolerance: float
) -> tuple[jax.Array, jax.Array]:
    """A pattern search in every ranking. Returns scores and values: where each ends, then its neighbours."""
    moves = _moves(with_level) * _FREE[:, None]

    def look_around(points: jax.Array, steps: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
        near = jnp.clip(points[:, None] + steps[:, None, None] * moves, np.array([0, 0, -FARTHEST]), FARTHEST)
        scores = (near[..., None] * _TO_SCORES[:, None]).sum(axis=-2)
        return near, scores, (mix[:, None, None] * _class_losses(function, scores)).sum(axis=0)

    def advance(state: tuple[jax.Array, ...]) -> tuple[jax.Array, ...]:
        points, steps, rounds, _ = state
        near, _, values = look_around(points, steps)
        here, lowest = values[:, 0], values.min(axis=1)
        improves = lowest < here - tolerance / 16
        choice = jnp.where(improves, values.argmin(axis=1), 0)
        # A ranking is finished once its surroundings are level, or too nearly so for it to catch up.
        spread = values.max(axis=1) - lowest
        is_open = improves | (spread > tolerance / 4)
        is_open &= lowest - 8 * spread <= lowest.min() + tolerance
        points = jnp.take_along_axis(near, choice[:, None, None], axis=1)[:, 0]
        return points, steps * jnp.where(improves, 1, 1 / 4), rounds + 1, is_open.any()

    first_steps = jnp.maximum(jnp.abs(starts).max(axis=1) / 8, 1 / 8)
    state: tuple[jax.Array, ...] = (starts, first_steps, jnp.array(0), jnp.array(True))
    points, *_ = jax.lax.while_loop(lambda state: state[3] & (state[2] < _MOST_ROUNDS), advance, state)
    _, scores, values = look_around(points, jnp.full(len(points), 2 * _APART))
    return scores.swapaxes(0, 1).reshape(-1, 3), values.T.ravel()


class ExpectedLoss:
    """One loss on three free scores. Get it from `expected_loss`, since building one takes compiling."""

    def __init__(self, function: Callable[..., jax.Array]) -> None:
        self._function = function
        # Double precision tells a tie from a near one. A user's function may insist on single.
        try:
            with jax.enable_x64(True):
                kind = jax.eval_shape(function, np.zeros((2, 3)), np.zeros(2, int)).dtype
        except TypeError:
            kind = np.dtype(np.float32)
        self._is_double = kind == np.float64
        self._tolerance = max(1e-12, 2 * FARTHEST * float(jnp.finfo(kind).eps))

        moderate = np.array(list(product(_LEADS[_LEADS <= 8], repeat=2))) @ [[1, 0, 0], [0, 1, 0]]
        plain, raised = self.class_losses(moderate @ _TO_SCORES + np.reshape([0, 1], (2, 1, 1, 1))).swapaxes(
            0, 1
        )
        self.depends_on_level = not np.allclose(plain, raised, rtol=self._tolerance, atol=self._tolerance)

        points = np.array(list(product(_LEADS, _LEADS, _LEVELS if self.depends_on_level else [0])))
        points = points[np.abs(points).sum(axis=1).argsort(kind="stable")]  # of equal starts, the nearest
        tables = [points[(points * free == points).all(axis=1)] for free in _FREE]
        self._points = np.concatenate(tables)
        self._edges = np.cumsum([0, *map(len, tables)])
        self._losses = self.class_losses(np.concatenate(list(map(np.matmul, tables, _TO_SCORES))))
        self._is_inner = np.abs(self._points).max(axis=1) < FARTHEST

    def class_losses(self, scores: np.ndarray) -> np.ndarray:
        """(3, ...): the loss at scores (..., 3) if each class in turn is the true one. 1e30 if undefined."""
        with jax.enable_x64(self._is_double):
            return np.asarray(_compiled_class_losses(self._function, scores.astype(float)), float)

    def best(self, mix: ArrayLike) -> Best:
        """For three shares that add up to 1."""
        mix = np.asarray(mix, float)
        table = np.einsum("c,cn->n", mix, self._losses)  # not BLAS, whose threads stall on a busy machine
        lowest = float(table.min())
        tolerance = self._tolerance * max(1.0, abs(lowest))
        parts = [table[start:end] for start, end in pairwise(self._edges)]
        chosen = self._edges[:-1] + [(part <= part.min() + tolerance / 4).argmax() for part in parts]
        with jax.enable_x64(self._is_double):
            found = _search(self._function, self.depends_on_level, self._points[chosen], mix, tolerance)
        scores, values = map(np.asarray, found)
        value = float(values.min())
        if table.min(where=self._is_inner, initial=np.inf) > lowest + _STILL_FALLING:
            return Best(value, scores[:0])
        return Best(value, _distinct(scores[values <= value + tolerance]))


def _distinct(scores: np.ndarray) -> np.ndarray:
    """Without each row whose gaps are nearly those of an earlier one."""
    x, y = (scores[:, 1:] - scores[:, :1]).T
    is_near = np.maximum(np.abs(x - x[:, None]), np.abs(y - y[:, None])) < _APART / 2
    return scores[is_near.argmax(axis=1) == np.arange(len(scores))]


_expected_loss = cache(ExpectedLoss)


def expected_loss(loss: Loss, k: int) -> ExpectedLoss:
    return _expected_loss(loss.bind(k))
