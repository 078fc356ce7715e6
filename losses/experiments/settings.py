"""The settings of a run on the circle problem."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from losses.catalog import CATALOG, Loss
from losses.experiments.presets import DEFAULT_SEED

SOFTMAX = CATALOG["softmax_cross_entropy"]
MAX_SAMPLE_SIZE = 1000
LINK_DECIMALS = 3  # sweeps round their arrows as a link does, so that the link opens the same run


@dataclass(frozen=True)
class Settings:
    """How the sample is drawn and the model is trained. `steps` is the length of each phase."""

    sample_size: int = 200
    seed: int = DEFAULT_SEED
    regularization: float = 1e-3
    step_size: float = 0.1
    steps: int = 400
    warm_start: bool = True

    def __post_init__(self) -> None:
        for name, lowest in (("sample_size", 1), ("seed", 0), ("steps", 1)):
            if not isinstance(value := getattr(self, name), Integral) or value < lowest:
                raise ValueError(f"{name} is {value!r}: give a whole number, {lowest} or more.")
        for name in ("regularization", "step_size"):
            if not 0 <= (value := getattr(self, name)) < np.inf:
                raise ValueError(f"{name} is {value!r}: give a finite number, 0 or more.")
        if self.sample_size > MAX_SAMPLE_SIZE:
            raise ValueError(f"sample_size is {self.sample_size}: the limit is {MAX_SAMPLE_SIZE}.")


def needs_warm_start(loss: Loss, k: int, settings: Settings) -> bool:
    """Whether the run begins with a phase of softmax. A convex loss has no use for one."""
    return settings.warm_start and not loss.is_convex(k)
