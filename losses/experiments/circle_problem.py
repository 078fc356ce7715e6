"""The circle problem of Lapin et al. (2016, section 4), and the exact accuracy of a model on it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from losses.experiments.circle_model import ARROWS, Model

CLASS_NAMES = ("blue", "orange", "green")
TURN = 2 * np.pi
PAPER_EDGES = (0, 1, 2, 3, 6, 7)
PAPER_MIXES = ((1, 0, 0), (0, 1, 0), (0.1, 0.4, 0.5), (0.7, 0.3, 0), (0, 0, 1))


class Arcs(NamedTuple):
    """The circle cut into A arcs, each with one ranking and in one segment. Some may have no length."""

    cuts: np.ndarray  # (..., A + 1), ascending from 0 to 2π
    ranks: np.ndarray  # (..., A, 3): how many other classes score at least as high; in the top k if below k
    segments: np.ndarray  # (..., A)


class Sample(NamedTuple):
    angles: np.ndarray  # (n,)
    points: np.ndarray  # (n, 2)
    labels: np.ndarray  # (n,)


def uniforms(seed: int | tuple[int, ...], shape: tuple[int, ...]) -> np.ndarray:
    """Numbers in [0, 1) that never change: NumPy promises that of PCG64's bits, but not of `Generator`."""
    return (np.asarray(np.random.PCG64(seed).random_raw(shape)) >> 11) * 2.0**-53


def _leads(weights: np.ndarray) -> np.ndarray:
    """Each class's weights minus the next one's. Subtracting first keeps equal weights exactly tied."""
    return weights - weights[..., [1, 2, 0], :]


def _ranks(leads: np.ndarray, features: np.ndarray) -> np.ndarray:
    """(..., A, 3) for leads (..., 3, d) and features (..., A, d)."""
    ahead_of_next = features @ leads.mT
    return (ahead_of_next <= 0).astype(np.int8) + (ahead_of_next >= 0)[..., [2, 0, 1]]


def _check_k(k: int) -> None:
    if k < 1 or k != int(k):
        raise ValueError(f"k is {k}: give a whole number of guesses, 1 or more.")


@dataclass(frozen=True, init=False, eq=False)
class CircleProblem:
    """Equally likely segments of the unit circle, each with its own mix of three labels.

    `edges` are positions from 0 up, scaled so that the last is a full turn. `mixes` has one row of
    label shares per segment. Where a method takes weights and no model, their shape picks it.
    """

    edges: np.ndarray
    mixes: np.ndarray

    def __init__(self, edges: ArrayLike = PAPER_EDGES, mixes: ArrayLike = PAPER_MIXES) -> None:
        edges, mixes = np.array(edges, dtype=float), np.array(mixes, dtype=float)
        if edges.ndim != 1 or edges.size < 2 or not np.isfinite(edges).all():
            raise ValueError(f"Edges are {edges.tolist()}: give a list of two or more finite positions.")
        if edges[0] != 0 or (np.diff(edges) <= 0).any():
            raise ValueError(f"Edges are {edges.tolist()}: they must start at 0 and rise.")
        if mixes.shape != (edges.size - 1, 3):
            raise ValueError(
                f"Mixes have shape {mixes.shape}: give 3 shares for each of {edges.size - 1} segments."
            )
        for number, mix in enumerate(mixes, start=1):
            if not ((mix >= 0).all() and abs(mix.sum() - 1) < 1e-6):
                raise ValueError(
                    f"Segment {number} has the mix {mix.tolist()}: shares are 0 or more and add up to 1."
                )
        edges.flags.writeable = mixes.flags.writeable = False
        object.__setattr__(self, "edges", edges)
        object.__setattr__(self, "mixes", mixes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CircleProblem) and self._numbers == other._numbers

    def __hash__(self) -> int:
        return hash(self._numbers)

    @cached_property
    def _numbers(self) -> tuple[float, ...]:
        return (*self.edges.tolist(), *self.mixes.ravel().tolist())

    @cached_property
    def angles(self) -> np.ndarray:
        """The edges in radians."""
        return self.edges / self.edges[-1] * TURN

    def segment_at(self, angle: float | np.ndarray) -> np.ndarray:
        """The index of the segment at an angle. An edge belongs to the segment that it starts."""
        return np.searchsorted(self.angles[1:-1], np.mod(angle, TURN), side="right")

    def mix_at(self, angle: float | np.ndarray) -> np.ndarray:
        """The share of each label at an angle."""
        return self.mixes[self.segment_at(angle)]

    def arcs(self, weights: ArrayLike, model: Model | None = None) -> Arcs:
        """Cut the circle at the segment edges, and wherever two classes score the same."""
        model = model or Model.of(weights)
        leads = _leads(model.checked(weights))
        cuts, middles = self._cut(model, leads)
        return Arcs(cuts, _ranks(leads, model.features(middles)), self.segment_at(middles))

    def reordered_arcs(self, weights: ArrayLike, order: ArrayLike, model: Model | None = None) -> Arcs:
        """The arcs of the top two guesses of `weights`, sorted by the scores of the weights `order`."""
        model = model or Model.of(weights)
        leads = [_leads(model.checked(each)) for each in (weights, order)]
        cuts, middles = self._cut(model, np.concatenate(leads, axis=-2))
        ranks, places = (_ranks(each, model.features(middles)) for each in leads)
        guessed = ranks < 2
        guesses_ahead = (guessed[..., None, :] & (places[..., None, :] <= places[..., None])).sum(axis=-1) - 1
        return Arcs(cuts, np.where(guessed, guesses_ahead, ranks), self.segment_at(middles))

    def _cut(self, model: Model, leads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ends of the arcs, and their middles."""
        batch = leads.shape[:-2]
        edges = np.broadcast_to(self.angles, (*batch, self.edges.size))
        cuts = np.sort(np.concatenate([edges, model.zeros(leads).reshape(*batch, -1)], axis=-1))
        return cuts, (cuts[..., :-1] + cuts[..., 1:]) / 2

    def accuracy(self, weights: ArrayLike, k: int = 2, model: Model | None = None) -> np.ndarray:
        """The exact top-k accuracy over the distribution, as a fraction, for weights (..., 3, features)."""
        return self.accuracy_of(self.arcs(weights, model), k)

    def accuracy_of(self, arcs: Arcs, k: int = 2) -> np.ndarray:
        """The same, for arcs that are already cut."""
        _check_k(k)
        hits = self.densities[arcs.segments] * (arcs.ranks < k)
        return np.einsum("...ac,...a->...", hits, np.diff(arcs.cuts))

    def misses_of(self, arcs: Arcs) -> np.ndarray:
        """The top-2 accuracy lost in each segment to each label: (..., segments, 3), as fractions."""
        lengths = np.diff(arcs.cuts)[..., None, :] * (arcs.segments[..., None, :] == self._segment_column)
        return (lengths @ (arcs.ranks >= 2).astype(float)) * self.densities

    @cached_property
    def _segment_column(self) -> np.ndarray:
        return np.arange(len(self.mixes))[:, None]

    @cached_property
    def densities(self) -> np.ndarray:
        """The share of all examples per radian, for each segment and label."""
        return self.mixes / (np.diff(self.angles)[:, None] * len(self.mixes))

    def ceiling(self, k: int) -> float:
        """The top-k accuracy that no classifier can beat: guess each segment's k commonest labels."""
        _check_k(k)
        return float(np.sort(self.mixes)[:, -k:].sum(axis=1).mean())

    def sample(self, size: int, seed: int) -> Sample:
        """Labelled points, the same on every machine. A larger sample begins with the smaller one."""
        where, which = uniforms(seed, (size, 2)).T
        angles = np.interp(where * len(self.mixes), np.arange(self.edges.size), self.angles)
        labels = (which[:, None] >= self.mixes.cumsum(axis=1)[self.segment_at(angles), :2]).sum(axis=1)
        return Sample(angles, ARROWS.features(angles), labels)


PAPER_PROBLEM = CircleProblem()
