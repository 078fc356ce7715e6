"""What the reader chose in the section #luck."""

from dataclasses import replace

import numpy as np
import param

from app.state.essay import EssayState
from app.state.fields import Numbers, as_tuples
from losses.experiments import CLASS_NAMES, DEFAULT_SEED, PROBLEMS, STARTS, CircleProblem, Run, Settings


def segment_values(problem: CircleProblem) -> dict[str, tuple]:
    """The values that describe a problem. Cuts stand for its mixes, since any two cuts make a valid mix."""
    return {
        "luck_lengths": as_tuples(np.diff(problem.edges)),
        "luck_cuts": as_tuples(100 * problem.mixes.cumsum(axis=1)[:, :2]),
    }


_PAPER = segment_values(PROBLEMS["paper"])


class LuckState(EssayState):
    luck_size = param.Integer(
        default=Settings.sample_size,
        bounds=EssayState.param["sample_size"].bounds,
        step=10,
        label="Sample size",
        doc="Training points in each fresh sample",
    )
    luck_best = param.Boolean(
        default=False,
        label="Best of several starts",
        doc="On each fresh sample, keep the best of several starts",
    )
    luck_moved: param.Selector[str] = param.Selector(
        default="green", objects=list(CLASS_NAMES), label="Arrow to move", doc="The arrow that the map moves"
    )
    luck_seed = param.Integer(
        default=DEFAULT_SEED,
        bounds=EssayState.param["seed"].bounds,
        label="Seed",
        doc="Picks the sample of the map and of the chart of every loss",
    )
    luck_ring_seed = param.Integer(
        default=DEFAULT_SEED,
        bounds=EssayState.param["seed"].bounds,
        label="Seed",
        doc="Your data: picks the sample whose arrows are shown",
    )
    luck_lengths = Numbers(_PAPER["luck_lengths"], bounds=(1, 6), doc="Your data: each segment's length")
    luck_cuts = Numbers(
        _PAPER["luck_cuts"],
        bounds=(0, 100),
        doc="Your data: two cuts a segment, which part 100% into blue, orange and green",
    )

    def _plain_run(self, **changes: int) -> Run:
        """Without Training's sample and starts: clicking a dot sets those, and must not restart a sweep."""
        settings = Settings(regularization=self.regularization, step_size=self.step_size, steps=self.steps)
        return Run(self.pair, self.k, STARTS["spread"], replace(settings, **changes), self.problem)  # type: ignore[arg-type]

    @property
    def luck_ring_run(self) -> Run:
        return replace(self._plain_run(), problem=self.luck_problem)

    @property
    def luck_sized_run(self) -> Run:
        return self._plain_run(sample_size=self.luck_size)

    @property
    def luck_seeded_run(self) -> Run:
        return self._plain_run(seed=self.luck_seed)

    @property
    def luck_problem(self) -> CircleProblem:
        shares = np.diff(np.sort(self.luck_cuts), prepend=0, append=100)
        return CircleProblem(np.cumsum([0, *self.luck_lengths]), shares / 100)
