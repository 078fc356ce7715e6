"""Summary statistics of paired runs."""

from typing import NamedTuple

import numpy as np

_TIE = 0.001  # a tenth of a point, the precision to which the page shows an accuracy


class Spread(NamedTuple):
    """The 5th, 50th and 95th percentiles."""

    low: float
    median: float
    high: float


class Summary(NamedTuple):
    """Paired accuracies in brief. The three rates add up to 1; a lead under 0.1 points is a tie."""

    a: Spread
    b: Spread
    a_win_rate: float
    b_win_rate: float
    tie_rate: float


def winners(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where A wins, and where B does. The other samples are ties."""
    return a - b >= _TIE, b - a >= _TIE


def summarize(a: np.ndarray, b: np.ndarray) -> Summary:
    """Compare the accuracies (N,) of two losses on the same samples, given as fractions."""
    of_a, of_b = (Spread(*row) for row in np.percentile([a, b], [5, 50, 95], axis=1).T.tolist())
    a_wins, b_wins = winners(a, b)
    rates = np.mean([a_wins, b_wins, ~(a_wins | b_wins)], axis=1)
    return Summary(of_a, of_b, *rates.tolist())
