"""What the server prepares for the training section."""

import itertools

import numpy as np
import pytest

from app.figures.frames import frames
from app.figures.timeline import Timeline
from app.sections import training
from app.state import FIELDS, State
from losses.catalog import CATALOG
from losses.experiments import MODELS, CircleProblem


@pytest.mark.parametrize("steps", [50, 51, 399, 400, 1234, 2000])
@pytest.mark.parametrize("warm", [False, True])
def test_frames_run_from_the_start_to_the_end_and_the_warm_phase_is_at_most_a_quarter(steps, warm):
    shown = Timeline(steps, warm).steps
    assert shown[:3].tolist() == [0, 1, 2] and shown[-1] == steps * (1 + warm)
    assert (np.diff(shown) > 0).all() and steps in shown
    assert not warm or np.mean(shown <= steps) <= 0.25


@pytest.mark.parametrize("key", ["multiclass_hinge", "truncated_top_k_entropy", "top_k_subset_hinge"])
def test_no_corner_of_the_settings_loses_an_arrow(key):
    names = ("regularization", "step_size", "steps", "sample_size")
    for corner in itertools.product(*(FIELDS[name].bounds for name in names)):
        run = State(a=key, **dict(zip(names, corner, strict=True))).run
        history = run.train(CATALOG[key])
        columns = frames(
            CircleProblem(),
            run.model,
            history[Timeline(run.settings.steps, run.has_warm_phase).steps.clip(max=len(history) - 1)],
        )
        assert (np.linalg.norm(columns["weights"], axis=-1).max(axis=-1) < columns["reach"]).all()
        State(start=history[-1].tolist())  # it can be grabbed


def test_points_show_softmax_gradients_while_the_run_follows_softmax():
    chunks = [update.data["chunk"]["sides"] for update in training.playback(State().run)]
    sides = {side: {"pulls": np.concatenate([chunk[side]["pulls"] for chunk in chunks])} for side in "ab"}
    assert np.array_equal(sides["a"]["pulls"][:100], sides["b"]["pulls"][:100])
    assert sides["b"]["pulls"][-1].mean() < sides["a"]["pulls"][-1].mean() / 2


@pytest.mark.parametrize("model", MODELS)
def test_the_red_and_the_bars_both_add_up_to_the_accuracy_lost(model):
    problem = CircleProblem()
    shown = frames(problem, model, np.random.default_rng(0).normal(size=(20, 3, model.size)))
    lost = 100 - shown["top"][:, 1]
    assert shown["misses"].sum(axis=(1, 2)) == pytest.approx(lost, abs=0.051)
    # A pure segment of a seventh of the circle, wholly missed, costs 20 points.
    assert (shown["lost"] * np.diff(shown["cuts"])).sum(axis=1) * 20 / (2 * np.pi / 7) == pytest.approx(
        lost, abs=0.051
    )
