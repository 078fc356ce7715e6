"""Where scores put the true class. A tie goes against it, as in `top_k_accuracy`."""

import numpy as np


def ranks(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The smallest k at which each row is a hit."""
    return scores.shape[1] - np.count_nonzero(scores < _own(scores, labels), axis=1)


def first_after_reordering(
    scores: np.ndarray, softmax_scores: np.ndarray, labels: np.ndarray, k: int
) -> np.ndarray:
    """Whether the true class is among the k best of `scores`, and softmax puts it first among those."""
    shortlisted = scores >= np.partition(scores, -k, axis=1)[:, -k, None]
    return (ranks(scores, labels) <= k) & (ranks(np.where(shortlisted, softmax_scores, -np.inf), labels) == 1)


def top_classes(scores: np.ndarray, label: int, k: int) -> np.ndarray:
    """One row's k best classes, in order."""
    return np.lexsort((np.arange(len(scores)) == label, -scores))[:k]


def _own(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.take_along_axis(scores, labels[:, None], axis=1)
