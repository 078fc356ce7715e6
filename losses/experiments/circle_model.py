"""The models of the circle problem. A class's score is its weights times features of the angle."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

MAX_CAPACITY = 6
# Stands in for a top coefficient of 0, relative to the largest. It moves a root by about as much.
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Model:
    """Capacity 0 is three arrows, on (cos θ, sin θ).

    Capacity H ≥ 1 is a bias and H waves, on (1, cos θ, sin θ, …, cos Hθ, sin Hθ).
    Weights have a row per class and a column per feature.
    """

    capacity: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.capacity, Integral) or not 0 <= self.capacity <= MAX_CAPACITY:
            raise ValueError(f"capacity is {self.capacity!r}: give a whole number from 0 to {MAX_CAPACITY}.")

    @classmethod
    def of(cls, weights: ArrayLike) -> "Model":
        """The model that has weights of this shape."""
        for model in MODELS:
            if np.shape(weights)[-2:] == (3, model.size):
                return model
        raise ValueError(
            f"Weights have shape {np.shape(weights)}: give (..., 3, 2) for three arrows, "
            f"or (..., 3, 2H + 1) for a bias and H waves, with H from 1 to {MAX_CAPACITY}."
        )

    @property
    def size(self) -> int:
        """The number of features."""
        return 2 * self.capacity + 1 if self.capacity else 2

    @cached_property
    def terms(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's frequency and phase: it is cos(frequency · θ − phase)."""
        column = np.arange(self.size) + (self.capacity == 0)
        is_sine = (column > 0) & (column % 2 == 0)
        return (column + 1) // 2, is_sine * np.pi / 2

    def features(self, angles: ArrayLike) -> np.ndarray:
        """(..., size) for angles (...)."""
        frequencies, phases = self.terms
        return np.cos(np.asarray(angles)[..., None] * frequencies - phases)

    def checked(self, weights: ArrayLike) -> np.ndarray:
        """Weights (..., 3, size) as float64, or an error that says what is wrong with them."""
        numbers = np.asarray(weights, dtype=float)
        if numbers.shape[-2:] != (3, self.size):
            raise ValueError(f"Weights have shape {numbers.shape}: give shape (..., 3, {self.size}).")
        if not np.isfinite(numbers).all():
            raise ValueError("Weights hold NaN or infinity: give finite numbers.")
        return numbers

    def from_arrows(self, arrows: ArrayLike) -> np.ndarray:
        """The weights that score as these arrows (..., 3, 2) do: all the others are 0."""
        arrows = ARROWS.checked(arrows)
        weights = np.zeros((*arrows.shape[:-1], self.size))
        weights[..., self.terms[0] == 1] = arrows
        return weights

    def zeros(self, weights: np.ndarray) -> np.ndarray:
        """For rows of weights (..., size), angles in [0, 2π] that include all where the score is 0."""
        if not self.capacity:
            level = np.arctan2(weights[..., :1], -weights[..., 1:]) % np.pi
            return np.concatenate([level, level + np.pi], axis=-1)
        # With z = exp(iθ), the score times z^H is a polynomial of degree 2H in z. Its roots are the
        # eigenvalues of its companion matrix. Those off the unit circle give angles that change nothing.
        waves = (weights[..., 1::2] - 1j * weights[..., 2::2]) / 2
        rising = np.concatenate([waves[..., ::-1].conj(), weights[..., :1], waves], axis=-1)
        least = _NEGLIGIBLE * abs(rising).max(axis=-1, keepdims=True) + np.finfo(float).tiny
        top = np.where(abs(rising[..., -1:]) < least, least, rising[..., -1:])
        degree = 2 * self.capacity
        companion = np.zeros((*weights.shape[:-1], degree, degree), complex) + np.eye(degree, k=-1)
        companion[..., 0, :] = -rising[..., -2::-1] / top
        return np.angle(np.linalg.eigvals(companion)) % (2 * np.pi)


MODELS = tuple(map(Model, range(MAX_CAPACITY + 1)))
ARROWS = MODELS[0]
