"""A and B, trained side by side on one sample of a problem."""

from dataclasses import dataclass

import numpy as np

from losses.catalog import Loss
from losses.experiments.circle_model import ARROWS, Model
from losses.experiments.circle_problem import PAPER_PROBLEM, CircleProblem, Sample
from losses.experiments.circle_training import train_on_circle
from losses.experiments.settings import Settings, needs_warm_start

Arrows = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Run:
    pair: tuple[Loss, Loss]
    k: int
    start: Arrows
    settings: Settings
    problem: CircleProblem = PAPER_PROBLEM
    model: Model = ARROWS

    def is_warmed(self, loss: Loss) -> bool:
        return needs_warm_start(loss, self.k, self.settings)

    @property
    def has_warm_phase(self) -> bool:
        return any(map(self.is_warmed, self.pair))

    @property
    def last_step(self) -> int:
        return self.settings.steps * (1 + self.has_warm_phase)

    @property
    def sample(self) -> Sample:
        return self.problem.sample(self.settings.sample_size, self.settings.seed)

    def train(self, loss: Loss) -> np.ndarray:
        """The weights at the start and after each step. A loss with no warm phase may end first."""
        return train_on_circle(loss, self.k, self.start, self.settings, self.problem, self.model)
