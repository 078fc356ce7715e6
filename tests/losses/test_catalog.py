"""The catalogue's formulas and claims, against the functions."""

from xml.etree import ElementTree

import numpy as np
import pytest
from latex2mathml.converter import convert

from losses.catalog import CATALOG
from tests.losses.definitions import run
from tests.losses.latex import evaluate

every_loss = pytest.mark.parametrize("loss", CATALOG.values(), ids=list(CATALOG))
K = 4
GAPS = np.random.default_rng(0).normal(size=(24, 11)) * 1.5 - np.linspace(0, 4, 24)[:, None]


def run_on_gaps(loss, gaps):
    scores, labels = np.pad(gaps, [(0, 0), (1, 0)]), np.zeros(len(gaps), int)
    return run(loss.function.__name__, scores, labels, **loss.options(K))


def formula_error(loss, formula):
    written = [evaluate(formula, gaps, K) for gaps in GAPS[::4]]
    return np.abs(written - run_on_gaps(loss, GAPS)[0][::4]).max()


@every_loss
def test_formula_computes_what_the_function_does(loss):
    assert formula_error(loss, loss.formula) < 1e-4


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("truncated_top_k_entropy", r"\geq k", r"\geq k + 1"),
        ("truncated_top_k_entropy", "a_{[j]}", "a_j"),
        ("top_k_hinge_alpha", r"\frac{1}{k}", ""),
        ("smooth_top_k_hinge_alpha", "alpha", "beta"),
        ("top_k_entropy", "alpha", "beta"),
        ("top_k_subset_hinge", "{e ", "{"),
    ],
)
def test_a_slip_in_a_formula_would_be_caught(key, right, wrong):
    assert formula_error(CATALOG[key], CATALOG[key].formula.replace(right, wrong)) > 1e-3


@every_loss
def test_formula_converts_to_mathml(loss):
    text = "".join(ElementTree.fromstring(convert(loss.formula)).itertext())
    assert text
    assert not set(text) & set("\\_^{}")


@every_loss
def test_smooth_means_that_the_gradient_never_jumps(loss):
    """Nudge gaps that sit on every kind of kink: tied, at the margin, or both."""
    rng = np.random.default_rng(1)
    gaps, nudge = rng.integers(-3, 1, GAPS.shape), rng.normal(size=GAPS.shape) * 1e-4
    jump = np.abs(run_on_gaps(loss, gaps + nudge)[1] - run_on_gaps(loss, gaps - nudge)[1]).max()
    assert (jump < 0.01) == loss.smooth


@every_loss
def test_bind_returns_one_object_for_each_distinct_loss(loss):
    assert loss.bind(2) is loss.bind(2)
    assert (loss.bind(1) is not loss.bind(2)) == loss.takes_k
    assert CATALOG[loss.key] in {loss}


def test_labels_name_k():
    assert CATALOG["smooth_top_k_hinge_beta"].label(2) == "smooth top-2 SVM β"
    assert CATALOG["truncated_top_k_entropy"].label() == "truncated top-k entropy"
    assert len({loss.label(2) for loss in CATALOG.values()}) == len(CATALOG)
