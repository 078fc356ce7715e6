"""What #calibration says and draws, against the expected loss worked out from the definitions."""

import numpy as np
import pytest
from markupsafe import Markup

from app.figures import expected_plane, mix_triangle
from app.sections import calibration
from losses.catalog import CATALOG, Loss
from tests.losses import definitions

SOFTMAX, TRUNCATED, BETA = "softmax_cross_entropy", "truncated_top_k_entropy", "top_k_hinge_beta"
OFF, MANY = "lies off the plane", "not unique"


def shown(loss, mix):
    update = calibration.lowest_points((loss, loss), 2, mix)
    update.encode("calibration")
    return {name: Markup(words).striptags() for name, words in update.text.items()}, update.data["surfaces"][
        "a"
    ]


@pytest.mark.parametrize(
    ("key", "mix", "value", "ranking", "verdicts", "note"),
    [
        (SOFTMAX, (10, 40, 50), "0.943", "green > orange > blue", "right right", ""),
        (SOFTMAX, (70, 30, 0), "0.611", "blue > orange > green", "right right", OFF),
        (SOFTMAX, (60, 20, 20), "0.950", "blue > orange = green", "right tied", "At top-2 the shares tie"),
        (SOFTMAX, (0, 0, 0), "1.099", "blue = orange = green", "tied tied", "At top-1 and top-2 the shares"),
        (TRUNCATED, (10, 40, 50), "0.250", "green > orange > blue", "right right", OFF),
        (BETA, (60, 22, 18), "0.600", "blue > orange = green", "right tied", ""),
        (BETA, (10, 40, 50), "0.650", "orange = green > blue", "tied right", MANY),
    ],
)
def test_the_readouts(key, mix, value, ranking, verdicts, note):
    text, _ = shown(CATALOG[key], mix)
    assert (text["lowest-a"], text["best-ranking-a"]) == (value, ranking)
    assert [text["best-top-1-a"], text["best-top-2-a"]] == verdicts.split()
    assert note in text["best-note-a"] and bool(note) == bool(text["best-note-a"])


def test_percentages_that_miss_100_are_scaled_and_the_page_says_so():
    assert shown(CATALOG[SOFTMAX], (10, 40, 50))[0]["mix"] == "blue 10% orange 40% green 50%"
    assert shown(CATALOG[SOFTMAX], (1, 4, 5))[0]["mix"].startswith("blue 10% orange 40% green 50% (scaled")


@pytest.mark.parametrize("key", [SOFTMAX, TRUNCATED, BETA])
def test_the_drawing_is_of_the_expected_loss(key):
    loss = CATALOG[key]
    for mix in [
        (100, 0, 0),
        (0, 50, 50),
        (1, 1, 1),
        *map(tuple, np.random.default_rng(1).integers(1, 100, (12, 3))),
    ]:
        shares = np.divide(mix, sum(mix))

        def height(x, y, shares=shares):
            return shares @ definitions.expected(key, [[x, 0, y]] * 3, range(3), **loss.options(2))

        text, drawn = shown(loss, mix)
        for shape in drawn:
            x, y = shape["x"][0], shape["y"][0]
            assert np.nanmax(np.abs([shape["x"], shape["y"]])) <= expected_plane.REACH
            if shape["kind"] == "label":
                assert height(x, y) == pytest.approx(float(shape["text"]), abs=0.03)
            if shape["kind"] == "mark":
                assert (shape.get("marker") == "triangle") == (OFF in text["best-note-a"])
                assert "marker" in shape or height(x, y) == pytest.approx(float(text["lowest-a"]), abs=6e-4)
        red = [shape for shape in drawn if shape.get("color") == "red"]
        lasts = {int(np.argmin([shape["x"].mean(), 0, shape["y"].mean()])) for shape in red}
        assert lasts == set(np.flatnonzero(shares > shares.min()))


def test_a_users_loss_with_no_floor_is_given_no_lowest_point():
    def own_score(scores, labels, *, k):
        return -(scores * (labels[:, None] == np.arange(3))).sum(axis=-1)

    text, _ = shown(Loss("own_score", "own_score", own_score, is_own=True), (10, 40, 50))
    assert text["lowest-a"].startswith("under")
    assert (text["best-ranking-a"], text["best-top-2-a"]) == ("no best scores", "unknown")
    assert "may be no lowest point" in text["best-note-a"] and "more than the gaps" in text["best-note-a"]


def signed_area(shape):
    x, y = shape["x"], shape["y"]
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def test_the_red_in_a_triangle_is_as_large_as_its_sentence_says():
    *_, last = calibration.triangle_b(BETA, 2)
    red = sum(signed_area(shape) for shape in last.figures["mixes-b"].shapes if shape["kind"] == "area")
    assert abs(red) / (np.sqrt(3) / 4) == pytest.approx(1 / 3, abs=0.015)
    assert "not settled on 33% of mixes" in last.text["shaded-b"]


def test_a_hole_in_the_shading_stays_clear():
    whole = np.ones((25, 25), bool)
    holed = whole.copy()
    holed[4:7, 4:7] = holed[12:15, 3:6] = False
    full, less = (signed_area(mix_triangle.triangle(lattice, "").shapes[0]) for lattice in (whole, holed))
    assert less / full == pytest.approx(1 - 2 * 2 * 8.5 / 24**2, abs=0.002)
