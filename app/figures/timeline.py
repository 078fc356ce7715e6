"""Which steps of a run playback shows. A frame is the picture of one such step."""

from dataclasses import dataclass

import numpy as np

MOST_FRAMES = 400  # in the main phase; the warm phase gets a quarter as many


@dataclass(frozen=True)
class Timeline:
    phase_steps: int
    warm: bool

    @property
    def last_step(self) -> int:
        return self.phase_steps * (1 + self.warm)

    @property
    def steps(self) -> np.ndarray:
        """The step that each frame shows. Each phase opens step by step, while the arrows move most."""
        frames = min(self.phase_steps, MOST_FRAMES)
        if not self.warm:
            return np.r_[0, self._hurried(frames)]
        return np.r_[0, self._hurried(frames // 4), self.phase_steps + self._hurried(frames)]

    def _hurried(self, frames: int) -> np.ndarray:
        frame = np.arange(1, frames + 1)
        return frame + ((self.phase_steps - frames) * (frame / frames) ** 6).astype(int)
