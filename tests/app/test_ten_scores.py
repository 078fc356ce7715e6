"""The ten scores, and what the prose says of each preset."""

import numpy as np
import pytest
from markupsafe import Markup

from app.sections import losses as section
from app.state.ten_scores import OPENING_SCORES
from losses.catalog import CATALOG, Loss
from losses.experiments.ten_scores import pushes_on, true_place
from tests.losses import definitions


def preset(words):
    *keys, scores = section.PRESETS[words]
    return np.array(scores), *(-pushes_on(CATALOG[key], 3, scores).lifts[1:] for key in keys)


def test_alpha_lets_go_of_one_strong_rival_and_beta_does_not():
    scores, alpha, beta = preset("α and β")
    assert true_place(scores) == 2 and (scores[2:] < scores[0] - 2).all()
    assert not alpha.any()
    assert beta == pytest.approx([1 / 3] + [0] * 8)


def test_the_entropy_caps_the_rival_that_softmax_spends_most_on():
    _, softmax, entropy = preset("Entropy")
    assert softmax[0] > softmax.sum() / 2
    assert entropy.max() == pytest.approx(entropy.sum() / 3)


def test_the_truncated_entropy_concedes_two_rivals():
    scores, _, truncated = preset("Truncated entropy")
    assert (scores == preset("Entropy")[0]).all()
    assert not truncated[:2].any() and truncated[2:].all()


def test_the_calibrated_hinge_pushes_nothing_on_a_miss_by_one_place():
    scores, softmax, calibrated = preset("Calibrated hinge")
    assert true_place(scores) == 4
    assert softmax.all() and not calibrated.any()


def test_the_bars_and_their_numbers_are_the_slopes_of_the_definition():
    loss, scores = CATALOG["truncated_top_k_entropy"], np.random.default_rng(0).uniform(-4, 4, 10)
    update = section.pushes((loss, loss), 3, tuple(scores))
    values = [
        definitions.expected(loss.key, scores + step * np.eye(10), [0] * 10, k=3) for step in (-1e-5, 0, 1e-5)
    ]
    lifts = (values[0] - values[2]) / 2e-5
    drawn = update.data["pushes"]["sides"]["b"]["shapes"]
    assert [bar["y"][2] for bar in drawn[::2]] == pytest.approx(lifts, abs=1e-5)
    assert [float(label["text"]) for label in drawn[1::2]] == pytest.approx(np.abs(lifts), abs=0.0051)
    assert Markup(update.text["ten-loss-b"]).striptags() == f"loss {values[1][0]:.2f}"
    assert (scores > update.data["pushes"]["cut"][0]["y"][0]).sum() == 3


def test_a_tie_counts_against_the_true_class():
    softmax = CATALOG["softmax_cross_entropy"]
    words = section.pushes((softmax, softmax), 3, (0,) * 10).text["ten-place"]
    assert Markup(words).striptags() == "The true class is 10th: a top-3 miss."


def three_only(scores, labels, *, k):
    return scores @ np.ones(3)


def undefined(scores, labels, *, k):
    return scores.sum(axis=-1) * np.nan


@pytest.mark.parametrize("function", [three_only, undefined])
def test_a_users_loss_that_has_no_answer_leaves_the_other_side_working(function):
    pair = CATALOG["softmax_cross_entropy"], Loss("mine", "mine", function, is_own=True)
    update = section.pushes(pair, 3, OPENING_SCORES)
    assert "no number" in update.text["ten-loss-b"] and not update.data["pushes"]["sides"]["b"]["shapes"]
    assert update.data["pushes"]["sides"]["a"]["shapes"]


def test_the_table_claims_nothing_of_a_users_loss():
    facts = section.section.facts() | {"catalog": {"mine": Loss("mine", "mine", undefined, is_own=True)}}
    row = Markup(section.section.prose.body(**facts).split("<tbody>")[1].split("</tbody>")[0]).striptags()
    assert "added to this server" in row and "not known to us" in row
    assert not {"yes", "no"} & set(row.split())
