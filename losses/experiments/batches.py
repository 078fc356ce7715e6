"""Training on the circle problem: the trainer under `vmap`, in a few fixed shapes.

A single run is a batch too. Both go through the same compiled code and round alike, so a run of a sweep
ends exactly where it does when it is repeated alone.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import combinations
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from losses.catalog import Loss
from losses.experiments.circle_model import ARROWS, MODELS, Model
from losses.experiments.circle_problem import CircleProblem
from losses.experiments.settings import MAX_SAMPLE_SIZE, SOFTMAX, Settings
from losses.experiments.trainer import Objective, State, Task, begin, objective_value, record

# Runs per batch, by padded sample size. Each entry is one compiled function per loss.
# Larger batches are no faster per run, and would make a single run slower.
_BATCH_SIZES = {50: 32, 200: 8, 500: 4, MAX_SAMPLE_SIZE: 2}
_CHUNK = 100  # steps per call
_KEPT_PHASES = 8
# Two trained arrows coincide if they are nearer than this share of the longest, or than this distance.
COINCIDING_SHARE, COINCIDING_DISTANCE = 0.01, 0.001


class Runs(NamedTuple):
    """Finished runs, one per row. `train_on_circle` repeats a run from its seed, start and warm flag."""

    seeds: np.ndarray  # (N,)
    starts: np.ndarray  # (N, 3, 2)
    warm: np.ndarray  # (N,): whether a phase of softmax came first
    weights: np.ndarray  # (N, 3, features), at the end
    objective: np.ndarray  # (N,): on the training sample, penalty included
    top_1: np.ndarray  # (N,): exact, as fractions
    top_2: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Runs":
        return Runs(*(column[rows] for column in self))


def join(batches: Iterable[Runs]) -> Runs:
    """The runs of several batches, in order."""
    return Runs(*map(np.concatenate, zip(*batches, strict=True)))


def _padded_size(settings: Settings) -> int:
    return min(size for size in _BATCH_SIZES if size >= settings.sample_size)


def batch_size(settings: Settings) -> int:
    """How many runs a batch holds at this sample size."""
    return _BATCH_SIZES[_padded_size(settings)]


def padded(model: Model) -> Model:
    """All models but the arrows are padded to the largest with features of 0, to share compiled code."""
    return ARROWS if model == ARROWS else MODELS[-1]


def tie_coinciding(weights: np.ndarray) -> np.ndarray:
    """Give classes whose trained weights (..., 3, d) all but coincide the very same ones, so that they tie.

    A hinge's optimum often has two arrows in one place. Training leaves them a hair apart, and the direction
    of that hair, which is rounding, would decide their order all round the circle.
    """
    weights = weights.copy()
    longest = np.linalg.norm(weights - weights.mean(axis=-2, keepdims=True), axis=-1).max(axis=-1)
    reach = np.maximum(COINCIDING_SHARE * longest, COINCIDING_DISTANCE)
    for one, other in combinations(range(3), 2):
        near = np.linalg.norm(weights[..., one, :] - weights[..., other, :], axis=-1) < reach
        weights[near, other] = weights[near, one]
    return weights


@cache
def linear_objective(function: Callable[..., jax.Array]) -> Objective:
    """The trainer's objective for a bound loss. Data are the features (d, n) and the labels (n,)."""

    def objective(weights: jax.Array, data: tuple[jax.Array, jax.Array]) -> jax.Array:
        features, labels = data
        if len(features) == ARROWS.size:
            # Written out, since with so few features a matrix product takes up to twice as long on a CPU.
            scores = jnp.stack([row[0] * features[0] + row[1] * features[1] for row in weights], axis=-1)
        else:
            scores = (weights @ features).T
        # XLA may otherwise compute a score twice and round it differently, which would break an exact tie.
        return function(jax.lax.optimization_barrier(scores), labels)

    return objective


_begin = jax.jit(jax.vmap(begin))


@partial(jax.jit, static_argnames="objective")
def _record(objective: Objective, states: State, tasks: Task) -> tuple[State, jax.Array, jax.Array]:
    """One chunk of every run: the states after it, the paths, and the objectives at its end."""

    def run(state: State, data: Any) -> tuple[State, jax.Array, jax.Array]:
        task = tasks._replace(data=data)
        state, path = record(objective, state, task, _CHUNK)
        return state, path, objective_value(objective, state.params, task)

    return jax.vmap(run)(states, tasks.data)


class Phase(NamedTuple):
    """One loss followed for `steps` steps, with a fresh Adam."""

    paths: np.ndarray  # (N, steps, 3, padded features): the weights after each step
    objective: np.ndarray  # (N,), at the end; NaN if the loss stopped giving finite numbers

    @property
    def ends(self) -> np.ndarray:
        return self.paths[:, -1]


class Batch:
    """Up to `batch_size` runs, each with its own seed and model, on which any loss can be trained."""

    def __init__(
        self,
        seeds: Sequence[int],
        settings: Settings,
        problem: CircleProblem,
        models: Sequence[Model] = (ARROWS,),
    ) -> None:
        self._seeds, self._problem = np.asarray(seeds), problem
        self._padded = padded(models[0])
        self._phases: dict[tuple[Objective, bytes], Phase] = {}
        rows, size, length = batch_size(settings), settings.sample_size, _padded_size(settings)
        self._rows = np.arange(rows) % len(seeds)  # a short batch repeats runs to keep its shape

        samples = {seed: problem.sample(size, seed) for seed in set(seeds)}
        examples = np.arange(length) % size  # and a short sample repeats examples, which get no weight
        features = np.zeros((len(seeds), self._padded.size, length), np.float32)
        for row, seed in enumerate(seeds):
            model = models[row % len(models)]
            features[row, : model.size] = model.features(samples[seed].angles).T[:, examples]
        labels = np.array([samples[seed].labels[examples] for seed in seeds], np.int32)
        self._task = jax.device_put(
            Task(
                (features[self._rows], labels[self._rows]),
                (np.arange(length) < size).astype(np.float32),
                np.float32(settings.regularization),
                np.float32(settings.step_size),
                np.int32(settings.steps),
            )
        )
        self._steps = settings.steps

    def phases(self, loss: Loss, k: int, arrows: ArrayLike, *, warm: bool) -> list[Phase]:
        """Train from one set of arrows (3, 2), or a set each."""
        starts = self._padded.from_arrows(np.broadcast_to(arrows, (len(self._seeds), 3, 2)))
        first = self.phase(SOFTMAX if warm else loss, k, starts)
        return [first, self.phase(loss, k, first.ends)] if warm else [first]

    def train(self, loss: Loss, k: int, starts: np.ndarray, *, warm: bool) -> Runs:
        """The same, as finished runs."""
        starts = np.broadcast_to(starts, (len(self._seeds), 3, 2))
        last = self.phases(loss, k, starts, warm=warm)[-1]
        weights = tie_coinciding(last.ends)
        arcs = self._problem.arcs(weights, self._padded)
        top_1, top_2 = (self._problem.accuracy_of(arcs, guesses) for guesses in (1, 2))
        return Runs(self._seeds, starts, np.full(len(starts), warm), weights, last.objective, top_1, top_2)

    def phase(self, loss: Loss, k: int, starts: np.ndarray) -> Phase:
        """Kept, because softmax is usually both one side of a comparison and the other side's warm start."""
        objective, starts = linear_objective(loss.bind(k)), starts.astype(np.float32)
        key = objective, starts.tobytes()
        if key not in self._phases:
            if len(self._phases) == _KEPT_PHASES:
                del self._phases[next(iter(self._phases))]
            states, chunks = _begin(starts[self._rows]), []
            for _ in range(0, self._steps, _CHUNK):
                states, chunk, values = _record(objective, states, self._task)
                chunks.append(np.asarray(chunk)[: len(starts)])
            paths = np.concatenate(chunks, axis=1)[:, : self._steps]
            self._phases[key] = Phase(_held_where_finite(starts, paths), np.asarray(values)[: len(starts)])
        return self._phases[key]


def _held_where_finite(starts: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """A user's loss may give NaN, from which weights never recover. Its run stays at the last good step."""
    for row in np.flatnonzero(~np.isfinite(paths[:, -1]).all(axis=(1, 2))):
        good = np.isfinite(paths[row]).all(axis=(1, 2)).argmin()
        paths[row, good:] = paths[row, good - 1] if good else starts[row]
    return paths
