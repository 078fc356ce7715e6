"""What the server prepares for the training section."""

import itertools

import numpy as np
import pytest

from app.figures.frames import frames
from app.figures.timeline import Timeline
from app.sections import training
from app.state import FIELDS, State
from losses.catalog import CATALOG
from losses.experiments import CircleProblem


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
            history[Timeline(run.settings.steps, run.has_warm_phase).steps.clip(max=len(history) - 1)],
        )
        assert (np.linalg.norm(columns["weights"], axis=-1).max(axis=-1) < columns["reach"]).all()
        State(start=history[-1].tolist())  # it can be grabbed


def test_points_show_softmax_gradients_while_the_run_follows_softmax():
    sides = next(training.playback(State().run)).data["chunk"]["sides"]
    assert np.array_equal(sides["a"]["pulls"][:100], sides["b"]["pulls"][:100])
    assert sides["b"]["pulls"][-1].mean() < sides["a"]["pulls"][-1].mean() / 2


def test_the_text_warns_when_two_arrows_coincide():
    def outcome(seed):
        return next(training.playback(State(a="multiclass_hinge", seed=seed).run)).text["outcome"]

    warned = ["on top of each other" in outcome(seed) for seed in range(30)]
    assert 2 <= sum(warned) <= 12  # about one sample in five
    assert "on top of each other" not in outcome(State().seed)
