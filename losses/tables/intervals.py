"""95% intervals for test accuracy, from several splits or from one fixed test set.

Splits share training rows, so their scatter understates the uncertainty; Nadeau and Bengio's correction
allows for that. Five splits can also agree by luck, so no interval is narrower than the count of rows allows.
With one test set that count is all there is.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from losses.tables.dataset import FOLDS

MISS_RATE = 0.05


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


class Sample:
    """How the rows that were tested depend on one another: by their fold, and as copies of one original."""

    def __init__(self, folds: np.ndarray, originals: np.ndarray) -> None:
        self._folds = np.unique(folds, return_inverse=True)[1]
        copies = np.unique(originals, return_counts=True)[1].astype(float)
        self._rows = (
            copies.sum() ** 2 / np.square(copies).sum()
        )  # Kish's effective number: copies add nothing

    def accuracy(self, hits: np.ndarray) -> Estimate:
        rows, mean, z = self._rows, hits.mean(), ndtri(1 - MISS_RATE / 2)
        # Wilson's interval, which stays open at 0% and 100%.
        centre = (rows * mean + z**2 / 2) / (rows + z**2)
        by_rows = z * np.sqrt(rows * mean * (1 - mean) + z**2 / 4) / (rows + z**2)
        by_folds = self._fold_margin(hits, MISS_RATE)
        low, high = min(centre - by_rows, mean - by_folds), max(centre + by_rows, mean + by_folds)
        return Estimate(float(mean), float(max(low, 0)), float(min(high, 1)))

    def difference(self, hits: np.ndarray, baseline_hits: np.ndarray, comparisons: int = 1) -> Estimate:
        """Paired by row. Several `comparisons` share the 5%, so trying many losses finds no false winner."""
        gains, miss_rate = hits.astype(int) - baseline_hits, MISS_RATE / max(comparisons, 1)
        rows, mean = self._rows, gains.mean()
        # One more disagreement each way keeps a handful of lucky rows from looking certain.
        by_rows = ndtri(1 - miss_rate / 2) * np.sqrt(rows * gains.var() + 2) / rows
        margin = max(by_rows, self._fold_margin(gains, miss_rate))
        return Estimate(float(mean), float(max(mean - margin, -1)), float(min(mean + margin, 1)))

    def _fold_margin(self, values: np.ndarray, miss_rate: float) -> float:
        means = np.bincount(self._folds, values) / np.bincount(self._folds)
        if len(means) == 1:
            return 0
        variance = means.var(ddof=1) * (1 / len(means) + 1 / (FOLDS - 1))
        return stdtrit(len(means) - 1, 1 - miss_rate / 2) * np.sqrt(variance)
