"""Do a loss's best scores put the likeliest classes on top? For one mix of three labels, and for all."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from losses.experiments.best_scores import ExpectedLoss

_COARSEST, _FINEST = 24, 96  # steps along a side of the triangle of mixes
_OFFSETS = np.array([0.11, 0.17, 0.29])  # in the finest steps: no sampled mix has equal shares, or one of 0
_MIXES_PER_PAUSE = 64


class Verdict(NamedTuple):
    word: Literal["right", "wrong", "tied", "unknown"]
    is_safe: bool  # right however ties are broken, as when the tied classes are equally likely


class Unsettled(NamedTuple):
    """The mixes at which a loss's best scores can miss the top 2."""

    lattice: np.ndarray  # (n + 1, n + 1): entry (i, j) is for the shares (i, j, n - i - j) / n
    share: float  # of all mixes


def judge(scores: np.ndarray, mix: ArrayLike, k: int) -> Verdict:
    """The top k, for k = 1 or 2, of scores (n, 3) that are all equally good for the loss.

    It is tied if some have a tie for place k, or if some are right and others wrong.
    With no scores it is unknown.
    """
    if not len(scores):
        return Verdict("unknown", False)
    # The top 1 is settled by who is first, and the top 2 by who is last.
    sign = 1 if k == 1 else -1
    scores, shares = sign * scores, sign * np.asarray(mix)
    picked = scores == scores.max(axis=1, keepdims=True)
    deserving = shares == shares.max()
    is_safe = not (picked & ~deserving).any()
    if not (picked & deserving).any():
        return Verdict("wrong", is_safe)
    return Verdict("right" if is_safe and (picked.sum(axis=1) == 1).all() else "tied", is_safe)


def unsettled_mixes(expected: ExpectedLoss) -> Iterator[Unsettled | None]:
    """Yield None after each short piece of work, and last the result.

    A coarse lattice of mixes is tried whole, and finer ones only along the border that it finds.
    """
    unsettled = np.zeros((_FINEST + 1, _FINEST + 1), bool)
    is_tried = np.zeros_like(unsettled)
    size, count = _COARSEST, 0
    while size <= _FINEST:
        stride = _FINEST // size
        lattice, tried = unsettled[::stride, ::stride], is_tried[::stride, ::stride]
        inside = np.add.outer(range(size + 1), range(size + 1)) <= size
        due = inside
        if size > _COARSEST:
            lattice[:] = lattice[::2, ::2].repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]
            due = _border(lattice, inside) & ~tried
        while due.any():
            for i, j in np.argwhere(due):
                shares = stride * np.array([i, j, size - i - j]) + _OFFSETS
                mix = shares / shares.sum()
                lattice[i, j], tried[i, j] = not judge(expected.best(mix).scores, mix, 2).is_safe, True
                if (count := count + 1) % _MIXES_PER_PAUSE == 0:
                    yield None
            due = _border(lattice, inside) & ~tried
        size *= 2
    yield Unsettled(unsettled & inside, float(unsettled[inside].mean()))


def _border(lattice: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The points that differ from one of their six neighbours."""
    signs = np.pad(np.where(lattice, 1, -1) * inside, 1)
    shifts = ((0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1))
    return np.any([signs * np.roll(signs, shift, (0, 1)) < 0 for shift in shifts], axis=0)[1:-1, 1:-1]
