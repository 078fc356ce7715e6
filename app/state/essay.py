"""What the reader chose in the main story."""

from dataclasses import fields, replace

import param

from app.state.fields import LossKey, Numbers
from losses.catalog import CATALOG, Loss
from losses.experiments import MODELS, PAPER_PROBLEM, STARTS, CircleProblem, Run, Settings

GAP_LIMIT = 6
# Dragging a trained arrow makes it the start, so the bounds must hold any arrow that training can reach.
ARROW_BOUNDS = (-9999, 9999)
_DEFAULTS = Settings()


class EssayState(param.Parameterized):
    a = LossKey("softmax_cross_entropy", doc="Loss A")
    b = LossKey("truncated_top_k_entropy", doc="Loss B")
    k: param.Selector[int] = param.Selector(
        default=2, objects=[1, 2], label="k", doc="The k of both losses; evaluation stays top-2"
    )

    gaps = Numbers((2, 1), bounds=(-GAP_LIMIT, GAP_LIMIT), doc="The one example: blue's gap, then green's")
    arrows = Numbers(
        ((1, 0.2), (-0.5, 0.9), (-0.3, -0.95)),
        bounds=ARROW_BOUNDS,
        doc="Your arrows: x, y of blue, orange, green",
    )
    second = param.Boolean(default=True, label="2nd guess", doc="Layer: 2nd guess")
    first = param.Boolean(default=False, label="1st guess", doc="Layer: 1st guess")
    missed = param.Boolean(default=False, label="Missed by top 2", doc="Layer: missed by top 2")
    lost = param.Boolean(default=True, label="Accuracy lost", doc="Layer: the top-2 accuracy lost, in red")
    points = param.Boolean(default=False, label="Training points", doc="Layer: training points")
    pin = param.Integer(
        default=None, bounds=(0, 359), label="Pinned direction", doc="The pinned direction, in degrees"
    )

    start = Numbers(STARTS["spread"], bounds=ARROW_BOUNDS, doc="The arrows that training starts from")
    warm_start = param.Boolean(
        default=_DEFAULTS.warm_start, label="Warm start", doc="Begin a non-convex loss where softmax ends"
    )
    sample_size = param.Integer(
        default=_DEFAULTS.sample_size, bounds=(20, 1000), step=10, label="Sample size", doc="Training points"
    )
    seed = param.Integer(default=_DEFAULTS.seed, bounds=(0, 999_999), label="Seed", doc="Picks the sample")
    regularization = param.Number(
        default=_DEFAULTS.regularization, bounds=(1e-5, 1), label="Penalty λ", doc="The weight penalty λ"
    )
    step_size = param.Number(
        default=_DEFAULTS.step_size, bounds=(0.01, 1), label="Step size", doc="Adam's first step size"
    )
    steps = param.Integer(
        default=_DEFAULTS.steps, bounds=(50, 2000), step=50, label="Steps", doc="Steps in each phase"
    )
    speed: param.Selector[float] = param.Selector(
        default=1, objects=[0.25, 0.5, 1, 2, 4], label="Speed", doc="Playback speed"
    )
    step = param.Integer(default=0, bounds=(0, 4000), doc="The step on screen, or the nearest that is shown")
    capacity = param.Integer(
        default=0, bounds=(0, len(MODELS) - 1), label="Capacity", doc="More room for the model: its capacity"
    )

    @property
    def problem(self) -> CircleProblem:
        return PAPER_PROBLEM

    @property
    def pair(self) -> tuple[Loss, Loss]:
        return CATALOG[self.a], CATALOG[self.b]

    @property
    def settings(self) -> Settings:
        return Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})

    @property
    def run(self) -> Run:
        return Run(self.pair, self.k, self.start, self.settings, self.problem)

    @property
    def fresh_run(self) -> Run:
        """What is repeated on fresh samples, which depend on neither the reader's seed nor their start."""
        return replace(self.run, start=STARTS["spread"], settings=replace(self.settings, seed=_DEFAULTS.seed))

    @property
    def has_warm_phase(self) -> bool:
        return self.run.has_warm_phase
